/* Counting and subtracting histograms, in xgboost's order of summation. */
#include "histogram.h"

#include <stdlib.h>
#include <string.h>

/* Adding any other number to -0 leaves that number, and no later sum is -0 again. So a tally shows
 * which bins have rows even where their gradients cancel, at no cost to the counting. */
static const Sums UNTOUCHED = {-0.0, -0.0};

static inline bool is_touched(const Sums *sums) { return memcmp(sums, &UNTOUCHED, sizeof *sums); }

void clear_tally(const Block *block, Sums *tally) {
    for (int32_t bin = 0; bin < block->n_bins; bin++) tally[bin] = UNTOUCHED;
}

static inline void tally_as(bool narrow, Block block, const Gradient *gradients,
                            const int32_t *rows, int32_t n, Sums *restrict tally) {
    const int64_t *starts = block.starts;
    for (int32_t i = 0; i < n; i++) {
        if (i < n - AHEAD) __builtin_prefetch(gradients + rows[i + AHEAD]);
        prefetch_rows(&block, narrow, rows + i, n - i);
        Sums row = {gradients[rows[i]].g, gradients[rows[i]].h};
        for (int64_t at = starts[rows[i]], end = starts[rows[i] + 1]; at < end; at++) {
            Sums *sums = &tally[bin_at(&block, narrow, at)];
            *sums = add_sums(*sums, row);
        }
    }
}

void tally_rows(const Block *block, const Gradient *gradients, const int32_t *rows, int32_t n,
                Sums *tally) {
    if (is_narrow(block)) tally_as(true, *block, gradients, rows, n, tally);
    else tally_as(false, *block, gradients, rows, n, tally);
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
    *end = (Cell){.column = NO_COLUMN};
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
