/* Musser's introsort, with the pivots and limits of GCC's C++ library. The sketch adds the weights
 * of equal values in single precision, so their order moves its ranks, and at times an edge. */
#include "sketch.h"

enum { SHORT_RANGE = 16 };

static void swap(Weighted *a, Weighted *b) {
    Weighted item = *a;
    *a = *b;
    *b = item;
}

/* Fills a hole in a heap: it sinks to the bottom, and `item` then rises from there. */
static void fill_hole(Weighted *heap, int64_t n, int64_t top, Weighted item) {
    int64_t hole = top;
    for (int64_t child; (child = 2 * hole + 1) < n; hole = child) {
        child += child + 1 < n && heap[child + 1].value >= heap[child].value;
        heap[hole] = heap[child];
    }
    for (; hole > top && heap[(hole - 1) / 2].value < item.value; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = item;
}

static void heap_sort(Weighted *items, int64_t n) {
    for (int64_t top = n / 2 - 1; top >= 0; top--) fill_hole(items, n, top, items[top]);
    while (--n > 0) {
        Weighted last = items[n];
        items[n] = items[0];
        fill_hole(items, n, 0, last);
    }
}

static Weighted *median(Weighted *a, Weighted *b, Weighted *c) {
    if (a->value < b->value) return b->value < c->value ? b : a->value < c->value ? c : a;
    return a->value < c->value ? a : b->value < c->value ? c : b;
}

/* Hoare's partition about the first item. Returns where the upper part starts. */
static int64_t partition(Weighted *items, int64_t n) {
    for (int64_t low = 0, high = n;;) {
        do low++; while (items[low].value < items[0].value);
        do high--; while (items[0].value < items[high].value);
        if (low >= high) return low;
        swap(items + low, items + high);
    }
}

static void insertion_sort(Weighted *items, int64_t n) {
    for (int64_t i = 1; i < n; i++) {
        Weighted item = items[i];
        int64_t hole = i;
        for (; hole > 0 && item.value < items[hole - 1].value; hole--) items[hole] = items[hole - 1];
        items[hole] = item;
    }
}

static void sort_range(Weighted *items, int64_t n, int depth_left) {
    if (n <= SHORT_RANGE) {
        insertion_sort(items, n);
    } else if (depth_left == 0) {
        heap_sort(items, n);
    } else {
        swap(items, median(items + 1, items + n / 2, items + n - 1));
        int64_t middle = partition(items, n);
        sort_range(items, middle, depth_left - 1);
        sort_range(items + middle, n - middle, depth_left - 1);
    }
}

void sort_as_gcc(Weighted *items, int64_t n) {
    if (n > 1) sort_range(items, n, 2 * (63 - __builtin_clzll((uint64_t)n)));
}
