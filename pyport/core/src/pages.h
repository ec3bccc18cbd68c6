/* Memory for large arrays that are read out of order. */
#ifndef PYPORT_PAGES_H
#define PYPORT_PAGES_H

#include "core.h"

/* `malloc`, in huge pages where the system gives them on request, as NumPy's arrays are. */
void *allocate_large(size_t size);

#endif
