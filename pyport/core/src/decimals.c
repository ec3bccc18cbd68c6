/* How R reads a number: in extended precision, and so not always to the nearest double. */
#include "extended.h"

/* Digits gathered from the left. Each step is exact for as long as the value fits 64 bits. */
typedef struct {
    uint64_t exact;
    Extended rounded; /* 0 until then */
    int64_t count;
} Digits;

static Extended value_of(const Digits *digits) {
    return digits->rounded.significand ? digits->rounded : extended_of_integer(digits->exact);
}

static inline void append(Digits *digits, unsigned radix, unsigned digit) {
    digits->count++;
    if (digits->exact < UINT64_MAX / 16) {
        digits->exact = digits->exact * radix + digit;
        return;
    }
    Extended shifted = extended_product(value_of(digits), extended_of_integer(radix));
    digits->rounded = extended_sum(shifted, extended_of_integer(digit));
}

/* digits * 10^exponent, in R's steps, which decide the last bit. */
static double scaled(const Digits *digits, int64_t exponent) {
    Extended value = value_of(digits), power = extended_of(1), square = extended_of(10);
    if (!digits->exact) return 0;
    if (exponent + digits->count < -300) {
        for (int64_t i = 0; i < digits->count; i++) value = extended_quotient(value, square);
        exponent += digits->count;
    }
    bool tiny = exponent < -307;
    for (int64_t left = exponent < 0 ? -exponent : exponent; left; left >>= 1) {
        if (left & 1) power = (tiny ? extended_quotient : extended_product)(power, square);
        if (left > 1) square = extended_product(square, square);
    }
    bool divides = exponent < 0 && !tiny;
    return nearest_double((divides ? extended_quotient : extended_product)(value, power));
}

/* The digits' values times a power of 10, or of 2 if they are hexadecimal. */
EXPORT double read_digits(int64_t n, const uint8_t *values, int32_t radix, int64_t exponent) {
    Digits digits = {0};
    for (int64_t i = 0; i < n; i++) append(&digits, (unsigned)radix, values[i]);
    if (radix == 10) return scaled(&digits, exponent);
    Extended value = value_of(&digits);
    value.exponent += (int32_t)exponent;
    return nearest_double(value);
}

static bool is_digit(uint8_t character) { return character >= '0' && character <= '9'; }

/* NaN unless the field is like -12.5 or 1e-07, with up to four digits in its exponent. */
static double read_plain(const uint8_t *at, const uint8_t *end, uint8_t mark) {
    while (end > at && !end[-1]) end--;
    bool negative = at < end && *at == '-';
    Digits digits = {0};
    int64_t exponent = 0;
    for (at += negative; at < end && is_digit(*at); at++) append(&digits, 10, *at - '0');
    if (at < end && *at == mark)
        for (at++; at < end && is_digit(*at); at++, exponent--) append(&digits, 10, *at - '0');
    if (end - at >= 3 && end - at <= 6 && *at == 'e' && (at[1] == '-' || at[1] == '+')) {
        int64_t sign = at[1] == '-' ? -1 : 1, stated = 0;
        for (at += 2; at < end && is_digit(*at); at++) stated = 10 * stated + (*at - '0');
        exponent += sign * stated;
    }
    if (at < end || !digits.count) return NAN;
    return negative ? -scaled(&digits, exponent) : scaled(&digits, exponent);
}

/* The fields have one width, and are padded with zero bytes. */
EXPORT void read_decimals(int64_t n, int64_t width, const uint8_t *fields, uint8_t mark,
                          double *out) {
    for (int64_t i = 0; i < n; i++)
        out[i] = read_plain(fields + i * width, fields + (i + 1) * width, mark);
}
