/* Elementary functions with Linux R's bits. The system's own differ by platform. */
#ifndef PYPORT_LIBM_H
#define PYPORT_LIBM_H

#include <math.h> /* for INFINITY, NAN, fabs and sqrt, which IEEE 754 fixes */
#include <string.h>

#include "core.h"

float exp_f(float x);
float log_f(float x);
float log1p_f(float x);
float log2_f(float rank); /* positive and finite */

double exp_d(double x);
double log_d(double x);
double erf_d(double x);

static inline uint64_t bits_of_double(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline double double_of(uint64_t bits) {
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static inline uint32_t bits_of_float(float x) {
    uint32_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

static inline float float_of(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* Ties go to the even number. For |x| below 2^51. */
static inline double nearest_whole(double x) { return (x + 0x1.8p52) - 0x1.8p52; }

#endif
