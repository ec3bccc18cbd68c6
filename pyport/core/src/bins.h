/* A training matrix with each value replaced by its bin. */
#ifndef PYPORT_BINS_H
#define PYPORT_BINS_H

#include "growth.h"

enum { NO_BIN = UINT16_MAX, AHEAD = 8 };

typedef struct {
    int32_t block, first_bin, n_bins; /* its bins are numbered on from the block's earlier ones */
    const float *edges;               /* n_bins + 1 of them */
    /* Each row's bin, from 0, or NO_BIN. It is NULL for a column that few rows have. */
    uint16_t *bin_of_row;
} BinnedColumn;

/* Some adjacent columns, by rows. A block is one thread's share of the work: every sum over a
 * bin's rows then runs in row order, whatever the number of threads. */
typedef struct {
    int32_t first_column, end_column, n_bins;
    int64_t *starts; /* n_rows + 1 positions in `bins` */
    void *bins;      /* ascending in each row; see `bin_at` */
    float *edges;
} Block;

/* Counting waits for memory, so bins take two bytes where they can. */
static inline bool is_narrow(const Block *block) { return block->n_bins <= UINT16_MAX; }

static inline int32_t bin_at(const Block *block, bool narrow, int64_t at) {
    return narrow ? ((const uint16_t *)block->bins)[at] : ((const int32_t *)block->bins)[at];
}

/* Asks for the memory of rows that come soon in a list of `n`: first for where a row is, and later
 * for its bins. The processor follows a long row by itself. */
static inline void prefetch_rows(const Block *block, bool narrow, const int32_t *rows, int32_t n) {
    if (n <= 3 * AHEAD) return;
    const int64_t *far = block->starts + rows[3 * AHEAD], *near = block->starts + rows[AHEAD];
    int64_t width = narrow ? sizeof(uint16_t) : sizeof(int32_t);
    int64_t bytes = (near[1] - near[0]) * width;
    const char *first = (const char *)block->bins + near[0] * width;
    __builtin_prefetch(far);
    __builtin_prefetch(far + 1);
    __builtin_prefetch(first);
    __builtin_prefetch(first + bytes / 2);
    __builtin_prefetch(first + bytes);
}

typedef struct {
    int32_t n_rows, n_columns, n_blocks;
    int64_t n_entries;
    BinnedColumn *columns;
    Block *blocks;
} Bins;

/* Fills `bins`, which starts as zeros and needs `free_bins` even after a failure. */
Status bin_matrix(const Growth *growth, const Matrix *matrix, const float *weights,
                  int32_t n_threads, Bins *bins);
void free_bins(Bins *bins);

#endif
