/* What an objective or a metric compares its predictions with. */
#ifndef PYPORT_TARGETS_H
#define PYPORT_TARGETS_H

#include "core.h"

typedef struct {
    int64_t n_rows, n_classes;
    const float *labels, *weights;
    const double *log_factorials; /* of the labels, for Poisson's likelihood */
    float constant;               /* the one number that the formula takes, if any */
    int32_t sums_in_single;       /* a metric's rows are added in single precision */
    int64_t block;                /* or else this many at a time, in double */
} Targets;

/* `std::max`, which keeps `a` if either is NaN. */
static inline float larger(float a, float b) { return a < b ? b : a; }

#endif
