/* What the exact and histogram methods share: their parameters, and the tree that they fill. */
#ifndef PYPORT_GROWTH_H
#define PYPORT_GROWTH_H

#include "core.h"

/* One row's first and second derivative, and a sum of them. */
typedef struct { float g, h; } Gradient;
typedef struct { double g, h; } Sums;

static inline Sums add_gradient(Sums a, Gradient b) { return (Sums){a.g + b.g, a.h + b.h}; }
static inline Sums add_sums(Sums a, Sums b) { return (Sums){a.g + b.g, a.h + b.h}; }
static inline Sums subtract_sums(Sums a, Sums b) { return (Sums){a.g - b.g, a.h - b.h}; }

/* The position of `index` among `n` that ascend, or -1. */
static inline int64_t find_index(const int32_t *indices, int64_t n, int32_t index) {
    if (n == 0) return -1;
    const int32_t *at = indices;
    for (; n > 1; n -= n / 2) at += at[n / 2] <= index ? n / 2 : 0;
    return *at == index ? at - indices : -1;
}

/* How a release rounds a node's score; see split.h. */
enum { SCORE_IN_SINGLE, SCORE_IN_DOUBLE, SCORE_FROM_WEIGHT };

/* The C++ library whose `std::shuffle` samples the columns. */
enum { SHUFFLE_GCC_11, SHUFFLE_GCC_7, SHUFFLE_LLVM, SHUFFLE_GCC_4 };

typedef struct {
    float eta, gamma, lambda, alpha, min_child_weight, max_delta_step;
    float subsample, colsample_bytree, colsample_bylevel, colsample_bynode;
    int32_t max_depth, max_leaves, max_bin, lossguide;
    int32_t plain_midpoint; /* whether a threshold may round to the value that is being scanned */
    int32_t scoring, shuffle;
    int32_t n_columns, n_groups;
    const int8_t *monotone;       /* -1, 0 or 1 for each column; NULL without constraints */
    const float *feature_weights; /* each column's weight in sampling, or NULL */
    const int32_t *group_starts;  /* n_groups + 1 positions in `group_columns`, or NULL */
    const int32_t *group_columns; /* the columns that may interact, ascending in each group */
} Growth;

enum { NO_NODE = -1 };

/* A node as xgboost's model files have it. The right child follows the left. */
typedef struct {
    int32_t parent, left, column;
    float value; /* a split's threshold, or a leaf's output */
    float gain, cover, weight;
    uint8_t default_left, pruned;
} Node;

/* A tree in R's numbering: the root, then each pair of children in the order of the splits. */
typedef struct {
    Node *nodes;
    int32_t size, capacity;
} Tree;

/* Empties the tree but for a root. Both functions may move `tree->nodes`. */
Status start_tree(Tree *tree);
/* Gives `parent` two leaves, whose other fields are zero. */
Status add_children(Tree *tree, int32_t parent);

/* Sets `allowed[column]` to whether the interaction constraints let `node` split on it. */
void allow_columns(const Growth *growth, const Tree *tree, int32_t node, uint8_t *allowed);

#endif
