/* The weighted quantile sketch of Chen and Guestrin (2016, appendix). Values arrive in batches,
 * and summaries of like size are merged and pruned, as a binary counter carries. Ranks are in
 * single precision, as xgboost's are, so the order of every operation is part of the result. */
#include "sketch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "entries.h"

/* A summary is this many times finer than the bins. No count of rows needs more levels. */
enum { FINENESS = 8, MAX_LEVELS = 64 };

/* A value, with the least weight that is below it and the most that is at or below it. */
typedef struct { float value, weight, least, most; } Point;
typedef struct { Point *points; int64_t size; } Summary;

typedef struct {
    int64_t limit; /* the size of a pruned summary; a batch and `merged` hold twice as many */
    int32_t n_levels;
    Entry *batch;
    Summary merged, pruned, levels[MAX_LEVELS];
} Sketch;

static float least_through(Point p) { return p.least + p.weight; }
static float most_below(Point p) { return p.most - p.weight; }

/* Keeps the ends, and the points nearest to `size` - 2 evenly spaced ranks between them. */
static void prune(Summary from, int64_t size, Summary *to) {
    const Point *p = from.points;
    if (from.size <= size) {
        memcpy(to->points, p, (to->size = from.size) * sizeof *p);
        return;
    }
    int64_t last = from.size - 1, latest = 0, i = 1;
    float begin = p[0].most, range = p[last].least - begin;
    to->points[0] = p[0];
    to->size = 1;
    for (int64_t step = 1; step < size - 1; step++) {
        float twice_rank = 2 * ((float)step * range / (float)(size - 1) + begin);
        while (i < last && twice_rank >= p[i + 1].most + p[i + 1].least) i++;
        if (i == last) break;
        int64_t nearest = twice_rank < least_through(p[i]) + most_below(p[i + 1]) ? i : i + 1;
        if (nearest != latest) to->points[to->size++] = p[latest = nearest];
    }
    if (latest != last) to->points[to->size++] = p[last];
}

/* What a summary knows of the rank of a value that comes just before its point `i`. */
static Point gap_before(Summary s, int64_t i) {
    return (Point){.least = i > 0 ? least_through(s.points[i - 1]) : 0,
                   .most = i < s.size ? most_below(s.points[i]) : s.points[i - 1].most};
}

/* Neither summary is empty. */
static void merge(Summary a, Summary b, Summary *to) {
    Point before = {0};
    to->size = 0;
    for (int64_t i = 0, j = 0; i < a.size || j < b.size;) {
        bool in_a = j == b.size || (i < a.size && a.points[i].value <= b.points[j].value);
        bool in_b = i == a.size || (j < b.size && b.points[j].value <= a.points[i].value);
        Point x = in_a ? a.points[i++] : gap_before(a, i);
        Point y = in_b ? b.points[j++] : gap_before(b, j);
        Point sum = {in_a ? x.value : y.value, x.weight + y.weight, x.least + y.least,
                     x.most + y.most};
        /* Rounding must not make the ranks fall. */
        if (sum.least < before.least) sum.least = before.least;
        if (sum.most < before.most) sum.most = before.most;
        if (sum.most < least_through(sum)) sum.most = least_through(sum);
        to->points[to->size++] = before = sum;
    }
}

/* Puts the exact summary of the batch's `n` items in `merged`. */
static void summarise(Sketch *s, int64_t n) {
    Entry *items = s->batch;
    sort_entries(items, n);
    float below = 0;
    s->merged.size = 0;
    for (int64_t i = 0; i < n;) {
        float value = items[i].value, weight = 0;
        for (; i < n && items[i].value == value; i++) weight += items[i].weight;
        s->merged.points[s->merged.size++] = (Point){value, weight, below, below + weight};
        below += weight;
    }
}

/* Stores `merged` in the first level that is empty, or that it fits into with no pruning. */
static void carry(Sketch *s) {
    Summary *level = s->levels;
    for (; level->size > 0; level++) {
        prune(s->merged, s->limit, &s->pruned);
        merge(s->pruned, *level, &s->merged);
        if (s->merged.size <= s->limit) break;
        level->size = 0;
    }
    prune(s->merged, s->limit, level);
}

/* Leaves the summary of all the values in `pruned`. A run of equal values is one item. */
static void take_in(Sketch *s, const float *values, const float *weights, int64_t n) {
    int64_t held = 0;
    for (int64_t i = 0; i < n; i++) {
        float weight = weights ? weights[i] : 1;
        if (weight == 0) continue;
        if (held > 0 && s->batch[held - 1].value == values[i]) {
            s->batch[held - 1].weight += weight;
            continue;
        }
        if (held == 2 * s->limit) {
            summarise(s, held);
            carry(s);
            held = 0;
        }
        s->batch[held++] = (Entry){.weight = weight, .value = values[i]};
    }
    summarise(s, held);
    for (int32_t level = 0; level < s->n_levels; level++) {
        if (s->levels[level].size == 0) continue;
        prune(s->merged, s->limit, &s->pruned);
        merge(s->pruned, s->levels[level], &s->merged);
    }
    prune(s->merged, s->limit, &s->pruned);
}

/* The fewest levels that hold `n` values, with a limit that grows to offset each level's error. */
static Status open_sketch(Sketch *s, int64_t n, int32_t max_bin) {
    double error = 1.0 / ((float)most_bins(n, max_bin) * FINENESS);
    s->n_levels = 0;
    do {
        s->limit = (int64_t)ceil(++s->n_levels / error) + 1;
        if (s->limit > n) s->limit = n;
    } while (s->limit << s->n_levels < n);
    Point *points = malloc((4 + s->n_levels) * s->limit * sizeof *points);
    if (!points) return OUT_OF_MEMORY;
    s->batch = (Entry *)points;
    s->merged = (Summary){points + s->limit, 0};
    s->pruned = (Summary){points + 3 * s->limit, 0};
    for (int32_t level = 0; level < s->n_levels; level++)
        s->levels[level] = (Summary){points + (4 + level) * s->limit, 0};
    return DONE;
}

Status find_edges(const Growth *growth, const float *values, const float *weights, int64_t n,
                  float *edges, int32_t *n_bins) {
    int32_t max_bin = growth->max_bin;
    float lowest = 0, highest = 0;
    *n_bins = 1;
    if (n > 0) {
        Sketch s;
        if (open_sketch(&s, n, max_bin)) return OUT_OF_MEMORY;
        take_in(&s, values, weights, n);
        int64_t wanted = most_bins(n, max_bin);
        prune(s.pruned, (int64_t)max_bin * FINENESS, &s.merged);
        prune(s.merged, wanted + 1, &s.pruned);
        const Point *points = s.pruned.points;
        for (; *n_bins < wanted && *n_bins < s.pruned.size; ++*n_bins)
            edges[*n_bins] = points[*n_bins].value;
        if (s.pruned.size > 0) lowest = points[0].value, highest = points[s.pruned.size - 1].value;
        free(s.batch);
    }
    /* The `fabs` that xgboost calls here returns a float in LLVM's library, a double in GCC's. */
    double margin = fabs(highest) + 1e-5f;
    edges[0] = (float)(lowest - fabs(lowest) - 1e-5f);
    edges[*n_bins] = (float)(highest + (growth->shuffle == SHUFFLE_LLVM ? (float)margin : margin));
    return DONE;
}
