/* A column's stored entries, and their order. */
#ifndef PYPORT_ENTRIES_H
#define PYPORT_ENTRIES_H

#include "core.h"

typedef struct {
    union { int32_t row; float weight; };
    float value;
} Entry;

/* By value, leaving equal values in the order that GCC's `std::sort` does. No value is NaN. */
EXPORT void sort_entries(Entry *entries, int64_t n);

#endif
