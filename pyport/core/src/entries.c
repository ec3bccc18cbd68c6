/* Musser's introsort, step for step as GCC's C++ library takes it. The sort is not stable, and R
 * adds the gradients of equal values in the order that it leaves, which can move a last bit. */
#include "entries.h"

enum { SHORT_RUN = 16 };

static inline void exchange(Entry *a, Entry *b) {
    Entry held = *a;
    *a = *b;
    *b = held;
}

/* Sinks the hole at `top` to a leaf along the larger children, then lets `entry` rise from it. */
static void settle(Entry *heap, int64_t n, int64_t top, Entry entry) {
    int64_t hole = top;
    for (int64_t child; (child = 2 * hole + 1) < n; hole = child) {
        child += child + 1 < n && heap[child + 1].value >= heap[child].value;
        heap[hole] = heap[child];
    }
    for (; hole > top && heap[(hole - 1) / 2].value < entry.value; hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = entry;
}

static void sort_by_heap(Entry *entries, int64_t n) {
    for (int64_t top = n / 2 - 1; top >= 0; top--) settle(entries, n, top, entries[top]);
    while (--n > 0) {
        Entry last = entries[n];
        entries[n] = entries[0];
        settle(entries, n, 0, last);
    }
}

static void sort_by_insertion(Entry *entries, int64_t n) {
    for (int64_t i = 1; i < n; i++) {
        Entry entry = entries[i];
        int64_t at = i;
        for (; at > 0 && entry.value < entries[at - 1].value; at--) entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static Entry *median(Entry *a, Entry *b, Entry *c) {
    if (a->value < b->value) return b->value < c->value ? b : a->value < c->value ? c : a;
    return a->value < c->value ? a : b->value < c->value ? c : b;
}

/* Hoare's partition. Returns the size of the lower part. */
static int64_t partition(Entry *entries, int64_t n) {
    exchange(entries, median(entries + 1, entries + n / 2, entries + n - 1));
    float pivot = entries->value;
    for (Entry *low = entries + 1, *high = entries + n - 1;; exchange(low++, high--)) {
        while (low->value < pivot) low++;
        while (pivot < high->value) high--;
        if (low >= high) return low - entries;
    }
}

static void sort_within(Entry *entries, int64_t n, int depth_left) {
    for (; n > SHORT_RUN && depth_left > 0; depth_left--) {
        int64_t lower = partition(entries, n);
        sort_within(entries + lower, n - lower, depth_left - 1);
        n = lower;
    }
    (n > SHORT_RUN ? sort_by_heap : sort_by_insertion)(entries, n);
}

EXPORT void sort_entries(Entry *entries, int64_t n) {
    if (n > 1) sort_within(entries, n, 2 * (63 - __builtin_clzll(n)));
}
