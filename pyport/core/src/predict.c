/* Margins and leaves of rows, from trees or linear weights, in xgboost's order and precision.
 *
 * A walk down a tree has no branches. A row's values become integer keys in the same order, and
 * each feature in use gets two slots: where the value is missing, one holds the highest key and
 * the other the lowest. A split reads the slot that sends missing values its way, and a leaf
 * leads back to itself. So several rows can take the same number of steps side by side. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core.h"

typedef struct {
    int32_t slot;
    int32_t key;   /* rows with this key or a higher one go right; a leaf has the lowest */
    int32_t child; /* the left one, which the right one follows; at a leaf, the node before it */
    float value;
} PackedNode;

typedef struct {
    int64_t n_used, n_columns;
    const int32_t *used;  /* the features that splits use */
    const int32_t *place; /* for each column, 1 + its place in `used`, or 0 */
    const PackedNode *nodes;
    const int32_t *origin; /* each node's position before packing */
    const int32_t *roots;
    const int32_t *steps; /* each tree's depth, or -1 if it has categorical splits */
    const int32_t *outputs;
    const float *weights;
    const float *vectors;           /* by origin and output, or NULL */
    const int64_t *category_starts; /* by origin, or NULL */
    const int32_t *categories;
} Packed;

enum {
    LANES = 8,           /* rows that walk side by side */
    BLOCK = 128,         /* rows that pass through one tree before the next, at most */
    BLOCK_KEYS = 32768,  /* ...and the keys that they may take up in the cache */
    SHARED_STEPS = 10,   /* below this depth, most rows have arrived and the rest walk alone */
    CATEGORY_END = 1 << 24
};

static inline int32_t key_of(float value) {
    int32_t bits;
    value += 0.0f; /* -0 becomes 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

static inline void put(int32_t *keys, int64_t place, float value) {
    bool missing = isnan(value);
    keys[2 * place] = missing ? INT32_MAX : key_of(value);
    keys[2 * place + 1] = missing ? INT32_MIN : key_of(value);
}

/* Here and below, a matrix without `starts` is dense, and its values go row by row. */
static void put_row(const Packed *trees, const Matrix *rows, int64_t row, bool blank,
                    int32_t *keys) {
    if (rows->starts) {
        for (int64_t at = rows->starts[row]; at < rows->starts[row + 1]; at++)
            if (rows->columns[at] < trees->n_columns)
                put(keys, trees->place[rows->columns[at]], blank ? NAN : rows->values[at]);
    } else if (!blank) {
        for (int64_t k = 0; k < trees->n_used; k++)
            put(keys, k + 1, rows->values[row * rows->n_columns + trees->used[k]]);
    }
}

static bool is_among(int32_t key, const int32_t *first, const int32_t *end) {
    if (key < 0 || key >= key_of(CATEGORY_END)) return key == INT32_MAX;
    float value;
    memcpy(&value, &key, sizeof value);
    for (int32_t code = (int32_t)value; first < end;) {
        const int32_t *middle = first + (end - first) / 2;
        if (*middle == code) return true;
        if (*middle < code) first = middle + 1;
        else end = middle;
    }
    return false;
}

static int32_t walk_alone(const Packed *trees, int32_t at, const int32_t *keys) {
    while (trees->nodes[at].child > at) {
        const PackedNode *node = trees->nodes + at;
        bool right = keys[node->slot] >= node->key;
        if (trees->category_starts) {
            const int64_t *own = trees->category_starts + trees->origin[at];
            if (own[0] < own[1])
                right = is_among(keys[node->slot], trees->categories + own[0],
                                 trees->categories + own[1]);
        }
        at = node->child + right;
    }
    return at;
}

static inline int32_t step(const PackedNode *nodes, int32_t at, const int32_t *keys) {
    return nodes[at].child + (keys[nodes[at].slot] >= nodes[at].key);
}

static inline void find_leaves(const Packed *trees, int64_t tree, const int32_t *keys,
                               int64_t width, int n_rows, int32_t *leaves) {
    const PackedNode *nodes = trees->nodes;
    int32_t root = trees->roots[tree], depth = trees->steps[tree];
    int shared = depth < SHARED_STEPS ? depth : SHARED_STEPS, row = 0;
    for (; row + LANES <= n_rows; row += LANES) {
        int32_t at[LANES];
        for (int lane = 0; lane < LANES; lane++) at[lane] = root;
        for (int k = 0; k < shared; k++)
            for (int lane = 0; lane < LANES; lane++)
                at[lane] = step(nodes, at[lane], keys + (row + lane) * width);
        for (int lane = 0; lane < LANES; lane++) leaves[row + lane] = at[lane];
    }
    for (; row < n_rows; row++) {
        int32_t at = root;
        for (int k = 0; k < shared; k++) at = step(nodes, at, keys + row * width);
        leaves[row] = at;
    }
    if (depth < 0 || depth > shared)
        for (row = 0; row < n_rows; row++)
            leaves[row] = walk_alone(trees, leaves[row], keys + row * width);
}

static inline void add_leaves(const Packed *trees, int64_t tree, const int32_t *leaves, int n_rows,
                              int64_t n_outputs, const float *detour, float *margins) {
    float weight = trees->weights[tree], *own = margins + trees->outputs[tree];
    if (trees->vectors) {
        for (int row = 0; row < n_rows; row++) {
            const float *values = trees->vectors + trees->origin[leaves[row]] * n_outputs;
            for (int64_t k = 0; k < n_outputs; k++)
                margins[row * n_outputs + k] += values[k] * weight;
        }
    } else if (detour) {
        float base = detour[trees->outputs[tree]];
        for (int row = 0; row < n_rows; row++)
            own[row * n_outputs] += ((base + trees->nodes[leaves[row]].value) - base) * weight;
    } else {
        for (int row = 0; row < n_rows; row++)
            own[row * n_outputs] += trees->nodes[leaves[row]].value * weight;
    }
}

/* Walk the rows from `first` up to `end` down the first trees. Either add their leaves to
 * `margins`, or write the leaves' origins to `origins`, by row and tree. With `detour`, each
 * leaf is first added to its output's number there and taken from it again. */
EXPORT Status predict_trees(const Packed *trees, const Matrix *rows, int64_t first, int64_t end,
                            int64_t n_trees, int64_t n_outputs, const float *detour,
                            float *margins, int32_t *origins) {
    int64_t width = 2 * (trees->n_used + 1), block = BLOCK_KEYS / width / LANES * LANES;
    block = block < LANES ? LANES : block > BLOCK ? BLOCK : block;
    if (block > end - first) block = end - first;
    int32_t leaves[BLOCK], *keys = malloc((size_t)(block * width + 1) * sizeof *keys);
    if (!keys) return OUT_OF_MEMORY;
    for (int64_t place = 0; place < block * width / 2; place++) put(keys, place, NAN);

    for (; first < end; first += block) {
        int n_rows = (int)(end - first < block ? end - first : block);
        for (int row = 0; row < n_rows; row++)
            put_row(trees, rows, first + row, false, keys + row * width);
        for (int64_t tree = 0; tree < n_trees; tree++) {
            find_leaves(trees, tree, keys, width, n_rows, leaves);
            if (margins)
                add_leaves(trees, tree, leaves, n_rows, n_outputs, detour,
                           margins + first * n_outputs);
            else
                for (int row = 0; row < n_rows; row++)
                    origins[(first + row) * n_trees + tree] = trees->origin[leaves[row]];
        }
        for (int row = 0; row < n_rows; row++)
            put_row(trees, rows, first + row, true, keys + row * width);
    }
    free(keys);
    return DONE;
}

/* Add each value times its weights, by feature and output, to its row's margins. */
EXPORT Status predict_linear(const float *weights, const Matrix *rows, int64_t first, int64_t end,
                             int64_t n_outputs, float *margins) {
    for (int64_t row = first; row < end; row++) {
        int64_t start = rows->starts ? rows->starts[row] : row * rows->n_columns;
        int64_t stop = rows->starts ? rows->starts[row + 1] : start + rows->n_columns;
        for (int64_t at = start; at < stop; at++) {
            if (isnan(rows->values[at])) continue;
            int64_t column = rows->starts ? rows->columns[at] : at - start;
            for (int64_t k = 0; k < n_outputs; k++)
                margins[row * n_outputs + k] += rows->values[at] * weights[column * n_outputs + k];
        }
    }
    return DONE;
}
