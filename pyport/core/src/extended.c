#include "extended.h"

typedef unsigned __int128 Wide;

enum { LARGEST_EXPONENT = 16383 - 63, LEAST_DOUBLE_EXPONENT = -1074 };

static const uint64_t HALF = (uint64_t)1 << 63;

/* `kept`, rounded by the 64 bits that follow it. */
static Wide rounded(uint64_t kept, uint64_t rest) {
    return (Wide)kept + (rest > HALF || (rest == HALF && kept & 1));
}

/* x / 2^shift, with its last bit set if that lost anything. */
static Wide shifted_right(Wide x, int64_t shift) {
    return shift >= 128 ? x != 0 : x >> shift | ((x >> shift) << shift != x);
}

/* The nearest to value * 2^exponent. */
static Extended nearest(bool negative, Wide value, int32_t exponent) {
    if (!value) return (Extended){.negative = negative};
    int spare = value >> 64 ? __builtin_clzll(value >> 64) : 64 + __builtin_clzll((uint64_t)value);
    value <<= spare;
    value = rounded(value >> 64, (uint64_t)value);
    int carry = (int)(value >> 64);
    exponent += 64 - spare + carry;
    if (exponent > LARGEST_EXPONENT) return extended_of(negative ? -INFINITY : INFINITY);
    return (Extended){carry ? HALF : (uint64_t)value, exponent, negative, false};
}

Extended extended_of_integer(uint64_t n) { return nearest(false, n, 0); }

Extended extended_of(double x) {
    uint64_t bits = bits_of_double(x), fraction = bits & (((uint64_t)1 << 52) - 1);
    int32_t field = bits >> 52 & 0x7ff;
    if (field == 0x7ff) return (Extended){.significand = bits, .special = true};
    if (field == 0) return nearest(bits >> 63, fraction, LEAST_DOUBLE_EXPONENT);
    return (Extended){HALF | fraction << 11, field - 1023 - 63, bits >> 63, false};
}

double nearest_double(Extended x) {
    if (x.special) return double_of(x.significand);
    /* A double's last place is 11 bits up, or higher if it is subnormal. */
    int64_t last = x.exponent + 11;
    if (last < LEAST_DOUBLE_EXPONENT || !x.significand) last = LEAST_DOUBLE_EXPONENT;
    if (last > 1023 - 52) return x.negative ? -INFINITY : INFINITY;
    Wide value = x.significand ? shifted_right((Wide)x.significand << 64, last - x.exponent) : 0;
    /* The leading bit, and any carry out of it, add themselves to the exponent's field. */
    uint64_t bits = ((uint64_t)(last - LEAST_DOUBLE_EXPONENT) << 52) +
                    (uint64_t)rounded(value >> 64, (uint64_t)value);
    return double_of(bits | (uint64_t)x.negative << 63);
}

/* Beside an infinity or NaN, all that matters of a number is its sign and whether it is 0. */
static double outline(Extended x) {
    return x.special ? double_of(x.significand) : (x.negative ? -1.0 : 1.0) * (x.significand != 0);
}

Extended extended_sum(Extended a, Extended b) {
    if (a.special || b.special) return extended_of(outline(a) + outline(b));
    if (!a.significand && !b.significand) return (Extended){.negative = a.negative && b.negative};
    if (!a.significand || !b.significand) return a.significand ? a : b;
    bool swap = a.exponent != b.exponent ? a.exponent < b.exponent : a.significand < b.significand;
    Extended large = swap ? b : a, small = swap ? a : b;
    Wide x = (Wide)large.significand << 63;
    Wide y = shifted_right((Wide)small.significand << 63, large.exponent - small.exponent);
    Wide sum = a.negative == b.negative ? x + y : x - y;
    return nearest(large.negative && sum, sum, large.exponent - 63);
}

Extended extended_product(Extended a, Extended b) {
    if (a.special || b.special) return extended_of(outline(a) * outline(b));
    Wide product = (Wide)a.significand * b.significand;
    return nearest(a.negative != b.negative, product, a.exponent + b.exponent);
}

Extended extended_quotient(Extended a, Extended b) {
    if (a.special || b.special || !b.significand) return extended_of(outline(a) / outline(b));
    int shift = a.significand < b.significand ? 64 : 63; /* for a quotient of 64 bits */
    Wide above = (Wide)a.significand << shift, whole = above / b.significand;
    Wide twice_rest = 2 * (above - whole * b.significand);
    /* Two more bits say whether the rest is half, or more or less than that. */
    int more = 2 * (twice_rest >= b.significand) + (twice_rest && twice_rest != b.significand);
    return nearest(a.negative != b.negative, whole << 2 | more, a.exponent - b.exponent - shift - 2);
}

Extended extended_root(Extended x) {
    if (x.special || !x.significand) return x;
    int shift = x.exponent % 2 ? 63 : 64; /* for an even exponent, and a root of 64 bits */
    Wide square = (Wide)x.significand << shift, root = 0;
    for (Wide bit = HALF; bit; bit >>= 1) {
        if ((root | bit) * (root | bit) <= square) root |= bit;
    }
    Wide rest = square - root * root;
    return nearest(false, root << 2 | 2 * (rest > root) | (rest > 0), (x.exponent - shift) / 2 - 2);
}
