/* LambdaRank as releases before 2.0 have it: each row is paired at random with one of its group
 * that has another label, and the pair is weighted by what swapping them would do to a metric. */
#include <stdlib.h>

#include "growth.h"
#include "links.h"
#include "targets.h"

enum { PAIRWISE, NDCG, MAP };

typedef struct {
    int64_t n_groups;
    const int64_t *starts; /* n_groups + 1 row numbers */
    const float *weights;  /* of the groups, with a mean of 1 */
    int32_t metric, library;
    float sigmoid_limit;
} Ranking;

/* Down to a rank: the relevant rows, and their precisions' sum as it is and with a hit more or
 * less above them. */
typedef struct {
    float hits, as_is, one_more, one_less;
} Precisions;

/* One group's rows, by falling margin. */
typedef struct {
    int64_t n;
    const float *margins, *labels;
    const int64_t *by_label; /* its ranks, by falling label */
    float *gradients, *hessians;
    float ideal_gain;
    Precisions *precisions;
} Group;

/* `std::uniform_int_distribution` below `n`, on `std::minstd_rand`. */
static int64_t draw_below(uint64_t *state, int32_t library, uint32_t n) {
    const uint32_t MODULUS = 2147483647;
    if (library == SHUFFLE_LLVM && n == 1) return 0;
    for (;;) {
        *state = *state * 48271 % MODULUS;
        uint32_t word = (uint32_t)*state - 1;
        if (library == SHUFFLE_LLVM) {
            uint32_t mask = UINT32_MAX >> __builtin_clz(n - 1);
            if (word < ((MODULUS - 1) & ~mask) && (word & mask) < n) return word & mask;
        } else if (word / ((MODULUS - 2) / n) < n) {
            return word / ((MODULUS - 2) / n);
        }
    }
}

static float gain_of(float label) { return (float)((1u << (int)label) - 1); }

static float ideal_gain(const Group *group) {
    double sum = 0;
    for (int64_t i = 0; i < group->n; i++)
        sum += gain_of(group->labels[group->by_label[i]]) / log2_f((float)(i + 2));
    return (float)sum;
}

static float ndcg_change(const Group *group, int64_t better, int64_t worse) {
    if (group->ideal_gain == 0) return 0;
    float high = gain_of(group->labels[better]), low = gain_of(group->labels[worse]);
    float here = 1 / log2_f((float)better + 2), there = 1 / log2_f((float)worse + 2);
    return fabsf((high * here + low * there - (low * here + high * there)) * (1 / group->ideal_gain));
}

static void add_up_precisions(const Group *group) {
    Precisions sum = {0};
    for (int64_t i = 0; i < group->n; i++) {
        if (group->labels[i] > 0) {
            float rank = (float)(i + 1), hits = ++sum.hits;
            sum.as_is += hits / rank;
            sum.one_more += (hits + 1) / rank;
            sum.one_less += (hits - 1) / rank;
        }
        group->precisions[i] = sum;
    }
}

static float map_change(const Group *group, int64_t better, int64_t worse) {
    if ((group->labels[better] > 0) == (group->labels[worse] > 0)) return 0;
    int64_t top = better < worse ? better : worse, bottom = better < worse ? worse : better;
    const Precisions *at = group->precisions;
    float before = at[bottom].as_is - (top ? at[top - 1].as_is : 0);
    float after =
        top == better
            ? at[bottom - 1].one_less - at[top].one_less + at[bottom].hits / (float)(bottom + 1)
            : at[bottom - 1].one_more - at[top].one_more + (at[top].hits + 1) / (float)(top + 1);
    return fabsf((after - before) / at[group->n - 1].hits);
}

static void add_pair(const Ranking *ranking, const Group *group, float weight, int64_t better,
                     int64_t worse) {
    if (ranking->metric == NDCG) weight *= ndcg_change(group, better, worse);
    if (ranking->metric == MAP) weight *= map_change(group, better, worse);
    float p = sigmoid(group->margins[better] - group->margins[worse], ranking->sigmoid_limit);
    float gradient = (p - 1) * weight, hessian = 2 * weight * larger(p * (1 - p), 1e-16f);
    group->gradients[better] += gradient;
    group->gradients[worse] -= gradient;
    group->hessians[better] += hessian;
    group->hessians[worse] += hessian;
}

static void add_pairs(const Ranking *ranking, const Group *group, float weight, uint64_t *state) {
    const int64_t *order = group->by_label;
    for (int64_t start = 0, end; start < group->n; start = end) {
        float label = group->labels[order[start]];
        for (end = start + 1; end < group->n && group->labels[order[end]] == label;) end++;
        int64_t n_others = group->n - (end - start);
        for (int64_t i = start; i < end && n_others; i++) {
            int64_t other = draw_below(state, ranking->library, (uint32_t)n_others);
            if (other < start)
                add_pair(ranking, group, weight, order[other], order[i]);
            else
                add_pair(ranking, group, weight, order[i], order[other + end - start]);
        }
    }
}

/* All arrays have each group's rows by falling margin. `out` starts as zeros, and gets all the
 * gradients and then all the hessians. */
EXPORT Status gradients_ranking(const Ranking *ranking, int64_t iteration, const float *margins,
                                const float *labels, const int64_t *by_label, float *out) {
    int64_t n_rows = ranking->starts[ranking->n_groups];
    Precisions *precisions = malloc((size_t)n_rows * sizeof *precisions);
    if (!precisions) return OUT_OF_MEMORY;
    uint64_t state = (uint64_t)(iteration + 1) * 1111;
    for (int64_t k = 0; k < ranking->n_groups; k++) {
        int64_t at = ranking->starts[k];
        Group group = {.n = ranking->starts[k + 1] - at,
                       .margins = margins + at,
                       .labels = labels + at,
                       .by_label = by_label + at,
                       .gradients = out + at,
                       .hessians = out + n_rows + at,
                       .precisions = precisions};
        if (ranking->metric == NDCG) group.ideal_gain = ideal_gain(&group);
        if (ranking->metric == MAP) add_up_precisions(&group);
        add_pairs(ranking, &group, ranking->weights[k], &state);
    }
    free(precisions);
    return DONE;
}

/* The share of all pairs in which the earlier score is the larger. A tie counts as half. */
EXPORT double falling_share(int64_t n, const float *scores) {
    int64_t halves = 0;
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = i + 1; j < n; j++)
            halves += (scores[i] > scores[j]) + (scores[i] >= scores[j]);
    return (double)halves / (double)(n * (n - 1));
}
