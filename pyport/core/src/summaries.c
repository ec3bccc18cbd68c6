/* R's sums, means and variances, which it adds up in order and in extended precision. */
#include "extended.h"

static Extended difference(double x, Extended from) {
    if (from.special) return extended_of(x - nearest_double(from));
    from.negative = !from.negative;
    return extended_sum(extended_of(x), from);
}

static Extended divided(Extended x, int64_t n) { return extended_quotient(x, extended_of((double)n)); }

static Extended sum(int64_t n, const double *x) {
    Extended total = {0};
    for (int64_t i = 0; i < n; i++) total = extended_sum(total, extended_of(x[i]));
    return total;
}

static Extended first_mean(int64_t n, const double *x) { return divided(sum(n, x), n); }

/* R corrects a first mean by the mean of the deviations from it. */
static Extended mean(int64_t n, const double *x) {
    Extended first = first_mean(n, x), deviation = {0};
    if (first.special) return first;
    for (int64_t i = 0; i < n; i++) deviation = extended_sum(deviation, difference(x[i], first));
    return extended_sum(first, divided(deviation, n));
}

static Extended variance(int64_t n, const double *x) {
    Extended centre = extended_of(nearest_double(mean(n, x))), squares = {0};
    for (int64_t i = 0; i < n; i++) {
        Extended deviation = difference(x[i], centre);
        squares = extended_sum(squares, extended_product(deviation, deviation));
    }
    return divided(squares, n > 0 ? n - 1 : 0);
}

/* Defines `row_NAMEs`, the summary of each row of n values. */
#define BY_ROW(name) \
    EXPORT void row_##name##s(int64_t n_rows, int64_t n, const double *x, double *out) { \
        for (int64_t row = 0; row < n_rows; row++) out[row] = nearest_double(name(n, x + row * n)); \
    }

BY_ROW(sum)
BY_ROW(first_mean)
BY_ROW(mean)
BY_ROW(variance)
