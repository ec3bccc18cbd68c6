/* L'Ecuyer's combined multiple recursive generator, MRG32k3a (Operations Research 47, 1999). */
#include "core.h"

/* One step of a recurrence on its last three values, oldest first. */
static int64_t step(int64_t *last, int64_t sum, int64_t modulus) {
    int64_t next = (sum % modulus + modulus) % modulus;
    last[0] = last[1];
    last[1] = last[2];
    last[2] = next;
    return next;
}

/* `state` has three values for each of the two recurrences. */
EXPORT void lecuyer_uniforms(int64_t *state, double *uniforms, int64_t n) {
    const int64_t m1 = 4294967087, m2 = 4294944443;
    for (int64_t i = 0; i < n; i++) {
        int64_t x = step(state, 1403580 * state[1] - 810728 * state[0], m1);
        int64_t y = step(state + 3, 527612 * state[5] - 1370589 * state[3], m2);
        uniforms[i] = (double)(x > y ? x - y : x - y + m1) * 2.328306549295727688e-10;
    }
}
