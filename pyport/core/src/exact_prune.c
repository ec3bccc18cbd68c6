/* A grown tree as R leaves it: numbered level by level, and then pruned by gamma. */
#include <stdlib.h>

#include "exact.h"

/* `drafted[i]` becomes node i's number in the draft. */
static Status renumber(const Tree *draft, Tree *tree, int32_t *drafted) {
    if (start_tree(tree)) return OUT_OF_MEMORY;
    drafted[0] = 0;
    for (int32_t i = 0; i < tree->size; i++) {
        Node node = draft->nodes[drafted[i]];
        node.parent = tree->nodes[i].parent;
        tree->nodes[i] = node;
        if (node.left == NO_NODE) continue;
        if (add_children(tree, i)) return OUT_OF_MEMORY;
        drafted[tree->size - 2] = node.left;
        drafted[tree->size - 1] = node.left + 1;
    }
    return DONE;
}

/* From the leaves up, so a weak split stays above a strong one. Pruned nodes keep their numbers. */
static void prune(const Growth *p, Tree *tree) {
    for (int32_t i = tree->size - 1; i >= 0; i--) {
        Node *node = &tree->nodes[i];
        if (node->left == NO_NODE || !(node->gain < p->gamma)) continue;
        Node *children = &tree->nodes[node->left];
        if (children[0].left != NO_NODE || children[1].left != NO_NODE) continue;
        children[0].pruned = children[1].pruned = true;
        node->left = NO_NODE;
        node->value = node->weight * p->eta;
    }
}

Status finish_exact_tree(Exact *x, Tree *tree) {
    int32_t *drafted = malloc(2 * sizeof *drafted * x->draft.size);
    if (!drafted || renumber(&x->draft, tree, drafted)) {
        free(drafted);
        return OUT_OF_MEMORY;
    }
    prune(x->growth, tree);
    int32_t *leaf_of = drafted + tree->size;
    for (int32_t i = 0; i < tree->size; i++) {
        const Node *node = &tree->nodes[i];
        leaf_of[drafted[i]] = node->pruned ? leaf_of[drafted[node->parent]] : i;
    }
    for (int32_t row = 0; row < x->table.n_rows; row++) x->leaves[row] = leaf_of[x->leaves[row]];
    free(drafted);
    return DONE;
}
