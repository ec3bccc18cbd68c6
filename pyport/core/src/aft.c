/* The accelerated failure time model: log(time) = margin + scale * noise, where each row's time
 * is known or lies between two bounds. All in double precision, in xgboost's order. */
#include "libm.h"

enum { NORMAL, LOGISTIC, EXTREME };

typedef struct {
    int64_t n_rows;
    const float *lower, *upper, *weights;
    int32_t noise;
    float scale;
} Intervals;

/* The noise's distribution at one bound: its density, with two derivatives, and the mass below. */
typedef struct {
    double z, density, slope, curve, below;
} Point;

static const double STEEPEST = 15, LEAST_HESSIAN = 1e-16, NEGLIGIBLE = 1e-12;

static Point point_at(const Intervals *model, float time, float margin) {
    double z = (log_d(time) - margin) / model->scale;
    if (model->noise == NORMAL) {
        double density = exp_d(-z * z / 2) / sqrt(2 * 0x1.921fb54442d18p1);
        double below = 0.5 * (1 + erf_d(z / sqrt(2.0)));
        return (Point){z, density, -z * density, (z * z - 1) * density, below};
    }
    double w = exp_d(z);
    if (isinf(w)) return (Point){.z = z, .below = 1};
    bool vast = isinf(w * w);
    if (model->noise == LOGISTIC) {
        double spread = (1 + w) * (1 + w), density = vast ? 0 : w / spread;
        double curve = vast ? 0 : density * (w * w - 4 * w + 1) / spread;
        return (Point){z, density, density * (1 - w) / (1 + w), curve, w / (1 + w)};
    }
    double above = exp_d(-w), density = w * above;
    double curve = vast ? 0 : (w * w - 3 * w + 1) * density;
    return (Point){z, density, (1 - w) * density, curve, 1 - above};
}

typedef struct {
    Point lower, upper;
    bool known, open_below, open_above;
} Row;

static Row row_at(const Intervals *model, int64_t i, float margin) {
    float lower = model->lower[i], upper = model->upper[i];
    Row row = {.upper.below = 1, .known = lower == upper};
    row.open_below = !row.known && lower <= 0;
    row.open_above = !row.known && !row.open_below && isinf(upper);
    if (!row.open_below) row.lower = point_at(model, lower, margin);
    if (!row.known && !isinf(upper)) row.upper = point_at(model, upper, margin);
    return row;
}

typedef struct {
    double gradient, hessian;
} Slopes;

/* What the slopes tend to as the margin moves far from the row's bounds. */
static Slopes limits(const Intervals *model, const Row *row) {
    double scale = model->scale;
    bool too_early = row->lower.z > 0 || row->upper.z > 0;
    if (too_early ? row->open_below : row->open_above) return (Slopes){0, LEAST_HESSIAN};
    if (model->noise == NORMAL)
        return (Slopes){too_early ? -STEEPEST : STEEPEST, 1 / (scale * scale)};
    if (model->noise == EXTREME && too_early) return (Slopes){-STEEPEST, STEEPEST};
    return (Slopes){(too_early ? -1 : 1) / scale, LEAST_HESSIAN};
}

static float quotient(double above, double below, double limit, double least) {
    double value = above / below;
    if (below < NEGLIGIBLE && !isfinite(value)) value = limit;
    return (float)(value < least ? least : value > STEEPEST ? STEEPEST : value);
}

/* Writes all the gradients and then all the hessians. */
EXPORT void gradients_aft(const Intervals *model, const float *margins, float *out) {
    double scale = model->scale;
    for (int64_t i = 0; i < model->n_rows; i++) {
        Row row = row_at(model, i, margins[i]);
        /* The likelihood, and its two derivatives. */
        double value = row.known ? row.lower.density : row.upper.below - row.lower.below;
        double first = row.known ? row.lower.slope : row.upper.density - row.lower.density;
        double second = row.known ? row.lower.curve : row.upper.slope - row.lower.slope;
        double scaled = scale * value;
        double square = row.known ? scale * scale * value * value : scaled * scaled;
        Slopes limit = limits(model, &row);
        out[i] = quotient(first, scaled, limit.gradient, -STEEPEST) * model->weights[i];
        out[model->n_rows + i] =
            quotient(-(value * second - first * first), square, limit.hessian, LEAST_HESSIAN) *
            model->weights[i];
    }
}

/* The weighted sum of the rows' negative log likelihoods. */
EXPORT double total_aft(const Intervals *model, const float *margins) {
    double sum = 0;
    for (int64_t i = 0; i < model->n_rows; i++) {
        Row row = row_at(model, i, margins[i]);
        double likelihood = row.known ? row.lower.density / ((double)model->scale * model->lower[i])
                                      : row.upper.below - row.lower.below;
        sum += -log_d(likelihood > NEGLIGIBLE ? likelihood : NEGLIGIBLE) * model->weights[i];
    }
    return sum;
}
