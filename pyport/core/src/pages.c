/* With small pages, a row of a large table costs a walk of the page tables as well as a read. */
#define _DEFAULT_SOURCE
#include "pages.h"

#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

void *allocate_large(size_t size) {
    char *memory = malloc(size);
#ifdef MADV_HUGEPAGE
    enum { HUGE_PAGE = 1 << 21 };
    size_t skipped = -(uintptr_t)memory % HUGE_PAGE;
    if (memory && size >= 2 * HUGE_PAGE) madvise(memory + skipped, size - skipped, MADV_HUGEPAGE);
#endif
    return memory;
}
