/* The state of the histogram method. hist.c decides which nodes split, and in what order;
 * hist_search.c finds the best split of each. */
#ifndef PYPORT_HIST_H
#define PYPORT_HIST_H

#include "hist_rows.h"

/* The most splits whose children are searched together. */
enum { GROUP_SIZE = 32 };

/* What a node needs while its tree grows. */
typedef struct {
    int32_t depth;
    int32_t era; /* see `HistGrower.era` */
    Span sampled, others;
    Search search;
    Split split;
} Bud;

/* A node's share of one block. */
typedef struct {
    Histogram histogram;
    Split split;
} Part;

typedef struct { int32_t *items, size; } List;

typedef struct {
    const Growth *growth;
    bool in_batches; /* see `next_batch` */
    Bins bins;
    Sums **tallies; /* by block */
    int32_t *rows, *spare_rows;

    /* The tree in hand. */
    const Gradient *gradients;
    Engine *engine, *column_engine;
    Tree *tree;
    int32_t n_threads, n_leaves;
    List tree_columns, node_columns;
    uint8_t *allowed; /* a flag for each column, for each child of a group */

    /* These have `capacity` items, and `parts` that many for each block. */
    int32_t capacity;
    Bud *buds;
    Part *parts;
    List *level_columns; /* by depth; empty until a node of that depth is searched */
    List queue;          /* a heap of the nodes that wait to split */

    /* xgboost forgets every histogram when a tree has made more than `cache_size`, and a new era
     * starts. The children of an older node are then both counted, which rounds differently. */
    int32_t cache_size, n_cached, era;
} HistGrower;

static inline Part *part_of(const HistGrower *grower, int32_t node, int64_t block) {
    return &grower->parts[(int64_t)node * grower->bins.n_blocks + block];
}

/* Counts through the children of several parents, left then right. */
static inline int32_t nth_child(const HistGrower *grower, const int32_t *parents, int32_t i) {
    return grower->tree->nodes[parents[i / 2]].left + i % 2;
}

/* The threads that are worth starting for about this many steps. */
static inline int32_t threads_for(const HistGrower *grower, int64_t steps) {
    return steps < 100000 ? 1 : grower->n_threads;
}

/* Draws the tree's columns, and gives the root its total, its score and its split. */
Status search_root(HistGrower *grower);

/* Finds the splits of the children of `n` nodes, whose rows are parted already. */
Status search_children(HistGrower *grower, const int32_t *parents, int32_t n);

#endif
