/* The linear booster's coordinate descent, for one output. After each step the gradients move to
 * where the quadratic model puts them. A row with a negative hessian is left out. */
#include "libm.h"

typedef struct {
    Matrix columns; /* the transpose: its rows are the features, and it stores no NaN */
    float eta, alpha, lambda;
} Descent;

/* The step in one weight that minimises the penalised loss. It stops at 0 where alpha holds it. */
static double best_step(const Descent *descent, int64_t feature, double weight,
                        const float *gradients, const float *hessians) {
    const Matrix *m = &descent->columns;
    double slope = 0, curve = 0;
    for (int64_t at = m->starts[feature]; at < m->starts[feature + 1]; at++) {
        int32_t row = m->columns[at];
        if (hessians[row] < 0) continue;
        slope += gradients[row] * m->values[at];
        curve += hessians[row] * m->values[at] * m->values[at];
    }
    if (curve < 1e-5f) return 0;
    slope += descent->lambda * weight;
    curve += descent->lambda;
    bool positive = weight - slope / curve >= 0;
    double step = -(positive ? slope + descent->alpha : slope - descent->alpha) / curve;
    return (positive ? step < -weight : -weight < step) ? -weight : step;
}

/* Returns the step in the bias. */
EXPORT float step_bias(const Descent *descent, float *gradients, const float *hessians) {
    int64_t n_rows = descent->columns.n_columns;
    double slope = 0, curve = 0;
    for (int64_t i = 0; i < n_rows; i++)
        if (hessians[i] >= 0) slope += gradients[i], curve += hessians[i];
    float step = (float)(descent->eta * (-slope / curve));
    for (int64_t i = 0; i < n_rows && step != 0; i++)
        if (!(hessians[i] < 0)) gradients[i] += hessians[i] * step;
    return step;
}

/* Moves the weights of these features, one after another. */
EXPORT void step_weights(const Descent *descent, int64_t n, const int32_t *features, float *weights,
                         float *gradients, const float *hessians) {
    const Matrix *m = &descent->columns;
    for (int64_t turn = 0; turn < n; turn++) {
        int64_t j = features[turn];
        float step = (float)(descent->eta * best_step(descent, j, weights[j], gradients, hessians));
        weights[j] += step;
        for (int64_t at = m->starts[j]; at < m->starts[j + 1] && step != 0; at++) {
            int32_t row = m->columns[at];
            if (!(hessians[row] < 0)) gradients[row] += hessians[row] * m->values[at] * step;
        }
    }
}

/* How far each weight would move if it went next, before the learning rate. */
EXPORT void step_sizes(const Descent *descent, const float *weights, const float *gradients,
                       const float *hessians, float *out) {
    for (int64_t j = 0; j < descent->columns.n_rows; j++)
        out[j] = fabsf((float)best_step(descent, j, weights[j], gradients, hessians));
}
