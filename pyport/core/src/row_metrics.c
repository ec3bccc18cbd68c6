/* The metrics that add up a single-precision loss for each row, in xgboost's order. */
#include "libm.h"
#include "targets.h"

static const float TINY = 1e-16f, SMALL = 1e-6f;

typedef float Loss(const Targets *t, int64_t row, const float *predictions);

static inline double total(const Targets *t, const float *predictions, Loss *loss) {
    if (t->sums_in_single) {
        float sum = 0;
        for (int64_t i = 0; i < t->n_rows; i++) sum += loss(t, i, predictions) * t->weights[i];
        return sum;
    }
    double sum = 0;
    for (int64_t start = 0; start < t->n_rows; start += t->block) {
        int64_t end = t->n_rows - start < t->block ? t->n_rows : start + t->block;
        double part = 0;
        for (int64_t i = start; i < end; i++) part += loss(t, i, predictions) * t->weights[i];
        sum += part;
    }
    return sum;
}

/* Defines `total_NAME`, the weighted sum of a loss. */
#define TOTAL(name) \
    EXPORT double total_##name(const Targets *t, const float *predictions) { \
        return total(t, predictions, name); \
    }

/* The same, for a body that needs only the prediction p, the label y and the constant c. */
#define METRIC(name) \
    static inline float name##_at(float p, float y, float c); \
    static inline float name(const Targets *t, int64_t row, const float *predictions) { \
        return name##_at(predictions[row], t->labels[row], t->constant); \
    } \
    TOTAL(name) \
    static inline float name##_at(float p, float y, __attribute__((unused)) float c)

static inline float square(float x) { return x * x; }

METRIC(squared_error) { return square(y - p); }
METRIC(squared_log_error) { return square(log1p_f(y) - log1p_f(p)); }
METRIC(absolute_error) { return fabsf(y - p); }
METRIC(relative_error) { return fabsf((y - p) / y); }
METRIC(pseudo_huber) { return square(c) * (sqrtf(1 + square((y - p) / c)) - 1); }
METRIC(mistake) { return p > c ? 1 - y : y; }

static inline float surprise(float share, float chance) {
    return share == 0 ? 0 : -share * log_f(larger(chance, TINY));
}

METRIC(log_loss) { return surprise(y, p) + surprise(1 - y, 1 - p); }

/* These two differ only for raw margins, which are no probabilities. */
METRIC(early_log_loss) { return log_loss_at(p < 0 ? 0 : p > 1 ? 1 : p, y, c); }

METRIC(gamma_likelihood) {
    float rate = 1 / larger(p, SMALL);
    return y * rate - log_f(rate);
}

METRIC(early_gamma_likelihood) { return y * (1 / p) - log_f(1 / p) + (log_f(y) - log_f(y)); }

/* One release had 1 in place of the logarithm. */
METRIC(faulty_gamma_likelihood) { return y * (1 / larger(p, SMALL)) + 1; }

METRIC(gamma_deviance) { return log_f((p + SMALL) / (y + SMALL)) + (y + SMALL) / (p + SMALL) - 1; }

METRIC(early_gamma_deviance) {
    float ratio = y / (p + 1e-9f);
    return ratio - log_f(ratio) - 1;
}

METRIC(tweedie_likelihood) {
    float log_p = log_f(p);
    return exp_f((2 - c) * log_p) / (2 - c) - y * exp_f((1 - c) * log_p) / (1 - c);
}

/* The R package takes the log factorial from R, in double precision. */
static inline float poisson_likelihood(const Targets *t, int64_t row, const float *predictions) {
    float p = larger(predictions[row], TINY);
    return (float)(t->log_factorials[row] + p - log_f(p) * t->labels[row]);
}
TOTAL(poisson_likelihood)

static inline float wrong_class(const Targets *t, int64_t row, const float *predictions) {
    const float *p = predictions + row * t->n_classes;
    int64_t likeliest = 0;
    for (int64_t k = 1; k < t->n_classes; k++)
        if (p[k] > p[likeliest]) likeliest = k;
    return likeliest != (int64_t)t->labels[row];
}
TOTAL(wrong_class)

static inline float class_log_loss(const Targets *t, int64_t row, const float *predictions) {
    return -log_f(larger(TINY, predictions[row * t->n_classes + (int64_t)t->labels[row]]));
}
TOTAL(class_log_loss)

static inline float weight(const Targets *t, int64_t row, const float *predictions) {
    (void)t, (void)row, (void)predictions;
    return 1;
}
TOTAL(weight)
