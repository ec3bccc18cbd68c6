/* From margins to probabilities, for prediction and for the gradients. */
#ifndef PYPORT_LINKS_H
#define PYPORT_LINKS_H

#include "libm.h"

/* Later releases cap the exponent at `limit`, so that the probability is never quite 0. */
static inline float sigmoid(float margin, float limit) {
    return 1 / (exp_f(limit < -margin ? limit : -margin) + 1);
}

/* One row's probabilities. Its largest margin, or `floor` if that is larger, is taken off first. */
static inline void softmax(int64_t n_classes, const float *margins, float floor, float *out) {
    float largest = floor;
    for (int64_t k = 0; k < n_classes; k++)
        if (margins[k] > largest) largest = margins[k];
    double total = 0;
    for (int64_t k = 0; k < n_classes; k++) total += out[k] = exp_f(margins[k] - largest);
    for (int64_t k = 0; k < n_classes; k++) out[k] /= (float)total;
}

#endif
