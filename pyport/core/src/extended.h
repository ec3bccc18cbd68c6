/* The x87's 80-bit numbers, which are R's `long double` on x86-64, in integer arithmetic.
 *
 * Results are rounded to nearest, with ties to even. They overflow as the x87's do, but never
 * underflow, which shows only below 1e-4932. */
#ifndef PYPORT_EXTENDED_H
#define PYPORT_EXTENDED_H

#include "libm.h"

/* significand * 2^exponent. The significand is 0 or has its top bit set. */
typedef struct {
    uint64_t significand; /* the double's bits, if `special` */
    int32_t exponent;
    bool negative, special; /* an infinity or NaN */
} Extended;

Extended extended_of(double x);
Extended extended_of_integer(uint64_t n);
double nearest_double(Extended x);

Extended extended_sum(Extended a, Extended b);
Extended extended_product(Extended a, Extended b);
Extended extended_quotient(Extended a, Extended b);
Extended extended_root(Extended x); /* of a number that is not negative */

#endif
