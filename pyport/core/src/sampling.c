/* The rows and columns that a tree may use. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "libm.h"
#include "random.h"

enum { ROWS_AT_ONCE = 512 };

void sample_rows(Engine *engine, float share, int64_t n, uint8_t *kept) {
    uint32_t words[2 * ROWS_AT_ONCE] = {0};
    for (int64_t first = 0; share < 1 && first < n; first += ROWS_AT_ONCE) {
        int64_t end = n - first < ROWS_AT_ONCE ? n : first + ROWS_AT_ONCE, drawn = 0;
        for (int64_t row = first; row < end; row++) drawn += 2 * kept[row];
        draw_words(engine, words, drawn);
        const uint32_t *pair = words;
        for (int64_t row = first; row < end; row++) {
            if (!kept[row]) continue;
            kept[row] = (pair[0] + pair[1] * 0x1p32) * 0x1p-64 < share;
            pair += 2;
        }
    }
}

typedef struct { float key; int32_t position; } Ticket;

static int by_falling_key(const void *first, const void *second) {
    const Ticket *a = first, *b = second;
    return a->key != b->key ? (a->key < b->key ? 1 : -1) : a->position - b->position;
}

/* Orders the positions by Efraimidis and Spirakis's keys, log(uniform) / weight. */
static Status order_by_weight(const Growth *growth, Engine *engine, const int32_t *columns,
                              int32_t *order, int32_t n) {
    Ticket *tickets = malloc(n * sizeof *tickets);
    if (!tickets) return OUT_OF_MEMORY;
    for (int32_t i = 0; i < n; i++) {
        float uniform = fminf((float)draw_word(engine) * 0x1p-32f, 1 - 0x1p-24f);
        float weight = fmaxf(growth->feature_weights[columns[i]], 1e-6f);
        tickets[i] = (Ticket){log_f(uniform) / weight, i};
    }
    qsort(tickets, n, sizeof *tickets, by_falling_key);
    for (int32_t i = 0; i < n; i++) order[i] = tickets[i].position;
    free(tickets);
    return DONE;
}

EXPORT Status sample_columns(const Growth *growth, Engine *engine, Engine *weighted_engine,
                             float share, int32_t *columns, int32_t *n) {
    if (share == 1) return DONE;
    int32_t size = *n, wanted = (int32_t)(share * (float)size);
    wanted = wanted < 1 ? 1 : wanted > size ? size : wanted;
    int32_t *order = malloc(size * (sizeof *order + 1));
    if (!order) return OUT_OF_MEMORY;
    Status status = DONE;
    for (int32_t i = 0; i < size; i++) order[i] = i;
    if (growth->feature_weights) {
        status = order_by_weight(growth, weighted_engine, columns, order, size);
    } else {
        shuffle(engine, growth->shuffle, order, size);
    }
    uint8_t *chosen = memset(order + size, false, size);
    for (int32_t i = 0; i < wanted; i++) chosen[order[i]] = true;
    *n = 0;
    for (int32_t i = 0; i < size; i++) {
        columns[*n] = columns[i];
        *n += chosen[i];
    }
    free(order);
    return status;
}
