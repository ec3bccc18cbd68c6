/* An upper bound on the score that each column can reach in a node.
 *
 * A side's score is at most G^2 / (H + lambda), whatever clips or constrains its weight. These sums
 * differ from R's by rounding, which `Slack` covers. */
#include "exact.h"

/* Two cases at once: the missing rows on the right, and on the left. */
typedef double Both __attribute__((vector_size(16)));
typedef int64_t BothMask __attribute__((vector_size(16)));

static inline Both both(double value) { return (Both){value, value}; }
static inline Both where(BothMask mask, Both value) { return (Both)(mask & (BothMask)value); }
static inline Both magnitude(Both value) { return where((BothMask){INT64_MAX, INT64_MAX}, value); }
static inline double greater(double a, double b) { return a > b ? a : b; }

static inline Both larger(Both a, Both b) {
    return (Both){greater(a[0], b[0]), greater(a[1], b[1])};
}

/* A node's sums. Denominators are lowered by their slack, and one below `least` is no cut. */
typedef struct { Both g, denominators, lambda, least, alpha; } Whole;

/* The left side of a cut: G, and the denominator H + lambda. */
typedef struct { Both g, denominator; } Side;

static inline Side missing_side(const Whole *whole, Sums missing) {
    return (Side){{0, missing.g}, whole->lambda + (Both){0, missing.h}};
}

static inline Side extend(Side side, Sums more) {
    return (Side){side.g + both(more.g), side.denominator + both(more.h)};
}

static inline Both score_both(const Whole *whole, Both left, Both a, Both right, Both b) {
    if (whole->alpha[0] != 0) {
        left = larger(magnitude(left) - whole->alpha, both(0));
        right = larger(magnitude(right) - whole->alpha, both(0));
    }
    return (left * left * b + right * right * a) / (a * b);
}

static inline Both score_cut(const Whole *whole, Side left) {
    Both a = left.denominator, b = whole->denominators - a;
    Both score = score_both(whole, left.g, a, whole->g - left.g, b);
    return where(a >= whole->least, where(b >= whole->least, score));
}

/* The cut after the last value mirrors the one before the first, so neither loop tries it. */
static double bound_bins(const Whole *whole, const Sums *bins, int32_t n_bins) {
    Side left = missing_side(whole, bins[n_bins]);
    Both top = score_cut(whole, left);
    for (int32_t i = 0; i + 1 < n_bins; i++) {
        left = extend(left, bins[i]);
        top = larger(score_cut(whole, left), top);
    }
    return greater(top[0], top[1]);
}

/* Every cut within a run at once, from the run's sums and its sum of |g|. */
static inline double score_run(const Whole *whole, Side before, Sums run, double spread) {
    Both middle = before.g + both(run.g / 2), reach = both(spread / 2);
    Both a = larger(before.denominator, whole->least);
    Both b = larger(whole->denominators - before.denominator - both(run.h), whole->least);
    Both left = magnitude(middle) + reach, right = magnitude(whole->g - middle) + reach;
    Both score = score_both(whole, left, a, right, b);
    return greater(score[0], score[1]);
}

/* Only a run that might beat `*record`, the node's highest bound so far, is tried cut by cut. */
static double bound_list(const Whole *whole, List list, Sums missing, double *record) {
    /* A longer run has a looser bound, which matters less beside the sums of a longer list. */
    int32_t step = list.size < 2048 ? 8 : list.size < 32768 ? 32 : 64;
    Side left = missing_side(whole, missing);
    Both top = score_cut(whole, left);
    double skipped = 0, best = *record;
    for (int32_t first = 0, end; first < list.size - 1; first = end) {
        end = list.size - 1 - first < step ? list.size - 1 : first + step;
        Both run = both(0), spread = both(0);
        for (int32_t i = first; i < end; i++) {
            read_ahead(list.items + i);
            Gradient gradient = list.items[i].gradient;
            run += (Both){gradient.g, gradient.h};
            spread += magnitude((Both){gradient.g, gradient.h});
        }
        double score = score_run(whole, left, (Sums){run[0], run[1]}, spread[0]);
        if (score < best) {
            skipped = greater(score, skipped);
            left = extend(left, (Sums){run[0], run[1]});
            continue;
        }
        for (int32_t i = first; i < end; i++) {
            Gradient gradient = list.items[i].gradient;
            int64_t is_cut = -(int64_t)(list.items[i].value != list.items[i + 1].value);
            left = extend(left, (Sums){gradient.g, gradient.h});
            top = larger(where((BothMask){is_cut, is_cut}, score_cut(whole, left)), top);
        }
        best = greater(greater(top[0], top[1]), best);
    }
    *record = best;
    return greater(greater(top[0], top[1]), skipped);
}

typedef struct {
    Exact *x;
    const Branch *branch;
    Whole whole;
    double records[MAX_THREADS];
} Bounding;

static void bound_listed(void *context, int64_t index, int32_t thread) {
    Bounding *job = context;
    int32_t j = job->x->candidates[index];
    const Column *column = &job->x->table.columns[j];
    Whole whole = job->whole;
    job->x->bounds[j] = bound_list(&whole, job->branch->lists[column->list],
                                   job->branch->bins[column->first_bin + 1], &job->records[thread]);
}

/* Each addition errs by at most 2^-53 of the tree's magnitude. R's sum makes one per row, and ours
 * a few per row and bin at every level down to this node. */
static Slack find_slack(const Exact *x, const Branch *branch) {
    double additions = (double)x->n_sampled + x->table.n_bins + MAX_THREADS;
    double error = additions * (branch->depth + 3.0) * 0x1p-51;
    double least = (double)x->growth->lambda + x->growth->min_child_weight;
    double h = error * (x->magnitude.h + least);
    return (Slack){error * x->magnitude.g, h, least - 2 * h};
}

bool bound_columns(Exact *x, const Branch *branch, Indices columns, Slack *slack) {
    const Growth *p = x->growth;
    *slack = find_slack(x, branch);
    /* Beyond these sizes R's single precision overflows or underflows. NaN fails too. */
    if (!(slack->least > slack->h + 1e-30 && x->magnitude.g < 1e18 && slack->h < 1e9)) return false;

    double lambda = p->lambda - slack->h, record = 0;
    bool shrinks = p->max_delta_step == 0 && !p->monotone; /* else R's score leaves alpha out */
    Whole whole = {both(branch->total.g), both(branch->total.h + 2 * lambda), both(lambda),
                   both(slack->least), both(shrinks ? p->alpha : 0)};
    int32_t n_lists = 0;
    for (int32_t i = 0; i < columns.size; i++) {
        int32_t j = columns.items[i];
        const Column *column = &x->table.columns[j];
        if (column->list != ABSENT) {
            x->candidates[n_lists++] = j;
        } else {
            x->bounds[j] = bound_bins(&whole, branch->bins + column->first_bin, column->n_bins);
            record = greater(x->bounds[j], record);
        }
    }
    Bounding job = {x, branch, whole, {0}};
    int32_t n_threads = threads_for(x, (int64_t)branch->rows.size * n_lists);
    for (int32_t thread = 0; thread < n_threads; thread++) job.records[thread] = record;
    run_jobs(n_threads, n_lists, bound_listed, &job);
    return true;
}

/* R's score has under 16 roundings in single precision. Its root is a norm of the two sides'
 * gradients, so the slack in those adds to the root. */
double bound_needed(const Branch *branch, Slack slack, float gain) {
    double score = (branch->score + gain * (1 - 0x1p-23) - 1e-14) * (1 - 0x1p-20);
    double root = sqrt(greater(score, 0)) - slack.g * sqrt(2 / slack.least);
    return root > 0 ? root * root : 0;
}
