/* A split's arithmetic. Every cast here is a rounding that R's xgboost makes. */
#ifndef PYPORT_SPLIT_H
#define PYPORT_SPLIT_H

#include <float.h>
#include <math.h>

#include "growth.h"

/* A node splits only for a gain above this. */
#define LEAST_GAIN 1e-6f

/* The weights that monotone constraints leave open to a node. */
typedef struct { float lower, upper; } Limits;
#define NO_LIMITS ((Limits){-FLT_MAX, FLT_MAX})

static inline double shrink(double g, float alpha) {
    return g > alpha ? g - alpha : g < -alpha ? g + alpha : 0;
}

/* A leaf's output before `eta`. */
static inline float node_weight(const Growth *p, Limits limits, Sums s) {
    bool light = s.h < p->min_child_weight || s.h <= 0;
    float weight = light && p->scoring != SCORE_FROM_WEIGHT
                       ? 0
                       : (float)(-shrink(s.g, p->alpha) / (s.h + p->lambda));
    if (p->max_delta_step != 0 && fabsf(weight) > p->max_delta_step)
        weight = copysignf(p->max_delta_step, weight);
    if (!p->monotone) return weight;
    return weight < limits.lower ? limits.lower : weight > limits.upper ? limits.upper : weight;
}

static inline float score_of_weight(const Growth *p, Sums s, float w) {
    if (p->scoring == SCORE_FROM_WEIGHT)
        return (float)-(w * (2.0 * s.g + s.h * w + p->lambda * w) + 2.0 * p->alpha * fabsf(w));
    return s.h <= 0 ? 0 : -(2 * (float)s.g * w + ((float)s.h + p->lambda) * (w * w));
}

/* The score of one side of a split: twice what its weight takes off the loss. */
static inline float side_score(const Growth *p, Limits limits, Sums s) {
    if (p->max_delta_step != 0 || p->monotone)
        return score_of_weight(p, s, node_weight(p, limits, s));
    if (s.h <= 0 && p->scoring != SCORE_FROM_WEIGHT) return 0;
    double g = p->alpha == 0 ? s.g : shrink(s.g, p->alpha), h = s.h + p->lambda;
    return p->scoring == SCORE_IN_SINGLE ? (float)(g * g) / (float)h : (float)(g * g / h);
}

/* The score of a node that is left whole. */
static inline float node_score(const Growth *p, Limits limits, Sums s) {
    return p->scoring == SCORE_FROM_WEIGHT ? score_of_weight(p, s, node_weight(p, limits, s))
                                           : side_score(p, limits, s);
}

/* What a split gains over `whole`, its node's score. Against a constraint it is -infinity. */
static inline float split_gain(const Growth *p, Limits limits, int32_t column, Sums left,
                               Sums right, float whole) {
    if (p->monotone && p->monotone[column]) {
        float a = node_weight(p, limits, left), b = node_weight(p, limits, right);
        if (!(p->monotone[column] > 0 ? a <= b : a >= b)) return -INFINITY;
    }
    return (side_score(p, limits, left) + side_score(p, limits, right)) - whole;
}

/* Whether a split replaces the best so far. The lowest column wins a tie, then the first found. */
static inline bool is_better(float gain, int32_t column, float best_gain, int32_t best_column) {
    return (gain > best_gain || (gain == best_gain && column < best_column)) && !isinf(gain);
}

/* A constrained column parts its node's limits midway between the children's weights. */
static inline void part_limits(const Growth *p, Limits limits, int32_t column, float left_weight,
                               float right_weight, Limits *left, Limits *right) {
    float middle = (left_weight + right_weight) / 2;
    int direction = p->monotone ? p->monotone[column] : 0;
    *left = *right = limits;
    if (direction > 0) left->upper = right->lower = middle;
    if (direction < 0) left->lower = right->upper = middle;
}

#endif
