/* Each node's sorted lists. After the root's are filled, they are only read and written in order,
 * and the one thing looked up by row is a bit, so the cost of a row hardly grows with the table. */
#include <string.h>

#include "exact.h"

typedef struct {
    Exact *x;
    const Branch *parent;
    Branch *large, *small;
} Handover;

static void mark_rows(uint64_t *stays, Indices staying, Indices leaving) {
    for (const int32_t *row = staying.items; row < staying.items + staying.size; row++)
        stays[*row >> 6] |= (uint64_t)1 << (*row & 63);
    for (const int32_t *row = leaving.items; row < leaving.items + leaving.size; row++)
        stays[*row >> 6] &= ~((uint64_t)1 << (*row & 63));
}

static inline bool is_marked(const uint64_t *stays, int32_t row) {
    return stays[row >> 6] >> (row & 63) & 1;
}

/* Closes up the items that stay, and moves the rest to `spare`. Returns how many stay. Several
 * bits are read at once, since on many processors a load waits for the stores before it. */
static int32_t part_items(Item *items, int64_t n, const uint64_t *stays, Item *spare) {
    enum { AT_ONCE = 4 };
    int64_t n_kept = 0, i = 0;
    while (i + AT_ONCE <= n) {
        read_ahead(items + i);
        bool kept[AT_ONCE];
        for (int k = 0; k < AT_ONCE; k++) kept[k] = is_marked(stays, items[i + k].row);
        for (int k = 0; k < AT_ONCE; n_kept += kept[k++], i++)
            *(COIN_TOSS(kept[k]) ? items + n_kept : spare + (i - n_kept)) = items[i];
    }
    for (; i < n; i++) {
        bool kept = is_marked(stays, items[i].row);
        *(COIN_TOSS(kept) ? items + n_kept : spare + (i - n_kept)) = items[i];
        n_kept += kept;
    }
    return (int32_t)n_kept;
}

static void start_list(void *context, int64_t index, int32_t thread) {
    enum { AHEAD = 64 };
    const Handover *job = context;
    const Exact *x = job->x;
    const Column *column = &x->table.columns[x->tree_lists.items[index]];
    const Entry *sorted = column->sorted;
    const Gradient *gradients = x->gradients;
    List *list = &job->large->lists[column->list];
    Item *items = list->items;
    int64_t n = list->size = column->size;
    for (int64_t i = 0; i < n; i++) {
        if (i + 2 * AHEAD < n) {
            __builtin_prefetch(gradients + sorted[i + AHEAD].row);
            /* These are marked as used once, so that they leave the gradients in the cache. */
            __builtin_prefetch(sorted + i + 2 * AHEAD, 0, 0);
            __builtin_prefetch(items + i + 2 * AHEAD, 1, 0);
        }
        items[i] = (Item){sorted[i].row, sorted[i].value, gradients[sorted[i].row]};
    }
    if (x->n_sampled < x->table.n_rows)
        list->size = part_items(items, n, x->stays, x->spare[thread].items);
}

/* The root's lists hold the sampled rows. */
void start_lists(Exact *x, Branch *root) {
    if (x->tree_lists.size == 0) return;
    if (root->unsampled.size) mark_rows(x->stays, root->rows, root->unsampled);
    Item *next = x->listed;
    for (int32_t i = 0; i < x->tree_lists.size; i++) {
        const Column *column = &x->table.columns[x->tree_lists.items[i]];
        root->lists[column->list].items = next;
        next += column->size;
    }
    Handover job = {.x = x, .large = root};
    run_jobs(threads_for(x, next - x->listed), x->tree_lists.size, start_list, &job);
}

static void part_list(void *context, int64_t index, int32_t thread) {
    const Handover *job = context;
    int32_t number = job->x->table.columns[job->x->tree_lists.items[index]].list;
    List list = job->parent->lists[number];
    Item *spare = job->x->spare[thread].items;
    int32_t n_kept = part_items(list.items, list.size, job->x->stays, spare);
    int32_t n_moved = list.size - n_kept;
    memcpy(list.items + n_kept, spare, n_moved * sizeof *spare);
    job->large->lists[number] = (List){list.items, n_kept};
    job->small->lists[number] = (List){list.items + n_kept, n_moved};
}

/* The larger child's `lists` are the parent's, and only the smaller's items are moved twice. */
void part_lists(Exact *x, const Branch *parent, Branch *large, Branch *small) {
    if (x->tree_lists.size == 0) return;
    mark_rows(x->stays, large->rows, small->rows);
    Handover job = {x, parent, large, small};
    int32_t n_threads = threads_for(x, (int64_t)parent->rows.size * x->tree_lists.size);
    run_jobs(n_threads, x->tree_lists.size, part_list, &job);
}
