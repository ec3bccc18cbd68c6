/* The rows of a tree that the histogram method grows: which are sampled, and where each goes. */
#ifndef PYPORT_HIST_ROWS_H
#define PYPORT_HIST_ROWS_H

#include "histogram.h"
#include "random.h"

/* How a release samples rows: with draws from the engine, or with a generator that it seeds. */
enum { KEEP_ALL, KEEP_BY_DRAWS, KEEP_BY_SEED };

/* Positions in a list of rows. */
typedef struct { int32_t first, size; } Span;

/* Lists the sampled rows and then the others, each in ascending order. Returns how many are
 * sampled. `spare` has room for all the rows, here and below. */
int32_t list_rows(int32_t method, Engine *engine, float share, const Gradient *gradients, int32_t n,
                  int32_t *rows, int32_t *spare);

/* Parts a span of `rows` into those that go left and those that go right, keeping their order. */
void part_span(const Bins *bins, const Split *split, Span span, int32_t *rows, int32_t *spare,
               Span *left, Span *right);

#endif
