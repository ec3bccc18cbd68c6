/* Single-precision functions with the same bits on every platform. */
#include "core.h"
