/* The tree that a grower fills, and the margins that it then moves. */
#include "growth.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static Status add_leaf(Tree *tree, int32_t parent) {
    if (tree->size == tree->capacity) {
        if (tree->capacity > INT32_MAX / 2) return OUT_OF_MEMORY;
        int32_t capacity = tree->capacity ? 2 * tree->capacity : 128;
        Node *nodes = realloc(tree->nodes, capacity * sizeof *nodes);
        if (!nodes) return OUT_OF_MEMORY;
        tree->nodes = nodes;
        tree->capacity = capacity;
    }
    Node *leaf = memset(&tree->nodes[tree->size++], 0, sizeof *leaf);
    leaf->parent = parent;
    leaf->left = NO_NODE;
    return DONE;
}

Status start_tree(Tree *tree) {
    tree->size = 0;
    return add_leaf(tree, NO_NODE);
}

Status add_children(Tree *tree, int32_t parent) {
    if (add_leaf(tree, parent) || add_leaf(tree, parent)) return OUT_OF_MEMORY;
    tree->nodes[parent].left = tree->size - 2;
    return DONE;
}

EXPORT void free_tree(Tree *tree) { free(tree->nodes); }

/* A node may use its ancestors' columns, and those of any group that holds them all. */
void allow_columns(const Growth *growth, const Tree *tree, int32_t node, uint8_t *allowed) {
    const Node *nodes = tree->nodes;
    bool unconstrained = !growth->group_starts || node == 0;
    memset(allowed, unconstrained, growth->n_columns);
    if (unconstrained) return;
    for (int32_t up = nodes[node].parent; up != NO_NODE; up = nodes[up].parent)
        allowed[nodes[up].column] = true;
    for (int32_t group = 0; group < growth->n_groups; group++) {
        const int32_t *members = growth->group_columns + growth->group_starts[group];
        int32_t size = growth->group_starts[group + 1] - growth->group_starts[group];
        int32_t up = nodes[node].parent;
        while (up != NO_NODE && find_index(members, size, nodes[up].column) >= 0)
            up = nodes[up].parent;
        for (int32_t i = 0; up == NO_NODE && i < size; i++) allowed[members[i]] = true;
    }
}

static inline float value_at(const Matrix *matrix, int64_t row, int32_t column) {
    if (!matrix->starts) return matrix->values[row * matrix->n_columns + column];
    int64_t start = matrix->starts[row], size = matrix->starts[row + 1] - start;
    int64_t at =
        size == matrix->n_columns ? column : find_index(matrix->columns + start, size, column);
    return at < 0 ? NAN : matrix->values[start + at];
}

/* The leaf of each row of a matrix, which may be dense. Several rows go down together, so that
 * one's wait for memory overlaps the others'. */
EXPORT void find_leaves(const Node *nodes, const Matrix *matrix, int32_t *leaves) {
    enum { TOGETHER = 16 };
    memset(leaves, 0, matrix->n_rows * sizeof *leaves);
    for (int64_t first = 0; first < matrix->n_rows; first += TOGETHER) {
        int64_t end = matrix->n_rows - first < TOGETHER ? matrix->n_rows : first + TOGETHER;
        for (bool moved = true; moved;) {
            moved = false;
            for (int64_t row = first; row < end; row++) {
                const Node *node = &nodes[leaves[row]];
                float value = value_at(matrix, row, node->column);
                bool left = (value < node->value) | ((value != value) & node->default_left);
                bool splits = node->left != NO_NODE;
                leaves[row] += (node->left + !left - leaves[row]) & -(int32_t)splits;
                moved |= splits;
            }
        }
    }
}

/* Adds each row's leaf to its margin. The margins of one output are `stride` apart. */
EXPORT void add_leaves(const Node *nodes, const int32_t *leaves, int64_t n_rows, float *margins,
                       int64_t stride) {
    for (int64_t row = 0; row < n_rows; row++) margins[row * stride] += nodes[leaves[row]].value;
}
