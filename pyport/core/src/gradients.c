/* The objectives that treat each row alone, in xgboost's order of single-precision operations. */
#include <float.h>

#include "links.h"
#include "targets.h"

typedef struct {
    float gradient, hessian;
} Slopes;

static const float LEAST_HESSIAN = 1e-16f;

/* Defines `gradients_NAME`, which writes all the gradients and then all the hessians. The body
 * that follows gives one row's, from its margin x, label y, weight w and the constant c. */
#define OBJECTIVE(name) \
    static inline Slopes name(float x, float y, float w, float c); \
    EXPORT void gradients_##name(const Targets *targets, const float *margins, float *out) { \
        const Targets t = *targets; \
        for (int64_t i = 0; i < t.n_rows; i++) { \
            Slopes row = name(margins[i], t.labels[i], t.weights[i], t.constant); \
            out[i] = row.gradient; \
            out[t.n_rows + i] = row.hessian; \
        } \
    } \
    static inline Slopes name(float x, float y, float w, __attribute__((unused)) float c)

OBJECTIVE(squared_error) { return (Slopes){(x - y) * w, w}; }

OBJECTIVE(squared_log_error) {
    x = larger((float)(-1 + 1e-6), x);
    float error = log1p_f(x) - log1p_f(y);
    double shifted = x + 1;
    float hessian = (float)((1 - error) / (shifted * shifted));
    return (Slopes){error / (x + 1) * w, larger(1e-6f, hessian) * w};
}

OBJECTIVE(absolute_error) { return (Slopes){(float)((x > y) - (x < y)) * w, w}; }

/* c is the slope. */
OBJECTIVE(pseudo_huber) {
    float error = x - y, root = sqrtf(1 + error * error / (c * c));
    return (Slopes){error / root * w, c * c / ((c * c + error * error) * root) * w};
}

/* From before it had a slope. */
OBJECTIVE(early_pseudo_huber) {
    float error = x - y;
    double scale = 1 + (double)error * error;
    return (Slopes){error / (float)sqrt(scale) * w, 1 / ((float)scale * sqrtf((float)scale)) * w};
}

/* c is the sigmoid's limit. */
OBJECTIVE(logistic) {
    float p = sigmoid(x, c);
    return (Slopes){(p - y) * w, larger(LEAST_HESSIAN, p * (1 - p)) * w};
}

OBJECTIVE(hinge) {
    float side = 2 * y - 1;
    return x * side < 1 ? (Slopes){-side * w, w} : (Slopes){0, FLT_MIN};
}

/* c is max_delta_step. */
OBJECTIVE(poisson) { return (Slopes){(exp_f(x) - y) * w, exp_f(x + c) * w}; }

OBJECTIVE(gamma_regression) {
    float ratio = y / exp_f(x);
    return (Slopes){(1 - ratio) * w, ratio * w};
}

/* c is the variance's power. */
OBJECTIVE(tweedie) {
    float falling = exp_f((1 - c) * x), rising = exp_f((2 - c) * x);
    return (Slopes){(rising - y * falling) * w, ((2 - c) * rising - y * (1 - c) * falling) * w};
}

EXPORT void gradients_softmax(const Targets *t, const float *margins, float *out) {
    for (int64_t i = 0; i < t->n_rows; i++) {
        float *gradients = out + i * t->n_classes, *hessians = gradients + t->n_rows * t->n_classes;
        /* xgboost's search for the largest margin starts at the smallest positive number. */
        softmax(t->n_classes, margins + i * t->n_classes, FLT_MIN, gradients);
        for (int64_t k = 0; k < t->n_classes; k++) {
            float p = gradients[k], w = t->weights[i];
            gradients[k] = (t->labels[i] == (float)k ? p - 1 : p) * w;
            hessians[k] = larger(LEAST_HESSIAN, 2 * p * (1 - p) * w);
        }
    }
}
