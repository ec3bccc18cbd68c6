/* What a split hands to its children: their rows, their sorted lists and their bins. */
#include <string.h>

#include "exact.h"

/* In row order, as R adds them. */
Sums sum_rows(const Exact *x, Indices rows) {
    Sums sum = {0, 0};
    for (int32_t i = 0; i < rows.size; i++) sum = add_gradient(sum, x->gradients[rows.items[i]]);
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

/* The loops that part rows or entries write to both sides and advance one, which needs no branch.
 * They first read a word's worth of sides, since on many processors a load waits for the address
 * of every store before it. */
enum { WORD = 64 };

static inline int64_t batch_end(int64_t first, int64_t n) { return n - first < WORD ? n : first + WORD; }

/* Returns how many entries went to `left`, which may be `entries` itself. */
static int32_t part_entries(const Entry *entries, int64_t n, const uint8_t *goes_left, Entry *left,
                            Entry *right) {
    int64_t n_left = 0;
    for (int64_t first = 0; first < n; first += WORD) {
        uint64_t sides = 0;
        int64_t end = batch_end(first, n);
        for (int64_t i = end - 1; i >= first; i--) sides = 2 * sides + goes_left[entries[i].row];
        for (int64_t i = first; i < end; i++, sides >>= 1) {
            Entry entry = entries[i];
            left[n_left] = entry;
            right[i - n_left] = entry;
            n_left += sides & 1;
        }
    }
    return (int32_t)n_left;
}

static void route(Exact *x, Indices rows, ExactSplit split, Indices *left, Indices *right) {
    const Column *column = &x->table.columns[split.column];
    int32_t *places = x->places, n_left = 0;
    find_places(column, rows, places);
    /* Unsigned, ABSENT is the highest place; one more, and it is the lowest. */
    uint32_t shift = split.default_left, limit = count_below(column, split.threshold) + shift;
    for (int64_t first = 0; first < rows.size; first += WORD) {
        uint64_t sides = 0;
        int64_t end = batch_end(first, rows.size);
        for (int64_t i = end - 1; i >= first; i--)
            sides = 2 * sides + ((uint32_t)places[i] + shift < limit);
        for (int64_t i = first; i < end; i++, sides >>= 1) {
            rows.items[n_left] = places[i - n_left] = rows.items[i];
            n_left += sides & 1;
        }
    }
    int32_t n_right = rows.size - n_left;
    *left = (Indices){rows.items, n_left};
    *right = (Indices){memcpy(rows.items + n_left, places, n_right * sizeof *places), n_right};
}

void part_rows(Exact *x, const Branch *parent, ExactSplit split, Branch *left, Branch *right) {
    route(x, parent->rows, split, &left->rows, &right->rows);
    route(x, parent->unsampled, split, &left->unsampled, &right->unsampled);
}

typedef struct {
    Exact *x;
    const Branch *parent;
    Branch *left, *right;
} Handover;

static void start_list(void *context, int64_t index, int32_t thread) {
    const Handover *job = context;
    const Column *column = &job->x->table.columns[job->x->tree_lists.items[index]];
    List *list = &job->left->lists[column->list];
    list->size = part_entries(column->sorted, column->size, job->x->goes_left, list->entries,
                              job->x->spare[thread].entries);
}

/* The root's lists hold the rows that `goes_left` marks as sampled. */
void start_lists(Exact *x, Branch *root) {
    Entry *next = x->listed;
    for (int32_t i = 0; i < x->tree_lists.size; i++) {
        const Column *column = &x->table.columns[x->tree_lists.items[i]];
        root->lists[column->list].entries = next;
        next += column->size;
    }
    Handover job = {.x = x, .left = root};
    run_jobs(threads_for(x, next - x->listed), x->tree_lists.size, start_list, &job);
}

static void part_list(void *context, int64_t index, int32_t thread) {
    const Handover *job = context;
    int32_t number = job->x->table.columns[job->x->tree_lists.items[index]].list;
    List list = job->parent->lists[number];
    Entry *right = job->x->spare[thread].entries;
    int32_t n_left = part_entries(list.entries, list.size, job->x->goes_left, list.entries, right);
    int32_t n_right = list.size - n_left;
    memcpy(list.entries + n_left, right, n_right * sizeof *right);
    job->left->lists[number] = (List){list.entries, n_left};
    job->right->lists[number] = (List){list.entries + n_left, n_right};
}

static void mark_rows(Indices rows, bool side, uint8_t *goes_left) {
    for (int32_t i = 0; i < rows.size; i++) goes_left[rows.items[i]] = side;
}

/* One child's `lists` may be the parent's. */
void part_lists(Exact *x, const Branch *parent, Branch *left, Branch *right) {
    if (x->tree_lists.size == 0) return;
    mark_rows(left->rows, true, x->goes_left);
    mark_rows(right->rows, false, x->goes_left);
    Handover job = {x, parent, left, right};
    int32_t n_threads = threads_for(x, (int64_t)parent->rows.size * x->tree_lists.size);
    run_jobs(n_threads, x->tree_lists.size, part_list, &job);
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
        count_row(table->row_bins + first, size, job->x->gradients[rows[i]], bins);
    }
}

void count_bins(Exact *x, Branch *branch) {
    const SortedTable *table = &x->table;
    int64_t per_row = table->row_starts[table->n_rows] / table->n_rows;
    Count job = {x, branch, threads_for(x, per_row * branch->rows.size / 4 - table->n_bins)};
    run_jobs(job.n_parts, job.n_parts, count_part, &job);
    Sums *bins = branch->bins;
    for (int32_t part = 1; part < job.n_parts; part++)
        for (int32_t b = 0; b < table->n_bins; b++) bins[b] = add_sums(bins[b], x->spare[part].bins[b]);
    for (int32_t i = 0; i < x->tree_columns.size; i++) {
        const Column *column = &table->columns[x->tree_columns.items[i]];
        Sums rest = branch->total;
        for (int32_t b = column->first_bin; b <= column->first_bin + column->n_bins; b++)
            rest = subtract_sums(rest, bins[b]);
        bins[column->fullest_bin] = rest;
    }
}
