/* Growing one tree by the exact method. R goes level by level. Going depth first gives the same
 * nodes, and needs the bins of only a few at a time. */
#include <stdlib.h>
#include <string.h>

#include "exact.h"
#include "pages.h"

/* Allocates on first use. The item to spare keeps a count of 0 from looking like failure. */
#define ENSURE(pointer, count) \
    ((pointer) || ((pointer) = allocate_large(((size_t)(count) + 1) * sizeof *(pointer))))

static void forget_levels(Exact *x) {
    while (x->n_levels > 0) free(x->levels[--x->n_levels].items);
}

EXPORT void close_exact(Exact *x) {
    forget_levels(x);
    free_sorted_table(&x->table);
    for (int i = 0; i < MAX_WAITING; i++) free(x->slots[i].bins), free(x->slots[i].lists);
    for (int i = 0; i < MAX_THREADS; i++) free(x->spare[i].bins), free(x->spare[i].items);
    void *held[] = {x->draft.nodes, x->tree_columns.items, x->tree_lists.items, x->levels, x->rows,
                    x->sampled, x->sides, x->places, x->candidates, x->permitted, x->is_sampled,
                    x->spare_gradients, x->allowed, x->ticks, x->stays, x->bounds, x->listed, x};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++) free(held[i]);
}

/* NULL if memory runs out. `growth` must outlive the result, and the matrix need not. */
EXPORT Exact *open_exact(const Matrix *matrix, const Growth *growth, int32_t most_bins,
                         bool confirms_all, int32_t n_threads) {
    Exact *x = calloc(1, sizeof *x);
    if (!x) return NULL;
    x->growth = growth;
    x->confirms_all = confirms_all;
    x->n_threads = n_threads;
    int64_t n = matrix->n_rows, p = matrix->n_columns;
    if (!sort_table(&x->table, matrix, most_bins, threads_for(x, matrix->starts[n])) &&
        ENSURE(x->rows, n) && ENSURE(x->sides, n) && ENSURE(x->places, n) &&
        ENSURE(x->sampled, n) && ENSURE(x->spare_gradients, n) && ENSURE(x->is_sampled, n) &&
        (x->ticks = calloc(n / 32 + 2, sizeof *x->ticks)) &&
        (x->stays = calloc(n / 64 + 1, sizeof *x->stays)) &&
        ENSURE(x->tree_columns.items, p) && ENSURE(x->tree_lists.items, p) &&
        ENSURE(x->candidates, p) && ENSURE(x->permitted, p) && ENSURE(x->allowed, p) &&
        ENSURE(x->bounds, p) && ENSURE(x->listed, x->table.n_listed))
        return x;
    close_exact(x);
    return NULL;
}

static Status take_slot(Exact *x, int slot, Branch *branch) {
    if (!ENSURE(x->slots[slot].bins, x->table.n_bins)) return OUT_OF_MEMORY;
    if (!ENSURE(x->slots[slot].lists, x->table.n_lists)) return OUT_OF_MEMORY;
    branch->bins = x->slots[slot].bins;
    branch->lists = x->slots[slot].lists;
    return DONE;
}

/* Levels are first reached in R's order. Its exact method samples "by node" once per level too. */
static Status draw_level(Exact *x) {
    const Growth *p = x->growth;
    Indices *levels = realloc(x->levels, (x->n_levels + (size_t)1) * sizeof *levels);
    if (!levels) return OUT_OF_MEMORY;
    x->levels = levels;
    size_t size = x->tree_columns.size * sizeof(int32_t);
    Indices *level = &levels[x->n_levels++];
    *level = (Indices){malloc(size), x->tree_columns.size};
    if (!level->items) return OUT_OF_MEMORY;
    memcpy(level->items, x->tree_columns.items, size);
    Engine *engine = x->engine;
    return sample_columns(p, engine, engine, p->colsample_bylevel, level->items, &level->size) ||
           sample_columns(p, engine, engine, p->colsample_bynode, level->items, &level->size);
}

static Status choose_columns(Exact *x, const Branch *branch, Indices *columns) {
    *columns = x->tree_columns;
    if (x->growth->colsample_bylevel < 1 || x->growth->colsample_bynode < 1) {
        if (branch->depth == x->n_levels && draw_level(x)) return OUT_OF_MEMORY;
        *columns = x->levels[branch->depth];
    }
    if (x->growth->group_starts) {
        allow_columns(x->growth, &x->draft, branch->node, x->allowed);
        /* R gives the constraints its count of rows for the count of columns. */
        for (int32_t j = x->table.n_rows; branch->node == 0 && j < x->table.n_columns; j++)
            x->allowed[j] = false;
        Indices permitted = {x->permitted, 0};
        for (const int32_t *j = columns->items; j < columns->items + columns->size; j++)
            if (x->allowed[*j]) permitted.items[permitted.size++] = *j;
        *columns = permitted;
    }
    return DONE;
}

/* R weighs and scores a node within its parent's limits, and only its children within its own. */
static float weigh(Exact *x, Branch *branch, Limits parent_limits) {
    Node *node = &x->draft.nodes[branch->node];
    branch->total = sum_gradients(branch);
    branch->score = node_score(x->growth, parent_limits, branch->total);
    node->weight = node_weight(x->growth, parent_limits, branch->total);
    node->value = node->weight * x->growth->eta;
    node->cover = (float)branch->total.h;
    return node->weight;
}

static Status split_branch(Exact *x, const Branch *parent, ExactSplit split, Branch *children) {
    if (add_children(&x->draft, parent->node)) return OUT_OF_MEMORY;
    Node *node = &x->draft.nodes[parent->node];
    node->column = split.column;
    node->value = split.threshold;
    node->default_left = split.default_left;
    Branch *left = &children[0], *right = &children[1];
    *left = *right = *parent;
    left->node = node->left;
    right->node = node->left + 1;
    left->depth = right->depth = parent->depth + 1;
    part_rows(x, parent, split, left, right);
    part_limits(x->growth, parent->limits, split.column, weigh(x, left, parent->limits),
                weigh(x, right, parent->limits), &left->limits, &right->limits);
    return DONE;
}

/* Recurses into the smaller child, whose bins are counted, and goes on with the larger, whose bins
 * are what is left of the parent's. */
static Status grow_branch(Exact *x, Branch branch, int slot) {
    while (branch.depth < x->growth->max_depth) {
        Indices columns;
        if (choose_columns(x, &branch, &columns)) return OUT_OF_MEMORY;
        if (branch.rows.size == 0 || branch.total.h < 1.999 * x->growth->min_child_weight) break;
        ExactSplit split = find_exact_split(x, &branch, columns);
        x->draft.nodes[branch.node].gain = split.gain;
        if (!(split.gain > LEAST_GAIN)) break;

        Branch children[2];
        if (split_branch(x, &branch, split, children)) return OUT_OF_MEMORY;
        int smaller = children[1].rows.size < children[0].rows.size;
        Branch *small = &children[smaller];
        if (small->depth < x->growth->max_depth) {
            if (take_slot(x, slot + 1, small)) return OUT_OF_MEMORY;
            part_lists(x, &branch, &children[!smaller], small);
            count_bins(x, small);
            for (int32_t b = 0; b < x->table.n_bins; b++)
                branch.bins[b] = subtract_sums(branch.bins[b], small->bins[b]);
        }
        if (grow_branch(x, *small, slot + 1)) return OUT_OF_MEMORY;
        branch = children[!smaller];
    }
    for (int32_t i = 0; i < branch.rows.size; i++) x->leaves[branch.rows.items[i]] = branch.node;
    for (int32_t i = 0; i < branch.unsampled.size; i++)
        x->leaves[branch.unsampled.items[i]] = branch.node;
    return DONE;
}

static void draw_rows(Exact *x, Branch *root) {
    int32_t n = x->table.n_rows, n_sampled = 0;
    for (int32_t row = 0; row < n; row++) x->is_sampled[row] = !(x->gradients[row].h < 0);
    sample_rows(x->engine, x->growth->subsample, n, x->is_sampled);
    for (int32_t row = 0; row < n; row++) n_sampled += x->is_sampled[row];
    for (int32_t row = 0, before = 0; row < n; row++) {
        int32_t kept = x->is_sampled[row], otherwise = n_sampled + (row - before);
        int32_t to = otherwise + ((before - otherwise) & -kept);
        x->rows[to] = row;
        x->sampled[to] = x->gradients[row];
        before += kept;
    }
    root->rows = (Indices){x->rows, x->n_sampled = n_sampled};
    root->unsampled = (Indices){x->rows + n_sampled, n - n_sampled};
    root->gradients = x->sampled;
    Sums magnitude = {0, 0};
    for (const Gradient *one = x->sampled; one < x->sampled + n_sampled; one++)
        magnitude = add_gradient(magnitude, (Gradient){fabsf(one->g), one->h});
    x->magnitude = magnitude;
}

static Status draw_columns(Exact *x) {
    Indices *columns = &x->tree_columns;
    columns->size = x->table.n_columns;
    for (int32_t j = 0; j < columns->size; j++) columns->items[j] = j;
    if (sample_columns(x->growth, x->engine, x->engine, x->growth->colsample_bytree, columns->items,
                       &columns->size))
        return OUT_OF_MEMORY;
    x->tree_lists.size = 0;
    for (int32_t i = 0; i < columns->size; i++)
        if (x->table.columns[columns->items[i]].list != ABSENT)
            x->tree_lists.items[x->tree_lists.size++] = columns->items[i];
    forget_levels(x);
    return DONE;
}

EXPORT Status grow_exact(Exact *x, const Gradient *gradients, Engine *engine, int32_t n_threads,
                         Tree *tree, int32_t *leaves) {
    x->gradients = gradients;
    x->engine = engine;
    x->leaves = leaves;
    x->n_threads = n_threads < MAX_THREADS ? n_threads : MAX_THREADS;
    for (int32_t i = 0; i < x->n_threads; i++) {
        if (!ENSURE(x->spare[i].bins, x->table.n_bins)) return OUT_OF_MEMORY;
        if (!ENSURE(x->spare[i].items, x->table.n_rows)) return OUT_OF_MEMORY;
    }

    Branch root = {.limits = NO_LIMITS};
    skip_words(engine, 1); /* the column sampler's seed, which R's generator ignores */
    draw_rows(x, &root);
    if (draw_columns(x) || start_tree(&x->draft) || take_slot(x, 0, &root)) return OUT_OF_MEMORY;
    weigh(x, &root, NO_LIMITS);
    start_lists(x, &root);
    count_bins(x, &root);
    return grow_branch(x, root, 0) || finish_exact_tree(x, tree);
}

/* Draws what `grow_exact` would, if no hessian is negative and columns are sampled only by tree. */
EXPORT Status skip_exact(const Growth *growth, int64_t n_rows, Engine *engine) {
    skip_words(engine, 1 + (growth->subsample < 1 ? 2 * n_rows : 0));
    int32_t n = growth->n_columns, *columns = calloc(n, sizeof *columns);
    Status status =
        !columns || sample_columns(growth, engine, engine, growth->colsample_bytree, columns, &n);
    free(columns);
    return status;
}
