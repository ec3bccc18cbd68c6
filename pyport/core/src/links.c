#include "links.h"

EXPORT void each_sigmoid(int64_t n, const float *margins, float limit, float *out) {
    for (int64_t i = 0; i < n; i++) out[i] = sigmoid(margins[i], limit);
}

EXPORT void each_softmax(int64_t n, int64_t n_classes, const float *margins, float *out) {
    for (int64_t i = 0; i < n * n_classes; i += n_classes)
        softmax(n_classes, margins + i, -INFINITY, out + i);
}
