/* The edges of a column's bins, from xgboost's quantile sketch. */
#ifndef PYPORT_SKETCH_H
#define PYPORT_SKETCH_H

#include "growth.h"

/* The most bins that a column of `n` values can get. */
static inline int64_t most_bins(int64_t n, int32_t max_bin) {
    return n < 1 ? 1 : n < max_bin ? n : max_bin;
}

/* Finds `*n_bins` + 1 ascending edges for a column's `n` values, which are in row order. A bin
 * holds the values from its lower edge up to, but without, its upper. `weights` may be NULL. */
Status find_edges(const Growth *growth, const float *values, const float *weights, int64_t n,
                  float *edges, int32_t *n_bins);

#endif
