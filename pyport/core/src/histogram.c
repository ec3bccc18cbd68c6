/* Counting and subtracting histograms, in xgboost's order of summation. */
#include "histogram.h"

#include <stdlib.h>
#include <string.h>

/* Adding any other number to -0 leaves that number, and no later sum is -0 again. So a tally shows
 * which bins have rows even where their gradients cancel, at no cost to the counting. */
static const Sums UNTOUCHED = {-0.0, -0.0};
static const Cell END = {.column = -1};

/* How many rows ahead to ask for memory. */
enum { AHEAD = 8 };

static inline bool is_touched(const Sums *sums) { return memcmp(sums, &UNTOUCHED, sizeof *sums); }

void clear_tally(const Block *block, Sums *tally) {
    for (int32_t bin = 0; bin < block->n_bins; bin++) tally[bin] = UNTOUCHED;
}

void tally_rows(const Block *block, const Gradient *gradients, const int32_t *rows, int32_t n,
                Sums *restrict tally) {
    const int64_t *starts = block->starts;
    const int32_t *bins = block->bins;
    for (int32_t i = 0; i < n; i++) {
        if (i < n - 2 * AHEAD) {
            int32_t soon = rows[i + AHEAD];
            __builtin_prefetch(starts + rows[i + 2 * AHEAD]);
            __builtin_prefetch(gradients + soon);
            __builtin_prefetch(bins + starts[soon]);
            __builtin_prefetch(bins + starts[soon + 1]);
        }
        Sums row = {gradients[rows[i]].g, gradients[rows[i]].h};
        for (int64_t at = starts[rows[i]], end = starts[rows[i] + 1]; at < end; at++)
            tally[bins[at]] = add_sums(tally[bins[at]], row);
    }
}

/* Appends the cell if its bin has rows, and clears that bin for the next node. */
static inline Cell *take(Cell *to, Sums *tally, int32_t bin, int32_t column) {
    *to = (Cell){tally[bin], bin, column};
    to += is_touched(&tally[bin]);
    tally[bin] = UNTOUCHED;
    return to;
}

/* Ends a histogram at `end`, and gives back the room that it did not need. */
static Histogram close_at(Cell *cells, Cell *end) {
    int32_t size = (int32_t)(end - cells);
    *end = END;
    Cell *shrunk = realloc(cells, (size + 1) * sizeof *cells);
    return (Histogram){shrunk ? shrunk : cells, size};
}

Status take_root(const Bins *bins, const Block *block, const int32_t *columns, int32_t n,
                 Sums *tally, Histogram *root) {
    Cell *cells = malloc((block->n_bins + 1) * sizeof *cells), *end = cells;
    if (!cells) return OUT_OF_MEMORY;
    for (int32_t i = 0; i < n && columns[i] < block->end_column; i++) {
        if (columns[i] < block->first_column) continue;
        const BinnedColumn column = bins->columns[columns[i]];
        for (int32_t bin = 0; bin < column.n_bins; bin++)
            end = take(end, tally, column.first_bin + bin, columns[i]);
    }
    *root = close_at(cells, end);
    return DONE;
}

Status take_child(Sums *tally, Histogram *parent, Histogram *child) {
    Cell *cells = malloc((parent->size + 1) * sizeof *cells), *end = cells;
    if (!cells) return OUT_OF_MEMORY;
    for (Cell *cell = parent->cells, *last = cell + parent->size; cell < last; cell++) {
        cell->sums = subtract_sums(cell->sums, tally[cell->bin]);
        end = take(end, tally, cell->bin, cell->column);
    }
    *child = close_at(cells, end);
    return DONE;
}

void free_histogram(Histogram *histogram) {
    free(histogram->cells);
    *histogram = (Histogram){0};
}

static inline void consider(const Growth *p, const Search *s, Split split, Split *best) {
    if (!(split.left.h >= p->min_child_weight && split.right.h >= p->min_child_weight)) return;
    split.gain = split_gain(p, s->limits, split.column, split.left, split.right, s->score);
    if (split.gain > best->gain && !isinf(split.gain)) *best = split;
}

/* Each column upward, with missing values on the right. Then downward with them on the left, if
 * the bins do not add up to the node's total, be it only through rounding. */
__attribute__((always_inline)) static inline Split scan(const Growth *p, Search s, const Cell *cell) {
    Split best = {0};
    while (cell->column != END.column) {
        const Cell *first = cell;
        int32_t column = cell->column;
        if (s.allowed && !s.allowed[column]) {
            while (cell->column == column) cell++;
            continue;
        }
        Sums seen = {0, 0};
        for (; cell->column == column; cell++) {
            seen = add_sums(seen, cell->sums);
            Sums rest = subtract_sums(s.total, seen);
            consider(p, &s, (Split){0, column, cell->bin + 1, false, seen, rest}, &best);
        }
        if (seen.g == s.total.g && seen.h == s.total.h) continue;
        seen = (Sums){0, 0};
        for (const Cell *back = cell; back > first;) {
            seen = add_sums(seen, (--back)->sums);
            Sums rest = subtract_sums(s.total, seen);
            consider(p, &s, (Split){0, column, back->bin, true, rest, seen}, &best);
        }
    }
    return best;
}

Split best_split(const Growth *p, const Search *search, Histogram histogram) {
    if (p->alpha != 0 || p->max_delta_step != 0 || p->monotone || p->scoring != SCORE_IN_SINGLE)
        return scan(p, *search, histogram.cells);
    /* The compiler drops every other case from this copy of the scan. */
    const Growth plain = {.lambda = p->lambda, .min_child_weight = p->min_child_weight};
    return scan(&plain, *search, histogram.cells);
}
