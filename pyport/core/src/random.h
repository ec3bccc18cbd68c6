/* The random engines that xgboost draws from, and its samples of rows and columns. */
#ifndef PYPORT_RANDOM_H
#define PYPORT_RANDOM_H

#include "growth.h"

enum { TWISTER_SIZE = 624 };

/* A source of 32-bit words: a Mersenne Twister, unless `supply` is set. */
typedef struct {
    uint32_t key[TWISTER_SIZE], position;
    uint32_t through_r; /* each word goes by way of R's `unif_rand` */
    void (*supply)(uint32_t *words, int64_t n);
} Engine;

/* `std::mt19937(seed)`. */
EXPORT void seed_engine(Engine *engine, uint32_t seed);
EXPORT void draw_words(Engine *engine, uint32_t *words, int64_t n);
EXPORT void skip_words(Engine *engine, int64_t n);
uint32_t draw_word(Engine *engine);

/* `std::shuffle`, as the C++ library named by one of the `SHUFFLE_` constants does it. */
EXPORT void shuffle(Engine *engine, int32_t library, int32_t *items, int32_t n);

/* Keeps each row that `kept` marks by `std::bernoulli_distribution`. No draw is made for any
 * other, nor at all if `share` is 1. */
void sample_rows(Engine *engine, float share, int64_t n, uint8_t *kept);

/* Cuts `*n` ascending columns down to a share of them, in place and still ascending. A shuffle
 * draws from `engine`; with feature weights the draws come from `weighted_engine`. */
EXPORT Status sample_columns(const Growth *growth, Engine *engine, Engine *weighted_engine,
                             float share, int32_t *columns, int32_t *n);

#endif
