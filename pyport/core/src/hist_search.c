/* Each node's columns, histogram and best split. A thread takes one block of several nodes. */
#include <stdlib.h>
#include <string.h>

#include "hist.h"
#include "parallel.h"

typedef struct {
    HistGrower *grower;
    const int32_t *parents;
    int32_t n_parents;
    _Atomic Status status;
} Group;

static Status sample_from(HistGrower *g, List pool, float share, List *sample) {
    memmove(sample->items, pool.items, (sample->size = pool.size) * sizeof *pool.items);
    return sample_columns(g->growth, g->column_engine, g->engine, share, sample->items,
                          &sample->size);
}

/* Flags the columns of the tree that a node may use, unless it may use them all. */
static Status choose_columns(HistGrower *g, int32_t node, uint8_t *allowed) {
    const Growth *p = g->growth;
    bool samples = p->colsample_bylevel != 1 || p->colsample_bynode != 1;
    g->buds[node].search.allowed = samples || p->group_starts ? allowed : NULL;
    if (g->buds[node].search.allowed) allow_columns(p, g->tree, node, allowed);
    if (!samples) return DONE;
    List *level = &g->level_columns[g->buds[node].depth], *drawn = &g->node_columns;
    if (!level->items) {
        level->items = malloc(g->tree_columns.size * sizeof *level->items);
        if (!level->items || sample_from(g, g->tree_columns, p->colsample_bylevel, level))
            return OUT_OF_MEMORY;
    }
    if (sample_from(g, *level, p->colsample_bynode, drawn)) return OUT_OF_MEMORY;
    for (int32_t column = 0, i = 0; column < p->n_columns; column++) {
        bool is_drawn = i < drawn->size && drawn->items[i] == column;
        allowed[column] &= is_drawn;
        i += is_drawn;
    }
    return DONE;
}

static void tally_node(HistGrower *g, int32_t node, int64_t block) {
    Span rows = g->buds[node].sampled;
    tally_rows(&g->bins.blocks[block], g->gradients, g->rows + rows.first, rows.size,
               g->tallies[block]);
}

static void search_part(HistGrower *g, int32_t node, int64_t block) {
    Part *part = part_of(g, node, block);
    part->split = best_split(g->growth, &g->buds[node].search, part->histogram);
}

/* The first block wins a tie, as its columns are the lowest. */
static void choose_split(HistGrower *g, int32_t node) {
    Split *best = &g->buds[node].split;
    *best = part_of(g, node, 0)->split;
    for (int32_t block = 1; block < g->bins.n_blocks; block++) {
        const Split *rival = &part_of(g, node, block)->split;
        if (rival->gain > best->gain) *best = *rival;
    }
}

static int64_t steps_to_tally(const HistGrower *g, int32_t node) {
    return g->buds[node].sampled.size * (g->bins.n_entries / g->bins.n_rows);
}

static void tally_root(void *grower, int64_t block, int32_t thread) {
    (void)thread;
    HistGrower *g = grower;
    clear_tally(&g->bins.blocks[block], g->tallies[block]);
    tally_node(g, 0, block);
}

/* Where nothing is missing, xgboost adds up the first column's bins and not the rows. */
static Sums root_total(const HistGrower *g) {
    Sums total = {0, 0};
    if (g->bins.n_entries == (int64_t)g->bins.n_rows * g->bins.n_columns) {
        for (int32_t bin = 0; bin < g->bins.columns[0].n_bins; bin++)
            total = add_sums(total, g->tallies[0][bin]);
    } else {
        for (int32_t i = 0; i < g->buds[0].sampled.size; i++)
            total = add_gradient(total, g->gradients[g->rows[i]]);
    }
    return total;
}

Status search_root(HistGrower *g) {
    const Growth *p = g->growth;
    List *columns = &g->tree_columns;
    for (columns->size = 0; columns->size < p->n_columns; columns->size++)
        columns->items[columns->size] = columns->size;
    if (sample_from(g, *columns, p->colsample_bytree, columns)) return OUT_OF_MEMORY;
    run_jobs(threads_for(g, steps_to_tally(g, 0)), g->bins.n_blocks, tally_root, g);
    Sums total = root_total(g);
    g->buds[0].search = (Search){total, node_score(p, NO_LIMITS, total), NO_LIMITS, NULL};
    if (choose_columns(g, 0, g->allowed)) return OUT_OF_MEMORY;
    for (int32_t block = 0; block < g->bins.n_blocks; block++) {
        if (take_root(&g->bins, &g->bins.blocks[block], columns->items, columns->size,
                      g->tallies[block], &part_of(g, 0, block)->histogram))
            return OUT_OF_MEMORY;
        search_part(g, 0, block);
    }
    choose_split(g, 0);
    return DONE;
}

/* The child with the smaller hessian is counted, and the other is what remains of the parent. */
static int32_t counted_child(const HistGrower *g, int32_t parent) {
    const Split *split = &g->buds[parent].split;
    return g->tree->nodes[parent].left + (split->right.h < split->left.h);
}

static Status count_child(HistGrower *g, int32_t parent, int32_t child, int64_t block) {
    tally_node(g, child, block);
    return take_child(g->tallies[block], &part_of(g, parent, block)->histogram,
                      &part_of(g, child, block)->histogram);
}

static Status search_pair(HistGrower *g, int32_t parent, int64_t block) {
    int32_t counted = counted_child(g, parent), left = g->tree->nodes[parent].left;
    int32_t other = counted == left ? left + 1 : left;
    Histogram *remains = &part_of(g, parent, block)->histogram;
    if (count_child(g, parent, counted, block)) return OUT_OF_MEMORY;
    if (g->buds[parent].era == g->era) {
        part_of(g, other, block)->histogram = *remains;
        *remains = (Histogram){0};
    } else {
        if (count_child(g, parent, other, block)) return OUT_OF_MEMORY;
        free_histogram(remains);
    }
    search_part(g, counted, block);
    search_part(g, other, block);
    return DONE;
}

static void search_block(void *context, int64_t block, int32_t thread) {
    (void)thread;
    Group *group = context;
    for (int32_t i = 0; i < group->n_parents && group->status == DONE; i++)
        if (search_pair(group->grower, group->parents[i], block)) group->status = OUT_OF_MEMORY;
}

static Status search_group(HistGrower *g, const int32_t *parents, int32_t n) {
    enum { STEPS_FOR_A_CELL = 16 };
    int64_t steps = 0;
    for (int32_t i = 0; i < 2 * n; i++) {
        int32_t child = nth_child(g, parents, i);
        g->buds[child].era = g->era;
        if (choose_columns(g, child, g->allowed + (int64_t)i * g->bins.n_columns))
            return OUT_OF_MEMORY;
    }
    for (int32_t i = 0; i < n; i++) {
        int64_t n_cells = (int64_t)part_of(g, parents[i], 0)->histogram.size * g->bins.n_blocks;
        steps += steps_to_tally(g, counted_child(g, parents[i])) + STEPS_FOR_A_CELL * n_cells;
    }
    Group group = {g, parents, n, DONE};
    run_jobs(threads_for(g, steps), g->bins.n_blocks, search_block, &group);
    for (int32_t i = 0; i < 2 * n; i++) choose_split(g, nth_child(g, parents, i));
    return group.status;
}

Status search_children(HistGrower *g, const int32_t *parents, int32_t n) {
    if (g->cache_size > 0 && g->n_cached + 2 * n > g->cache_size) g->era++, g->n_cached = 0;
    g->n_cached += 2 * n;
    for (int32_t first = 0; first < n; first += GROUP_SIZE)
        if (search_group(g, parents + first, n - first < GROUP_SIZE ? n - first : GROUP_SIZE))
            return OUT_OF_MEMORY;
    return DONE;
}
