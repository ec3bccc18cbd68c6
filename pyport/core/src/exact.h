/* The exact method, by "bound, then confirm".
 *
 * R tries every cut of every column in every node. Here a cheap pass, which may add in any order,
 * bounds what each column can gain. Only the columns that could win are then scanned in R's order
 * and arithmetic, and only that scan decides a bit of the tree. See docs/core.md. */
#ifndef PYPORT_EXACT_H
#define PYPORT_EXACT_H

#include "entries.h"
#include "parallel.h"
#include "random.h"
#include "split.h"

enum { ABSENT = -1 };

/* A column with few distinct values is bounded from a bin per value. Any other has one bin for all
 * its values, and a sorted list in each node. After a column's bins comes one for missing rows. */
typedef struct {
    Entry *sorted;
    int32_t size;
    /* Positions in `sorted`: of every row, or in a rare column of just `rows`, which ascend. */
    int32_t *places, *rows;
    int32_t first_bin, n_bins;
    int32_t fullest_bin; /* never counted, but derived from the node's total */
    int32_t list;        /* its number among the listed columns, or ABSENT */
    bool scans_upward;
} Column;

/* The training matrix, sorted and binned once. */
typedef struct {
    int32_t n_rows, n_columns, n_bins, n_lists;
    int64_t n_listed; /* entries in listed columns */
    Column *columns;
    Entry *entries;
    int32_t *positions;
    float *bin_values;
    int64_t *row_starts; /* n_rows + 1 positions in `row_bins` */
    int32_t *row_bins;
} SortedTable;

typedef struct { int32_t *items, size; } Indices;

/* An entry with its row's gradient. A column's order is no order of rows, so in a long table a
 * gradient that had to be looked up would miss the cache in every pass. */
typedef struct { int32_t row; float value; Gradient gradient; } Item;
typedef struct { Item *items; int32_t size; } List;

/* Asks early for a later item, which need not exist: a prefetch never faults. */
static inline void read_ahead(const Item *item) {
    __builtin_prefetch((const void *)((uintptr_t)item + 128 * sizeof *item));
}

/* A node that is still to be grown. */
typedef struct {
    int32_t node, depth;
    Indices rows, unsampled; /* both ascend */
    Gradient *gradients;     /* of `rows` */
    Sums total;
    Limits limits;
    float score;
    Sums *bins;
    List *lists;
} Branch;

typedef struct {
    float gain, threshold;
    int32_t column;
    bool default_left;
} ExactSplit;

/* Each branch that waits has more rows than the one in hand, so few can wait at once. */
enum { MAX_WAITING = 34 };

typedef struct {
    SortedTable table;
    const Growth *growth;
    bool confirms_all;

    /* The tree in hand. */
    Engine *engine;
    const Gradient *gradients;
    int32_t n_threads, n_sampled, *leaves;
    Sums magnitude; /* of the sampled rows: the sums of |g| and of h */
    Tree draft;     /* numbered depth first */
    /* The sampled rows and then the others, each node's together, and their gradients. */
    int32_t *rows;
    Gradient *sampled;
    Indices tree_columns, tree_lists;
    Indices *levels; /* each level's columns, if they are sampled again there */
    int32_t n_levels;

    /* Room to work in. */
    int32_t *sides, *places, *candidates, *permitted;
    Gradient *spare_gradients;
    uint8_t *is_sampled, *allowed;
    uint64_t *ticks, *stays; /* bitmaps, of places and of rows */
    double *bounds;
    Item *listed;
    struct { Sums *bins; List *lists; } slots[MAX_WAITING];
    struct { Sums *bins; Item *items; } spare[MAX_THREADS];
} Exact;

/* The threads worth starting for so many entries. */
static inline int32_t threads_for(const Exact *x, int64_t entries) {
    int64_t wanted = entries / 32768;
    return wanted < 1 ? 1 : wanted < x->n_threads ? (int32_t)wanted : x->n_threads;
}

/* exact_table.c */
Status sort_table(SortedTable *table, const Matrix *matrix, int32_t most_bins, int32_t n_threads);
void free_sorted_table(SortedTable *table);
/* Each row's position in the sorted column, or ABSENT. */
void find_places(const Column *column, Indices rows, int32_t *places);

/* exact_rows.c */
Sums sum_gradients(const Branch *branch);
void part_rows(Exact *x, const Branch *parent, ExactSplit split, Branch *left, Branch *right);
void count_bins(Exact *x, Branch *branch);

/* exact_lists.c */
void start_lists(Exact *x, Branch *root);
void part_lists(Exact *x, const Branch *parent, Branch *large, Branch *small);

/* exact_bound.c */
typedef struct { double g, h, least; } Slack;
/* Fills `x->bounds`, unless rounding leaves no bound worth having. */
bool bound_columns(Exact *x, const Branch *branch, Indices columns, Slack *slack);
/* A column whose bound is below this cannot gain as much as `gain`. */
double bound_needed(const Branch *branch, Slack slack, float gain);

/* exact_scan.c */
ExactSplit find_exact_split(Exact *x, const Branch *branch, Indices columns);

/* exact_prune.c: the draft in R's numbering and pruned, with the rows' leaves to match. */
Status finish_exact_tree(Exact *x, Tree *tree);

#endif
