/* Random words, and the C++ libraries' ways of turning them into draws. */
#include "random.h"

enum { TWISTER_SHIFT = 397 };

EXPORT void seed_engine(Engine *engine, uint32_t seed) {
    *engine = (Engine){.key = {seed}, .position = TWISTER_SIZE};
    for (uint32_t i = 1; i < TWISTER_SIZE; i++)
        engine->key[i] = seed = 1812433253u * (seed ^ seed >> 30) + i;
}

static inline uint32_t mixed(uint32_t word, uint32_t next, uint32_t far) {
    uint32_t joined = (word & 0x80000000u) | (next & 0x7fffffffu);
    return far ^ joined >> 1 ^ (joined & 1 ? 0x9908b0dfu : 0);
}

/* Moves the twister on by up to `wanted` words, which end at its new position. */
static uint32_t advance(Engine *engine, int64_t wanted) {
    if (engine->position == TWISTER_SIZE) {
        uint32_t *key = engine->key;
        int i = 0, wrap = TWISTER_SIZE - TWISTER_SHIFT;
        for (; i < wrap; i++) key[i] = mixed(key[i], key[i + 1], key[i + TWISTER_SHIFT]);
        for (; i < TWISTER_SIZE - 1; i++) key[i] = mixed(key[i], key[i + 1], key[i - wrap]);
        key[i] = mixed(key[i], key[0], key[i - wrap]);
        engine->position = 0;
    }
    uint32_t ready = TWISTER_SIZE - engine->position, n = wanted < ready ? (uint32_t)wanted : ready;
    engine->position += n;
    return n;
}

static inline uint32_t tempered(uint32_t word, bool through_r) {
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c5680u;
    word ^= word << 15 & 0xefc60000u;
    word ^= word >> 18;
    /* R divides by 2^32, and xgboost multiplies by 2^32 - 1 and rounds down. */
    return word - (through_r & (word != 0));
}

EXPORT void draw_words(Engine *engine, uint32_t *words, int64_t n) {
    if (engine->supply) {
        engine->supply(words, n);
        return;
    }
    bool through_r = engine->through_r;
    for (uint32_t step; n > 0; n -= step, words += step) {
        step = advance(engine, n);
        const uint32_t *raw = engine->key + engine->position - step;
        for (uint32_t i = 0; i < step; i++) words[i] = tempered(raw[i], through_r);
    }
}

EXPORT void skip_words(Engine *engine, int64_t n) {
    uint32_t unused[TWISTER_SIZE];
    for (; engine->supply && n > 0; n -= TWISTER_SIZE)
        engine->supply(unused, n < TWISTER_SIZE ? n : TWISTER_SIZE);
    while (n > 0) n -= advance(engine, n);
}

uint32_t draw_word(Engine *engine) {
    if (!engine->supply && engine->position < TWISTER_SIZE)
        return tempered(engine->key[engine->position++], engine->through_r);
    uint32_t word = 0;
    draw_words(engine, &word, 1);
    return word;
}

/* `std::uniform_int_distribution` below `n`. Each library rejects the words that would make it
 * uneven, but not the same ones. */
static inline uint32_t draw_below(Engine *engine, int32_t library, uint32_t n) {
    if (library == SHUFFLE_LLVM && n == 1) return 0;
    for (;;) {
        uint32_t word = draw_word(engine);
        if (library == SHUFFLE_GCC_11) {
            uint64_t scaled = (uint64_t)word * n;
            if ((uint32_t)scaled >= n || (uint32_t)scaled >= -n % n) return scaled >> 32;
        } else {
            uint32_t draw = library != SHUFFLE_LLVM ? word / (UINT32_MAX / n)
                                                    : word & UINT32_MAX >> __builtin_clz(n - 1);
            if (draw < n) return draw;
        }
    }
}

EXPORT uint32_t draw_integer(Engine *engine, int32_t library, uint32_t n) {
    return draw_below(engine, library, n);
}

static void swap(int32_t *items, uint32_t i, uint32_t j) {
    int32_t item = items[i];
    items[i] = items[j];
    items[j] = item;
}

EXPORT void shuffle(Engine *engine, int32_t library, int32_t *items, int32_t n) {
    uint32_t size = (uint32_t)n, i = 1;
    if (library == SHUFFLE_LLVM) {
        for (; i < size; i++) swap(items, i - 1, i - 1 + draw_below(engine, library, size - i + 1));
        return;
    }
    /* Since GCC 7, one draw places two items if a word is wide enough for every such pair. */
    uint32_t paired_from = library == SHUFFLE_GCC_4 || size > UINT16_MAX ? size : 2 - size % 2;
    for (; i < paired_from && i < size; i++) swap(items, i, draw_below(engine, library, i + 1));
    for (; i < size; i += 2) {
        uint32_t both = draw_below(engine, library, (i + 1) * (i + 2));
        swap(items, i, both / (i + 2));
        swap(items, i + 1, both % (i + 2));
    }
}
