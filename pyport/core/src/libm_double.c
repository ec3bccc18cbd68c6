/* Double-precision functions with the bits of Debian 12's glibc, on an x86-64 that has FMA.
 *
 * exp and the logs take the steps of Nagy's method (Arm Optimized Routines), fused where glibc's
 * build fuses them, and erf takes fdlibm's. Survival models and a few metrics need them. */
#include "libm.h"
#include "libm_tables.h"

/* A number held as a rounded value and what the rounding lost. */
typedef struct {
    double high, low;
} Wide;

static Wide exact_sum(double a, double b) {
    double sum = a + b, from_b = sum - a;
    return (Wide){sum, (a - (sum - from_b)) + (b - from_b)};
}

static Wide halves(double x) {
    double scaled = x * 0x1.0000002p27, high = scaled - (scaled - x);
    return (Wide){high, x - high};
}

/* Dekker's product. */
static Wide exact_product(double a, double b) {
    Wide x = halves(a), y = halves(b);
    double product = a * b;
    return (Wide){product,
                  x.high * y.high - product + x.high * y.low + x.low * y.high + x.low * y.low};
}

/* a * b + c, rounded once, by Boldo and Melquiond's rounding to odd. Not every system's fma is. */
static double fused(double a, double b, double c) {
    Wide product = exact_product(a, b), sum = exact_sum(c, product.high);
    Wide rest = exact_sum(sum.low, product.low);
    uint64_t bits = bits_of_double(rest.high);
    if (rest.low != 0 && !(bits & 1)) bits += (rest.low > 0) == (rest.high > 0) ? 1 : -1;
    return sum.high + double_of(bits);
}

static double times_power_of_two(double x, int64_t power) {
    return double_of(bits_of_double(x) + ((uint64_t)power << 52));
}

/* (1 + growth) * scale * 2^-1022, rounded once even where that is subnormal. */
static double tiny_exp(double scale, double growth) {
    double y = scale + scale * growth;
    if (y < 1) {
        double lost = scale - y + scale * growth, shifted = 1 + y;
        y = (shifted + (1 - shifted + y + lost)) - 1;
    }
    return y * 0x1p-1022;
}

/* exp(x) = 2^(k/128) * exp(r), where k is whole. */
double exp_d(double x) {
    if (!(x < 710)) return x + INFINITY;
    if (x < -746) return 0;
    if (fabs(x) < 0x1p-54) return 1;

    double k = fused(0x1.71547652b82fep7, x, 0x1.8p52) - 0x1.8p52;
    double r = fused(k, -0x1.cf79abc9e3b39p-47, x + k * -0x1.62e42fefap-8), square = r * r;
    int64_t part = (int64_t)k & 127, doublings = ((int64_t)k - part) / 128;
    double growth = FINE_STEPS[part].lost + r, step = FINE_STEPS[part].value;
    growth = fused(square, fused(r, 0x1.555555555543cp-3, 0x1.ffffffffffdbdp-2), growth);
    growth = fused(square * square, fused(r, 0x1.1111167a4d017p-7, 0x1.55555cf172b91p-5), growth);

    if (x <= -512) return tiny_exp(times_power_of_two(step, doublings + 1022), growth);
    return times_power_of_two(fused(step, growth, step), doublings - 2) * 4;
}

static double log_near_one(double r) {
    static const double TERMS[3][3] = {
        {0x1.c7184282ad6cap-4, -0x1.999eb43b068ffp-4, 0x1.78182f7afd085p-4},
        {-0x1.55555556745a7p-3, 0x1.24924a344de3p-3, -0x1.fffffa4423d65p-4},
        {0x1.5555555555577p-2, -0x1.ffffffffffdcbp-3, 0x1.999999995dd0cp-3},
    };
    double square = r * r, cube = r * square, series = -0x1.5521375d145cdp-4;
    for (int i = 0; i < 3; i++)
        series = fused(cube, series, fused(square, TERMS[i][2], fused(r, TERMS[i][1], TERMS[i][0])));

    /* The first two terms, r - r^2 / 2, need more than a double. */
    double high = r + r * 0x1p27 - r * 0x1p27;
    Wide start = exact_sum(r, high * high * -0.5);
    return fused(cube, series, fused(-0.5 * (r - high), high + r, start.low)) + start.high;
}

/* x = 2^k z, with z in [0.6875, 1.375) and in this one of its 128 parts. */
typedef struct {
    double k, z;
    int part;
} Reduced;

static Reduced reduce(double x) {
    int64_t lift = x < 0x1p-1022 ? 52 : 0;
    if (lift) x *= 0x1p52;
    uint64_t above = bits_of_double(x) - bits_of_double(0x1.6p-1);
    int64_t k = (int64_t)above >> 52;
    return (Reduced){(double)(k - lift), times_power_of_two(x, -k), (above >> 45) & 127};
}

/* Any logarithm of what is not a positive number. */
static double log_at_edge(double x) { return x == 0 ? -INFINITY : x > 0 ? x : NAN; }

/* log(2^k z) = k log(2) + log(c) + log(1 + r), where r = z/c - 1 is small. */
double log_d(double x) {
    if (!(x > 0 && x < INFINITY)) return log_at_edge(x);
    if (x >= 1 - 0x1p-4 && x < 1 + 0x1.09p-4) return log_near_one(x - 1);
    Reduced at = reduce(x);
    double r = fused(at.z, FINE_CENTRES[at.part].inverse, -1), square = r * r;
    Wide start = exact_sum(at.k * 0x1.62e42fefa38p-1 + FINE_CENTRES[at.part].log, r);
    double low = fused(square, -0x1.0000000000001p-1, fused(at.k, 0x1.ef35793c7673p-45, start.low));
    double series = fused(square, fused(r, -0x1.55575e506c89fp-3, 0x1.999b324f10111p-3),
                          fused(r, -0x1.fffffffeb459p-3, 0x1.555555551305bp-2));
    return fused(r * square, series, low) + start.high;
}

static Wide over_log_of_two(double r) {
    Wide product = exact_product(r, 0x1.71547652p0);
    return (Wide){product.high, fused(r, 0x1.705fc2eefa2p-33, product.low)};
}

/* c[0] + c[1] r + c[2] r^2 + c[3] r^3. */
static double cubic(const double *c, double r) {
    return fused(r * r, fused(r, c[3], c[2]), fused(r, c[1], c[0]));
}

static double log2_near_one(double r) {
    const double *c = LOG2_NEAR_ONE.terms;
    double r2 = r * r, r4 = r2 * r2, second = fused(r, c[1], c[0]);
    Wide first = over_log_of_two(r);
    double high = fused(r2, second, first.high);
    double low = first.low + fused(r2, second, first.high - high);
    return high + fused(r4, fused(r4, cubic(c + 6, r), cubic(c + 2, r)), low);
}

static double log2_d(double x) {
    if (!(x > 0 && x < INFINITY)) return log_at_edge(x);
    if (x >= 1 - 0x1.5b51p-5 && x < 1 + 0x1.6ab2p-5) return log2_near_one(x - 1);
    const double *c = LOG2_CURVE.terms;
    Reduced at = reduce(x);
    double r = fused(at.z, BINARY_CENTRES[at.part / 2].inverse, -1), r2 = r * r;
    Wide first = over_log_of_two(r);
    Wide start = exact_sum(at.k + BINARY_CENTRES[at.part / 2].log, first.high);
    double curve = fused(r2 * r2, fused(r, c[5], c[4]), cubic(c, r));
    return fused(r2, curve, start.low + first.low) + start.high;
}

/* glibc adds the terms two at a time. */
static double polynomial(const Polynomial *p, double x) {
    double x2 = x * x, x4 = x2 * x2, powers[] = {1, x2, x4, x4 * x2, x4 * x4}, sum = 0;
    for (int i = 0; i < p->n; i += 2)
        sum += powers[i / 2] * (i + 1 < p->n ? p->terms[i] + x * p->terms[i + 1] : p->terms[i]);
    return sum;
}

static double ratio(const Ratio *r, double x) {
    return polynomial(&r->above, x) / polynomial(&r->below, x);
}

double erf_d(double x) {
    if (x < 0) return -erf_d(-x);
    if (!(x >= 0x1p-28)) return x + 0x1.06eba8214db69p-3 * x;
    if (x < 0.84375) return x + x * ratio(&ERF_SMALL, x * x);
    if (x < 1.25) return 0x1.b0ac16p-1 + ratio(&ERF_NEAR_ONE, x - 1);
    if (x >= 6) return 1;
    double tail = ratio(x < 0x1.6db6ep1 ? &ERF_LARGE : &ERF_FAR, 1 / (x * x));
    double high = double_of(bits_of_double(x) >> 32 << 32); /* so that its square is exact */
    return 1 - exp_d(-high * high - 0.5625) * exp_d((high - x) * (high + x) + tail) / x;
}

#define EACH(name) \
    EXPORT void each_##name(int64_t n, const double *x, double *out) { \
        for (int64_t i = 0; i < n; i++) out[i] = name##_d(x[i]); \
    }

EACH(exp)
EACH(log)
EACH(log2)
EACH(erf)
