/* The search for a node's split, in R's order and arithmetic. */
#include "exact.h"

/* Sorts a node's entries by ticking their places in a bitmap, which has a bit for each of its own
 * words too, so that a small node does not pay for a long column. It is left clear. */
static List gather(Exact *x, const Column *column, Indices rows) {
    int64_t n_words = column->size / 64 + 1;
    uint64_t *ticks = x->ticks, *busy = ticks + n_words;
    find_places(column, rows, x->places);
    for (int32_t i = 0; i < rows.size; i++) {
        uint32_t bit = x->places[i] + 1; /* bit 0 takes the absent */
        ticks[bit / 64] |= (uint64_t)1 << bit % 64;
        busy[bit / 4096] |= (uint64_t)1 << bit / 64 % 64;
    }
    ticks[0] &= ~(uint64_t)1;
    List list = {x->spare[0].items, 0};
    for (int64_t group = 0; group * 64 < n_words; busy[group++] = 0) {
        for (uint64_t words = busy[group]; words; words &= words - 1) {
            int64_t word = group * 64 + __builtin_ctzll(words);
            for (uint64_t bits = ticks[word]; bits; bits &= bits - 1) {
                Entry entry = column->sorted[word * 64 + __builtin_ctzll(bits) - 1];
                list.items[list.size++] = (Item){.row = entry.row, .value = entry.value};
            }
            ticks[word] = 0;
        }
    }
    /* In a pass of their own, many of these reads overlap. */
    for (Item *item = list.items; item < list.items + list.size; item++)
        item->gradient = x->gradients[item->row];
    return list;
}

static List list_of(Exact *x, const Branch *branch, int32_t j) {
    const Column *column = &x->table.columns[j];
    return column->list == ABSENT ? gather(x, column, branch->rows) : branch->lists[column->list];
}

/* The threshold beyond the last value, which parts the present rows from the missing. */
static float beyond(float last, bool downward) {
    float gap = fabsf(last) + 1e-6f;
    return downward ? last - gap : last + gap;
}

static inline float gain_of(const Growth *p, const Branch *branch, int32_t column, Sums seen,
                            bool downward) {
    Sums rest = subtract_sums(branch->total, seen);
    if (!(seen.h >= p->min_child_weight && rest.h >= p->min_child_weight)) return -INFINITY;
    return split_gain(p, branch->limits, column, downward ? rest : seen, downward ? seen : rest,
                      branch->score);
}

/* Tries each cut in one direction. The missing rows stay with the values not yet seen. */
static inline void scan(const Exact *x, const Branch *branch, int32_t column, List list,
                        bool downward, ExactSplit *found) {
    const Growth p = *x->growth;
    ExactSplit best = *found;
    Sums seen = {0, 0};
    float last = NAN;
    for (int32_t i = 0; i < list.size; i++) {
        Item item = list.items[downward ? list.size - 1 - i : i];
        if (item.value != last && seen.h != 0) {
            float gain = gain_of(&p, branch, column, seen, downward);
            if (is_better(gain, column, best.gain, best.column)) {
                float middle = (item.value + last) * 0.5f;
                if (middle == item.value && !p.plain_midpoint) middle = last;
                best = (ExactSplit){gain, middle, column, downward};
            }
        }
        seen = add_gradient(seen, item.gradient);
        last = item.value;
    }
    float gain = gain_of(&p, branch, column, seen, downward);
    if (is_better(gain, column, best.gain, best.column))
        best = (ExactSplit){gain, beyond(last, downward), column, downward};
    *found = best;
}

static void confirm(Exact *x, const Branch *branch, int32_t column, ExactSplit *best) {
    List list = list_of(x, branch, column);
    if (x->table.columns[column].scans_upward) scan(x, branch, column, list, false, best);
    scan(x, branch, column, list, true, best);
}

/* With min_child_weight 0, rounding can favour a column that none of the node's rows has. R then
 * takes its threshold from the last value that it saw in an earlier column. */
static float stale_threshold(Exact *x, const Branch *branch, Indices columns, ExactSplit split) {
    for (int64_t i = find_index(columns.items, columns.size, split.column); i-- > 0;) {
        List list = list_of(x, branch, columns.items[i]);
        if (list.size) return beyond(list.items[0].value, split.default_left);
    }
    return beyond(0, split.default_left);
}

ExactSplit find_exact_split(Exact *x, const Branch *branch, Indices columns) {
    ExactSplit best = {0, 0, 0, false};
    Slack slack;
    if (x->confirms_all || !bound_columns(x, branch, columns, &slack)) {
        for (int32_t i = 0; i < columns.size; i++) confirm(x, branch, columns.items[i], &best);
    } else if (columns.size) {
        /* The highest bound goes first, since it usually rules out all the others. */
        const double *bounds = x->bounds;
        int32_t top = columns.items[0];
        double highest = bounds[top], needed = bound_needed(branch, slack, 0);
        for (int32_t i = 1; i < columns.size; i++)
            if (bounds[columns.items[i]] > highest) highest = bounds[top = columns.items[i]];
        for (int32_t i = -1; i < columns.size; i++) {
            int32_t column = i < 0 ? top : columns.items[i];
            if (bounds[column] < needed || (i >= 0 && column == top)) continue;
            confirm(x, branch, column, &best);
            needed = bound_needed(branch, slack, best.gain);
        }
    }
    if (isnan(best.threshold)) best.threshold = stale_threshold(x, branch, columns, best);
    return best;
}
