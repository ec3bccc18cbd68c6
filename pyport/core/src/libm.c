/* Single-precision functions with the bits of Debian 12's glibc, on every platform.
 *
 * None is correctly rounded, so each takes the published method's steps and
 * coefficients: Nagy's (Arm Optimized Routines) for exp, log and log2, and fdlibm's for log1p. */
#include "libm.h"

/* 2^(i/32), rounded. */
static const double STEPS_OF_TWO[32] = {
    1, 0x1.059b0d3158574p0, 0x1.0b5586cf9890fp0, 0x1.11301d0125b51p0,
    0x1.172b83c7d517bp0, 0x1.1d4873168b9aap0, 0x1.2387a6e756238p0, 0x1.29e9df51fdee1p0,
    0x1.306fe0a31b715p0, 0x1.371a7373aa9cbp0, 0x1.3dea64c123422p0, 0x1.44e086061892dp0,
    0x1.4bfdad5362a27p0, 0x1.5342b569d4f82p0, 0x1.5ab07dd485429p0, 0x1.6247eb03a5585p0,
    0x1.6a09e667f3bcdp0, 0x1.71f75e8ec5f74p0, 0x1.7a11473eb0187p0, 0x1.82589994cce13p0,
    0x1.8ace5422aa0dbp0, 0x1.93737b0cdc5e5p0, 0x1.9c49182a3f090p0, 0x1.a5503b23e255dp0,
    0x1.ae89f995ad3adp0, 0x1.b7f76f2fb5e47p0, 0x1.c199bdd85529cp0, 0x1.cb720dcef9069p0,
    0x1.d5818dcfba487p0, 0x1.dfc97337b9b5fp0, 0x1.ea4afa2a490dap0, 0x1.f50765b6e4540p0,
};

/* exp(x) = 2^(k/32) * 2^(r/32), where k is whole and a cubic gives the second factor. */
float exp_f(float x) {
    if (!(x <= 0x1.62e42ep6f)) return x + INFINITY;
    if (x < -0x1.9fe368p6f) return 0;

    /* glibc fuses this product into the subtraction below. Its two halves are exact. */
    double high = 0x1.7154765p5 * x, low = 0x0.00000002b82fep5 * x;
    double k = nearest_whole(0x1.71547652b82fep5 * x);
    double r = (high - k) + low;

    int64_t steps = (int64_t)k;
    uint64_t doublings = (uint64_t)(steps - (steps & 31)) << 47;
    double scale = double_of(bits_of_double(STEPS_OF_TWO[steps & 31]) + doublings);
    double upper = 0x1.c6af84b912394p-20 * r + 0x1.ebfce50fac4f3p-13;
    double lower = 0x1.62e42ff0c52d6p-6 * r + 1;
    return (float)((upper * (r * r) + lower) * scale);
}

/* The method's point c in each sixteenth of [0.7, 1.4): 1/c, then log(c) and log2(c) rounded. */
static const struct {
    double inverse, log, log2;
} CENTRES[16] = {
    {0x1.661ec79f8f3bep0, -0x1.57bf7808caadep-2, -0x1.efec65b963019p-2},
    {0x1.571ed4aaf883dp0, -0x1.2bef0a7c06ddbp-2, -0x1.b0b6832d4fca4p-2},
    {0x1.49539f0f010b0p0, -0x1.01eae7f513a67p-2, -0x1.7418b0a1fb77bp-2},
    {0x1.3c995b0b80385p0, -0x1.b31d8a68224e9p-3, -0x1.39de91a6dcf7bp-2},
    {0x1.30d190c8864a5p0, -0x1.6574f0ac07758p-3, -0x1.01d9bf3f2b631p-2},
    {0x1.25e227b0b8ea0p0, -0x1.1aa2bc79c8100p-3, -0x1.97c1d1b3b7af0p-3},
    {0x1.1bb4a4a1a343fp0, -0x1.a4e76ce8c0e5ep-4, -0x1.2f9e393af3c9fp-3},
    {0x1.12358f08ae5bap0, -0x1.1973c5a611cccp-4, -0x1.960cbbf788d5cp-4},
    {0x1.0953f419900a7p0, -0x1.252f438e10c1ep-5, -0x1.a6f9db6475fcep-5},
    {1, 0, 0},
    {0x1.e608cfd9a47acp-1, 0x1.aa5aa5df25984p-5, 0x1.338ca9f24f53dp-4},
    {0x1.ca4b31f026aa0p-1, 0x1.c5e53aa362eb4p-4, 0x1.476a9543891bap-3},
    {0x1.b2036576afce6p-1, 0x1.526e57720db08p-3, 0x1.e840b4ac4e4d2p-3},
    {0x1.9c2d163a1aa2dp-1, 0x1.bc2860d224770p-3, 0x1.40645f0c6651cp-2},
    {0x1.886e6037841edp-1, 0x1.1058bc8a07ee1p-2, 0x1.88e9c2c1b9ff8p-2},
    {0x1.767dcf5534862p-1, 0x1.4043057b6ee09p-2, 0x1.ce0a44eb17bccp-2},
};

/* x = 2^k c (1 + r), where r is small. */
typedef struct {
    double k, r;
    int centre;
} Reduced;

/* As a double, a subnormal float needs no case of its own. */
static Reduced reduce(double x) {
    uint64_t bits = bits_of_double(x), above = bits - bits_of_double(0x1.66p-1);
    int64_t k = (int64_t)above >> 52;
    int centre = (above >> 48) & 15;
    double r = double_of(bits - ((uint64_t)k << 52)) * CENTRES[centre].inverse - 1;
    return (Reduced){(double)k, r, centre};
}

float log_f(float x) {
    if (x == 0) return -INFINITY;
    if (!(x > 0)) return NAN;
    if (x == INFINITY) return x;
    Reduced at = reduce(x);
    double square = at.r * at.r, start = CENTRES[at.centre].log + at.k * 0x1.62e42fefa39efp-1;
    double curve = 0x1.5575b0be00b6ap-2 * at.r - 0x1.ffffef20a4123p-2;
    return (float)((-0x1.00ea348b88334p-2 * square + curve) * square + (start + at.r));
}

float log2_f(float rank) {
    Reduced at = reduce(rank);
    double square = at.r * at.r, start = CENTRES[at.centre].log2 + at.k;
    double curve = 0x1.ecabf496832ep-2 * at.r - 0x1.715479ffae3dep-1;
    double line = 0x1.715475f35c8b8p0 * at.r + start;
    return (float)((-0x1.712b6f70a7e4dp-2 * square + curve) * square + line);
}

/* log(1 + f) = 2 atanh(s) for s = f / (2 + f). This is that series after 2s, divided by s. */
static float atanh_tail(float s) {
    static const float TERMS[] = {0x1.2f112ep-3f, 0x1.39a09ep-3f, 0x1.746648p-3f, 0x1.c71c52p-3f,
                                  0x1.24924ap-2f, 0x1.99999ap-2f, 0x1.555556p-1f};
    float tail = 0;
    for (int i = 0; i < 7; i++) tail = (s * s) * (TERMS[i] + tail);
    return tail;
}

/* 1 + x = 2^k (1 + f), with 1 + f between the roots of 1/2 and 2. */
float log1p_f(float x) {
    const float LN2_HIGH = 0x1.62e3p-1f, LN2_LOW = 0x1.2fefa2p-17f;
    if (x == -1) return -INFINITY;
    if (!(x > -1)) return NAN;
    if (x == INFINITY) return x;
    if (x > -0x1p-29f && x < 0x1p-29f) return x - x * x * 0.5f;

    float f = x, lost = 0;
    int k = 0;
    bool near_one = false;
    if (x < -0x1.2bec3ep-2f || x >= 0x1.a827aep-2f) {
        float sum = x < 0x1p53f ? 1 + x : x;
        uint32_t fraction = bits_of_float(sum) & 0x7fffff;
        k = (int)(bits_of_float(sum) >> 23) - 127;
        if (x < 0x1p53f) lost = (k > 0 ? 1 - (sum - x) : x - (sum - 1)) / sum;
        bool halved = fraction >= 0x3504f7;
        k += halved;
        f = float_of(fraction | (halved ? 0x3f000000 : 0x3f800000)) - 1;
        near_one = fraction == 0 || fraction > 0x7ffffc;
    }

    float half_square = 0.5f * f * f, low = k * LN2_LOW + lost;
    if (near_one) return k * LN2_HIGH - ((half_square * (1 - 0x1.555556p-1f * f) - low) - f);
    float s = f / (2 + f), rest = s * (half_square + atanh_tail(s));
    if (k == 0) return f - (half_square - rest);
    return k * LN2_HIGH - ((half_square - (rest + low)) - f);
}

EXPORT void each_expf(int64_t n, const float *x, float *out) {
    for (int64_t i = 0; i < n; i++) out[i] = exp_f(x[i]);
}

EXPORT void each_logf(int64_t n, const float *x, float *out) {
    for (int64_t i = 0; i < n; i++) out[i] = log_f(x[i]);
}

EXPORT void each_log1pf(int64_t n, const float *x, float *out) {
    for (int64_t i = 0; i < n; i++) out[i] = log1p_f(x[i]);
}
