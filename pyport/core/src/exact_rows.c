/* What a split hands to its children: their rows and their bins. */
#include <string.h>

#include "exact.h"

/* In row order, as R adds them. */
Sums sum_gradients(const Branch *branch) {
    Sums sum = {0, 0};
    for (int32_t i = 0; i < branch->rows.size; i++) sum = add_gradient(sum, branch->gradients[i]);
    return sum;
}

static int32_t count_below(const Column *column, float threshold) {
    int32_t low = 0, high = column->size;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (column->sorted[middle].value < threshold) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* Moves the rows that go left before the others, with their gradients if there are any. Returns
 * how many went left. */
static int32_t route(Exact *x, Indices rows, Gradient *gradients, ExactSplit split) {
    const Column *column = &x->table.columns[split.column];
    int32_t *sides = x->sides, n_left = 0;
    find_places(column, rows, sides);
    /* Unsigned, ABSENT is the highest place; one more, and it is the lowest. */
    uint32_t shift = split.default_left, limit = count_below(column, split.threshold) + shift;
    for (int32_t i = 0; i < rows.size; i++) n_left += sides[i] = (uint32_t)sides[i] + shift < limit;

    int32_t *parted = x->places;
    Gradient *parted_gradients = x->spare_gradients;
    for (int32_t i = 0, left = 0; i < rows.size; i++) {
        int32_t is_left = sides[i], right = n_left + (i - left);
        int32_t to = right + ((left - right) & -is_left); /* with no branch to mispredict */
        left += is_left;
        parted[to] = rows.items[i];
        if (gradients) parted_gradients[to] = gradients[i];
    }
    memcpy(rows.items, parted, rows.size * sizeof *parted);
    if (gradients) memcpy(gradients, parted_gradients, rows.size * sizeof *gradients);
    return n_left;
}

static void cut_in_two(Indices whole, int32_t n_left, Indices *left, Indices *right) {
    *left = (Indices){whole.items, n_left};
    *right = (Indices){whole.items + n_left, whole.size - n_left};
}

void part_rows(Exact *x, const Branch *parent, ExactSplit split, Branch *left, Branch *right) {
    int32_t n_left = route(x, parent->unsampled, NULL, split);
    cut_in_two(parent->unsampled, n_left, &left->unsampled, &right->unsampled);
    n_left = route(x, parent->rows, parent->gradients, split);
    cut_in_two(parent->rows, n_left, &left->rows, &right->rows);
    left->gradients = parent->gradients;
    right->gradients = parent->gradients + n_left;
}

typedef struct {
    Exact *x;
    Branch *branch;
    int32_t n_parts;
} Count;

/* A row's bins all differ, so several can be read before any is written. */
static inline void count_row(const int32_t *own, int64_t n, Gradient gradient, Sums *bins) {
    enum { AT_ONCE = 4 };
    int64_t i = 0;
    for (; i + AT_ONCE <= n; i += AT_ONCE) {
        Sums sums[AT_ONCE];
        for (int k = 0; k < AT_ONCE; k++) sums[k] = add_gradient(bins[own[i + k]], gradient);
        for (int k = 0; k < AT_ONCE; k++) bins[own[i + k]] = sums[k];
    }
    for (; i < n; i++) bins[own[i]] = add_gradient(bins[own[i]], gradient);
}

static void count_part(void *context, int64_t part, int32_t thread) {
    (void)thread;
    enum { AHEAD = 8 };
    const Count *job = context;
    const SortedTable *table = &job->x->table;
    const int32_t *rows = job->branch->rows.items;
    int64_t n = job->branch->rows.size, end = n * (part + 1) / job->n_parts;
    Sums *restrict bins = part == 0 ? job->branch->bins : job->x->spare[part].bins;
    memset(bins, 0, table->n_bins * sizeof *bins);
    if (table->row_starts[table->n_rows] == 0) return;
    for (int64_t i = n * part / job->n_parts; i < end; i++) {
        if (i + AHEAD < end) {
            const int32_t *later = table->row_bins + table->row_starts[rows[i + AHEAD]];
            __builtin_prefetch(later);
            __builtin_prefetch(table->row_bins + table->row_starts[rows[i + AHEAD] + 1]);
        }
        int64_t first = table->row_starts[rows[i]], size = table->row_starts[rows[i] + 1] - first;
        count_row(table->row_bins + first, size, job->branch->gradients[i], bins);
    }
}

void count_bins(Exact *x, Branch *branch) {
    const SortedTable *table = &x->table;
    int64_t per_row = table->row_starts[table->n_rows] / table->n_rows;
    Count job = {x, branch, threads_for(x, per_row * branch->rows.size / 4 - table->n_bins)};
    run_jobs(job.n_parts, job.n_parts, count_part, &job);
    Sums *bins = branch->bins;
    for (int32_t part = 1; part < job.n_parts; part++)
        for (int32_t b = 0; b < table->n_bins; b++)
            bins[b] = add_sums(bins[b], x->spare[part].bins[b]);
    for (int32_t i = 0; i < x->tree_columns.size; i++) {
        const Column *column = &table->columns[x->tree_columns.items[i]];
        Sums rest = branch->total;
        for (int32_t b = column->first_bin; b <= column->first_bin + column->n_bins; b++)
            rest = subtract_sums(rest, bins[b]);
        bins[column->fullest_bin] = rest;
    }
}
