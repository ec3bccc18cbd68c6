/* Sampling and parting the rows of the histogram method. */
#include "hist_rows.h"

#include <string.h>

/* Two lists in the making. Both are written for every row, since a branch would be a coin toss. */
typedef struct { int32_t *chosen, *others; } Sorter;

static inline void put(Sorter *to, int32_t row, bool chosen) {
    *to->chosen = *to->others = row;
    to->chosen += chosen;
    to->others += !chosen;
}

/* Appends the others, which start at `spare`, to the chosen. Returns how many they are. */
static int32_t join(Sorter lists, const int32_t *spare) {
    memcpy(lists.chosen, spare, (lists.others - spare) * sizeof *spare);
    return (int32_t)(lists.others - spare);
}

int32_t list_rows(int32_t method, Engine *engine, float share, const Gradient *gradients, int32_t n,
                  int32_t *rows, int32_t *spare) {
    Sorter lists = {rows, spare};
    if (method == KEEP_BY_SEED) {
        /* Lehmer's generator modulo 2^63, which gives numbers from 1. */
        uint64_t state = draw_word(engine);
        state += state == 0;
        for (int32_t row = 0; row < n; row++) {
            state = state * 16807 & INT64_MAX;
            put(&lists, row, (double)(int64_t)(state - 1) * 0x1p-63 < share);
        }
    } else if (method == KEEP_BY_DRAWS) {
        uint8_t kept[1024];
        for (int32_t first = 0, size; first < n; first += size) {
            size = n - first < (int32_t)sizeof kept ? n - first : (int32_t)sizeof kept;
            for (int32_t i = 0; i < size; i++) kept[i] = gradients[first + i].h >= 0;
            sample_rows(engine, share, size, kept);
            /* These releases leave out a row without a gradient, and so its hessian too. */
            for (int32_t i = 0; i < size; i++)
                put(&lists, first + i, kept[i] & (gradients[first + i].g != 0));
        }
    } else {
        for (int32_t row = 0; row < n; row++) put(&lists, row, true);
    }
    return n - join(lists, spare);
}

/* Whether a row goes left, from a search of its entries. */
static bool goes_left(const Block *block, const BinnedColumn *column, const Split *split,
                      int32_t row) {
    int64_t at = block->starts[row], n = block->starts[row + 1] - at;
    if (n == 0) return split->default_left;
    int32_t first = column->first_bin, end = first + column->n_bins;
    bool narrow = is_narrow(block);
    for (; n > 1; n -= n / 2)
        if (COIN_TOSS(bin_at(block, narrow, at + n / 2) < end)) at += n / 2;
    int32_t bin = bin_at(block, narrow, at);
    return bin >= first && bin < end ? bin < split->first_right : split->default_left;
}

void part_span(const Bins *bins, const Split *split, Span span, int32_t *rows, int32_t *spare,
               Span *left, Span *right) {
    const BinnedColumn *column = &bins->columns[split->column];
    const uint16_t *bin_of_row = column->bin_of_row;
    rows += span.first;
    spare += span.first;
    Sorter lists = {rows, spare};
    if (bin_of_row) {
        /* Adding 1 takes NO_BIN round to 0, below all the others. */
        int32_t shift = split->default_left, limit = split->first_right - column->first_bin + shift;
        for (int32_t i = 0; i < span.size; i++)
            put(&lists, rows[i], (uint16_t)(bin_of_row[rows[i]] + shift) < limit);
    } else {
        const Block block = bins->blocks[column->block];
        for (int32_t i = 0; i < span.size; i++) {
            prefetch_rows(&block, is_narrow(&block), rows + i, span.size - i);
            put(&lists, rows[i], goes_left(&block, column, split, rows[i]));
        }
    }
    int32_t n_right = join(lists, spare);
    *left = (Span){span.first, span.size - n_right};
    *right = (Span){span.first + left->size, n_right};
}
