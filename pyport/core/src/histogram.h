/* A node's gradients summed by bin, and the best split among those bins.
 *
 * A histogram lists only the bins that the node's rows may be in. An empty bin repeats the split
 * before it, which wins the tie, so no tree changes. A small node then costs little however many
 * bins there are, in time and in memory. */
#ifndef PYPORT_HISTOGRAM_H
#define PYPORT_HISTOGRAM_H

#include "bins.h"
#include "split.h"

enum { NO_COLUMN = -1 };

typedef struct {
    Sums sums;
    int32_t bin, column;
} Cell;

/* One block's cells, by ascending bin. A further cell, of NO_COLUMN, marks the end. */
typedef struct {
    Cell *cells;
    int32_t size;
} Histogram;

typedef struct {
    float gain;
    int32_t column, first_right; /* the block's first bin whose rows go right */
    bool default_left;
    Sums left, right;
} Split;

/* What the search for a node's split needs to know of it. */
typedef struct {
    Sums total;
    float score;
    Limits limits;
    const uint8_t *allowed; /* by column; NULL allows all that the histogram has */
} Search;

/* Rows are added up in a tally, which has a place for each bin of a block. */
void clear_tally(const Block *block, Sums *tally);
void tally_rows(const Block *block, const Gradient *gradients, const int32_t *rows, int32_t n,
                Sums *tally);

/* Moves the tally of the root's rows into a new histogram, for the `n` columns given. */
Status take_root(const Bins *bins, const Block *block, const int32_t *columns, int32_t n,
                 Sums *tally, Histogram *root);

/* Moves the tally of a child's rows into a new histogram. It is subtracted from `parent`, which
 * becomes the other child's. */
Status take_child(Sums *tally, Histogram *parent, Histogram *child);

void free_histogram(Histogram *histogram);

/* The gain is LEAST_GAIN if no split gains more. */
Split best_split(const Growth *growth, const Search *search, Histogram histogram);

#endif
