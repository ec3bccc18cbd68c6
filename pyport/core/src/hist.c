/* The histogram method: which nodes split, and in what order. */
#include "hist.h"

#include <stdlib.h>
#include <string.h>

#include "parallel.h"

/* xgboost splits at most this many nodes of a level before it searches their children. */
enum { BATCH_SIZE = 256 };

typedef struct {
    HistGrower *grower;
    int32_t nodes[BATCH_SIZE], size;
} Batch;

/* Makes room for every node of the tree. */
static Status reserve(HistGrower *g) {
    size_t old = g->capacity, wanted = g->tree->capacity, n_blocks = g->bins.n_blocks;
    if (wanted <= old) return DONE;
    void *more;
    if (!(more = realloc(g->buds, wanted * sizeof(Bud)))) return OUT_OF_MEMORY;
    g->buds = more;
    if (!(more = realloc(g->parts, wanted * n_blocks * sizeof(Part)))) return OUT_OF_MEMORY;
    g->parts = more;
    if (!(more = realloc(g->level_columns, wanted * sizeof(List)))) return OUT_OF_MEMORY;
    g->level_columns = more;
    if (!(more = realloc(g->queue.items, wanted * sizeof(int32_t)))) return OUT_OF_MEMORY;
    g->queue.items = more;
    memset(g->parts + old * n_blocks, 0, (wanted - old) * n_blocks * sizeof(Part));
    memset(g->level_columns + old, 0, (wanted - old) * sizeof(List));
    g->capacity = (int32_t)wanted;
    return DONE;
}

static void forget_histogram(HistGrower *g, int32_t node) {
    for (int32_t block = 0; block < g->bins.n_blocks; block++)
        free_histogram(&part_of(g, node, block)->histogram);
}

/* Nodes split in the order of their numbers, or with lossguide in that of their gains. */
static bool comes_before(const HistGrower *g, int32_t a, int32_t b) {
    float first = g->buds[a].split.gain, second = g->buds[b].split.gain;
    return g->growth->lossguide && first != second ? first > second : a < b;
}

static void enqueue(HistGrower *g, int32_t node) {
    if (g->buds[node].split.gain <= LEAST_GAIN) {
        forget_histogram(g, node);
        return;
    }
    int32_t *heap = g->queue.items, hole = g->queue.size++;
    for (; hole > 0 && comes_before(g, node, heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = node;
}

static int32_t dequeue(HistGrower *g) {
    int32_t *heap = g->queue.items, n = --g->queue.size, first = heap[0], hole = 0;
    for (int32_t child; (child = 2 * hole + 1) < n; hole = child) {
        child += child + 1 < n && comes_before(g, heap[child + 1], heap[child]);
        if (comes_before(g, heap[n], heap[child])) break;
        heap[hole] = heap[child];
    }
    heap[hole] = heap[n];
    return first;
}

static bool is_full(const HistGrower *g) {
    return g->growth->max_leaves > 0 && g->n_leaves >= g->growth->max_leaves;
}

/* Takes the next nodes to split. A batch is one node with lossguide, and otherwise some of one
 * level. If none of them may split the tree ends, as xgboost's does, though others may be waiting.
 * Releases without batches take the first node that may split. */
static bool next_batch(HistGrower *g, Batch *batch) {
    batch->size = 0;
    for (bool more = g->queue.size > 0; more;) {
        int32_t node = dequeue(g);
        const Split *split = &g->buds[node].split;
        bool one_sided = split->left.h == 0 || split->right.h == 0;
        if (one_sided || split->gain < g->growth->gamma || is_full(g)) {
            forget_histogram(g, node);
        } else {
            batch->nodes[batch->size++] = node;
            g->n_leaves++;
        }
        if (g->queue.size == 0) break;
        bool same_level = g->buds[g->queue.items[0]].depth == g->buds[node].depth;
        more = g->in_batches ? !g->growth->lossguide && same_level && batch->size < BATCH_SIZE
                             : batch->size == 0;
    }
    return batch->size > 0;
}

/* The children inherit the split's sums. xgboost stores a leaf's weight with eta applied, but
 * neither a split's nor the root's. */
static Status split_node(HistGrower *g, int32_t number) {
    if (add_children(g->tree, number) || reserve(g)) return OUT_OF_MEMORY;
    const Growth *p = g->growth;
    const Bud *bud = &g->buds[number];
    const Split *split = &bud->split;
    const BinnedColumn *column = &g->bins.columns[split->column];
    Node *node = &g->tree->nodes[number];
    Sums sides[2] = {split->left, split->right}, whole = add_sums(split->left, split->right);
    Limits limits = bud->search.limits, narrowed[2];
    float weights[2] = {node_weight(p, limits, sides[0]), node_weight(p, limits, sides[1])};
    part_limits(p, limits, split->column, weights[0], weights[1], &narrowed[0], &narrowed[1]);
    node->column = split->column;
    node->value = column->edges[split->first_right - column->first_bin];
    node->default_left = split->default_left;
    node->gain = split->gain;
    node->cover = (float)whole.h;
    node->weight = node_weight(p, limits, whole);
    for (int side = 0; side < 2; side++) {
        Node *leaf = &g->tree->nodes[node->left + side];
        leaf->value = leaf->weight = weights[side] * p->eta;
        leaf->cover = (float)sides[side].h;
        Search search = {sides[side], node_score(p, limits, sides[side]), narrowed[side], NULL};
        g->buds[node->left + side] = (Bud){.depth = bud->depth + 1, .search = search};
    }
    return DONE;
}

/* Each split has two jobs: its sampled rows, and its others. */
static void part_node(void *context, int64_t job, int32_t thread) {
    (void)thread;
    const Batch *batch = context;
    HistGrower *g = batch->grower;
    int32_t node = batch->nodes[job / 2];
    Bud *bud = &g->buds[node], *left = &g->buds[g->tree->nodes[node].left], *right = left + 1;
    if (job % 2 == 0)
        part_span(&g->bins, &bud->split, bud->sampled, g->rows, g->spare_rows, &left->sampled,
                  &right->sampled);
    else
        part_span(&g->bins, &bud->split, bud->others, g->rows, g->spare_rows, &left->others,
                  &right->others);
}

static Status split_batch(HistGrower *g, Batch *batch) {
    int64_t n_rows = 0;
    for (int32_t i = 0; i < batch->size; i++) {
        if (split_node(g, batch->nodes[i])) return OUT_OF_MEMORY;
        n_rows += g->buds[batch->nodes[i]].sampled.size + g->buds[batch->nodes[i]].others.size;
    }
    run_jobs(threads_for(g, 2 * n_rows), 2 * batch->size, part_node, batch);
    if (is_full(g) || g->buds[batch->nodes[0]].depth + 1 == g->growth->max_depth) {
        for (int32_t i = 0; i < batch->size; i++) forget_histogram(g, batch->nodes[i]);
        return DONE;
    }
    if (search_children(g, batch->nodes, batch->size)) return OUT_OF_MEMORY;
    for (int32_t i = 0; i < 2 * batch->size; i++) enqueue(g, nth_child(g, batch->nodes, i));
    return DONE;
}

static Status grow_from_root(HistGrower *g, int32_t row_method) {
    const Growth *p = g->growth;
    if (start_tree(g->tree) || reserve(g)) return OUT_OF_MEMORY;
    int32_t n = g->bins.n_rows;
    int32_t kept = list_rows(row_method, g->engine, p->subsample, g->gradients, n, g->rows,
                             g->spare_rows);
    g->buds[0] = (Bud){.sampled = {0, kept}, .others = {kept, n - kept}};
    g->n_leaves = g->n_cached = 1;
    g->queue.size = g->era = 0;
    if (search_root(g)) return OUT_OF_MEMORY;
    Node *root = g->tree->nodes;
    root->cover = (float)g->buds[0].search.total.h;
    root->weight = node_weight(p, NO_LIMITS, g->buds[0].search.total);
    root->value = root->weight * p->eta;
    enqueue(g, 0);
    for (Batch batch = {.grower = g}; next_batch(g, &batch);)
        if (split_batch(g, &batch)) return OUT_OF_MEMORY;
    return DONE;
}

static void mark_rows(const HistGrower *g, Span span, int32_t leaf, int32_t *leaves) {
    for (int32_t i = span.first; i < span.first + span.size; i++) leaves[g->rows[i]] = leaf;
}

/* Grows `tree`, and gives each row its leaf. The two engines may be the same. */
EXPORT Status grow_hist(HistGrower *g, const Gradient *gradients, int32_t row_method,
                        Engine *engine, Engine *column_engine, int32_t n_threads, Tree *tree,
                        int32_t *leaves) {
    g->gradients = gradients;
    g->engine = engine;
    g->column_engine = column_engine;
    g->n_threads = n_threads;
    g->tree = tree;
    Status status = grow_from_root(g, row_method);
    for (int32_t node = 0; node < tree->size && node < g->capacity; node++) {
        forget_histogram(g, node);
        free(g->level_columns[node].items);
        g->level_columns[node].items = NULL;
        if (status != DONE || tree->nodes[node].left != NO_NODE) continue;
        mark_rows(g, g->buds[node].sampled, node, leaves);
        mark_rows(g, g->buds[node].others, node, leaves);
    }
    return status;
}

/* Gives NO_NODE for a leaf to the rows that the latest tree did not sample. */
EXPORT void mark_unsampled(const HistGrower *g, int32_t *leaves) {
    mark_rows(g, g->buds[0].others, NO_NODE, leaves);
}

EXPORT void free_hist_grower(HistGrower *g) {
    if (!g) return;
    for (int32_t block = 0; g->tallies && block < g->bins.n_blocks; block++)
        free(g->tallies[block]);
    free_bins(&g->bins);
    void *held[] = {
        g->tallies, g->rows, g->spare_rows, g->tree_columns.items, g->node_columns.items,
        g->allowed, g->buds, g->parts, g->level_columns, g->queue.items, g,
    };
    for (size_t i = 0; i < sizeof held / sizeof *held; i++) free(held[i]);
}

static Status prepare(HistGrower *g) {
    size_t n_rows = g->bins.n_rows, n_columns = g->bins.n_columns;
    g->tallies = calloc(g->bins.n_blocks, sizeof *g->tallies);
    for (int32_t block = 0; g->tallies && block < g->bins.n_blocks; block++)
        if (!(g->tallies[block] = malloc(g->bins.blocks[block].n_bins * sizeof(Sums))))
            return OUT_OF_MEMORY;
    g->rows = malloc(n_rows * sizeof(int32_t));
    g->spare_rows = malloc(n_rows * sizeof(int32_t));
    g->tree_columns.items = malloc(n_columns * sizeof(int32_t));
    g->node_columns.items = malloc(n_columns * sizeof(int32_t));
    g->allowed = malloc(2 * GROUP_SIZE * n_columns);
    bool done = g->tallies && g->rows && g->spare_rows && g->tree_columns.items &&
                g->node_columns.items && g->allowed;
    return done ? DONE : OUT_OF_MEMORY;
}

/* Bins the matrix, which it then needs no more; `growth` must outlive it. `weights` may be NULL,
 * and `cache_size` 0 for no limit. */
EXPORT Status new_hist_grower(const Growth *growth, const Matrix *matrix, const float *weights,
                              bool in_batches, int32_t cache_size, int32_t n_threads,
                              HistGrower **made) {
    HistGrower *g = calloc(1, sizeof *g);
    if (!g) return OUT_OF_MEMORY;
    g->growth = growth;
    g->in_batches = in_batches;
    g->cache_size = cache_size;
    if (bin_matrix(growth, matrix, weights, n_threads, &g->bins) || prepare(g)) {
        free_hist_grower(g);
        return OUT_OF_MEMORY;
    }
    *made = g;
    return DONE;
}
