/* The tree that a grower fills, and the margins that it then moves. */
#include "growth.h"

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

/* The leaf of each row of a matrix that the tree was not grown on. */
EXPORT void find_leaves(const Node *nodes, const Matrix *matrix, int32_t *leaves) {
    for (int64_t row = 0; row < matrix->n_rows; row++) {
        int64_t start = matrix->starts[row], size = matrix->starts[row + 1] - start;
        const Node *node = nodes;
        while (node->left != NO_NODE) {
            int64_t at = size == matrix->n_columns
                             ? node->column
                             : find_index(matrix->columns + start, size, node->column);
            float value = at < 0 ? __builtin_nanf("") : matrix->values[start + at];
            bool left = value != value ? node->default_left : value < node->value;
            node = nodes + node->left + !left;
        }
        leaves[row] = (int32_t)(node - nodes);
    }
}

/* Adds each row's leaf to its margin. The margins of one output are `stride` apart. */
EXPORT void add_leaves(const Node *nodes, const int32_t *leaves, int64_t n_rows, float *margins,
                       int64_t stride) {
    for (int64_t row = 0; row < n_rows; row++) margins[row * stride] += nodes[leaves[row]].value;
}
