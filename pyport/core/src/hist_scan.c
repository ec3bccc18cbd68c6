/* The best split among a histogram's bins, in xgboost's order and arithmetic. */
#include "histogram.h"

typedef struct {
    const Growth *growth;
    const Search *search;
    Split best;
} Scan;

/* What the two sides' scores must reach to beat the best split, less far more than rounding in
 * single precision can add. */
static double to_beat(const Scan *scan) {
    double gain = scan->best.gain, score = scan->search->score;
    return gain + score - (gain + fabs(score)) * 0x1p-18;
}

/* No side scores more than G^2 / (H + lambda): alpha, max_delta_step and constraints only take
 * away. Multiplied out, this dismisses nearly every split with no division. */
static inline bool falls_short(Sums a, Sums b, double lambda, double target) {
    double x = a.h + lambda, y = b.h + lambda;
    return a.g * a.g * y + b.g * b.g * x < target * x * y;
}

/* Keeps a split if it is the best so far, and returns the new target. */
static double consider(Scan *scan, Cell cell, bool default_left, Sums left, Sums right) {
    const Growth *p = scan->growth;
    const Search *s = scan->search;
    if (left.h >= p->min_child_weight && right.h >= p->min_child_weight) {
        float gain = split_gain(p, s->limits, cell.column, left, right, s->score);
        int32_t first_right = default_left ? cell.bin : cell.bin + 1;
        if (gain > scan->best.gain && !isinf(gain))
            scan->best = (Split){gain, cell.column, first_right, default_left, left, right};
    }
    return to_beat(scan);
}

/* Each column upward, with missing values on the right. Then downward with them on the left, if
 * the bins do not add up to the node's total, be it only through rounding. */
Split best_split(const Growth *growth, const Search *search, Histogram histogram) {
    Scan scan = {growth, search, {.gain = LEAST_GAIN}};
    Sums total = search->total;
    double lambda = growth->lambda, target = to_beat(&scan);
    for (const Cell *cell = histogram.cells; cell->column != NO_COLUMN;) {
        const Cell *first = cell;
        int32_t column = cell->column;
        if (search->allowed && !search->allowed[column]) {
            while (cell->column == column) cell++;
            continue;
        }
        Sums left = {0, 0}, right;
        for (; cell->column == column; cell++) {
            left = add_sums(left, cell->sums);
            right = subtract_sums(total, left);
            if (__builtin_expect(!falls_short(left, right, lambda, target), false))
                target = consider(&scan, *cell, false, left, right);
        }
        if (left.g == total.g && left.h == total.h) continue;
        right = (Sums){0, 0};
        for (const Cell *back = cell; back > first;) {
            right = add_sums(right, (--back)->sums);
            left = subtract_sums(total, right);
            if (__builtin_expect(!falls_short(left, right, lambda, target), false))
                target = consider(&scan, *back, true, left, right);
        }
    }
    return scan.best;
}
