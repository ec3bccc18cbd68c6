/* Delimited text as data.table's fread takes it: cut into fields, and its numbers read. */
#include <stdlib.h>
#include <string.h>

#include "extended.h"

/* Each column is kept as its distinct fields and a code per row. The table that finds a repeat is
 * small enough for the cache and is emptied when half full, so a field can be listed again. */
enum { SLOT_BITS = 12, SLOTS = 1 << SLOT_BITS };

typedef struct {
    uint32_t start, size;
    uint64_t head; /* its first 8 bytes */
} Field;

typedef struct {
    uint32_t *codes, *slots; /* a slot holds a code plus 1, or 0 */
    Field *fields;
    uint32_t count;
} Column;

typedef enum { WHOLE, NO_MEMORY, BAD_QUOTE, TOO_FEW, TOO_MANY, BLANK_LINE } Outcome;

static inline uint64_t word_at(const uint8_t *at, uint32_t size) {
    uint64_t word;
    memcpy(&word, at, 8);
    return size < 8 ? word & (((uint64_t)1 << 8 * size) - 1) : word;
}

static inline uint32_t code_of(Column *column, const uint8_t *text, uint32_t start, uint32_t size) {
    const uint64_t odd = 0x9e3779b97f4a7c15, head = word_at(text + start, size);
    uint64_t hash = head * odd;
    for (uint32_t i = 8; i < size; i += 8)
        hash = (hash ^ hash >> 32 ^ word_at(text + start + i, size - i)) * odd;
    uint32_t slot = hash >> (64 - SLOT_BITS);
    for (; column->slots[slot]; slot = (slot + 1) % SLOTS) {
        const Field *seen = column->fields + column->slots[slot] - 1;
        if (seen->head == head && seen->size == size &&
            (size <= 8 || !memcmp(text + seen->start, text + start, size)))
            return column->slots[slot] - 1;
    }
    column->fields[column->count++] = (Field){start, size, head};
    column->slots[slot] = column->count;
    if (column->count % (SLOTS / 2) == 0) memset(column->slots, 0, SLOTS * sizeof(uint32_t));
    return column->count - 1;
}

/* The top bit of the first byte that matches is the lowest bit set. */
static inline uint64_t matches(uint64_t word, uint8_t byte) {
    const uint64_t ones = 0x0101010101010101;
    word ^= ones * byte;
    return (word - ones) & ~word & ones << 7;
}

/* The separator or line feed that ends the field, or NULL if its quotes are improper. */
static inline const uint8_t *field_end(const uint8_t *at, uint8_t separator, uint8_t quote) {
    while (*at == ' ') at++;
    if (*at == quote) {
        do {
            if (!(at = (const uint8_t *)strchr((const char *)at + 1, quote))) return NULL;
        } while (*++at == quote);
        while (*at != separator && (*at == ' ' || *at == '\t' || *at == '\r')) at++;
        return *at == separator || *at == '\n' ? at : NULL;
    }
    for (;; at += 8) {
        uint64_t word = word_at(at, 8), found = matches(word, separator) | matches(word, '\n');
        if (found) return at + __builtin_ctzll(found) / 8;
    }
}

static inline Outcome cut_row(const uint8_t *text, const uint8_t **next, int64_t row, int64_t width,
                              Column *columns, uint8_t separator, uint8_t quote, bool fill) {
    const uint8_t *at = *next;
    bool ended = false;
    for (Column *column = columns; column < columns + width; column++) {
        if (ended && !fill) return TOO_FEW;
        if (separator == ' ' && !ended)
            while (*at == ' ') at++;
        const uint8_t *end = ended ? at : field_end(at, separator, quote);
        if (!end) return BAD_QUOTE;
        column->codes[row] = code_of(column, text, (uint32_t)(at - text), (uint32_t)(end - at));
        if (ended) continue;
        if (separator == ' ' && *end == ' ') {
            const uint8_t *after = end + strspn((const char *)end, " \r");
            if (*after == '\n') end = after;
        }
        ended = *end == '\n';
        at = end + 1;
    }
    *next = at;
    return ended ? WHOLE : TOO_MANY;
}

/* The text ends in a line feed at `stop - 1`, and 8 bytes or more follow, of which the last is 0.
 * `codes` and `fields` have `max_rows` places for each column. `progress` receives the number of
 * rows and the start of the row that ended the reading. */
EXPORT int32_t cut_fields(const uint8_t *text, int64_t start, int64_t stop, int64_t width,
                          int64_t max_rows, uint8_t separator, uint8_t quote, bool fill,
                          bool skip_blank, uint32_t *codes, Field *fields, uint32_t *counts,
                          int64_t *progress) {
    Column *columns = malloc(width * sizeof(Column));
    uint32_t *slots = calloc(width * SLOTS, sizeof(uint32_t));
    Outcome outcome = columns && slots ? WHOLE : NO_MEMORY;
    for (int64_t j = 0; j < width && !outcome; j++)
        columns[j] = (Column){codes + j * max_rows, slots + j * SLOTS, fields + j * max_rows, 0};
    int64_t row = 0;
    for (const uint8_t *at = text + start; at < text + stop && row < max_rows && !outcome;) {
        progress[1] = at - text;
        const uint8_t *first = at + strspn((const char *)at, separator == '\t' ? " \r" : " \t\r");
        if (*first == '\n' && skip_blank) at = first + 1;
        else if (*first == '\n' && !fill && width > 1) outcome = BLANK_LINE;
        else outcome = cut_row(text, &at, row++, width, columns, separator, quote, fill);
    }
    progress[0] = row;
    for (int64_t j = 0; j < width && !outcome; j++) counts[j] = columns[j].count;
    free(columns);
    free(slots);
    return outcome;
}

enum { INT32 = 1, INT64 = 2, DOUBLE = 4 };
enum { DIGITS_KEPT = 18, LARGEST_POWER = 300, LARGEST_EXPONENT = 350 };

static inline bool is_digit(uint8_t byte) { return byte >= '0' && byte <= '9'; }
static inline bool is_blank(uint8_t byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }

static uint8_t read_integer(const uint8_t *at, const uint8_t *end, int64_t *out) {
    uint64_t value = 0;
    if (at == end) return 0;
    for (; at < end; at++) {
        if (!is_digit(*at) || value > INT64_MAX / 10) return 0;
        value = 10 * value + (*at - '0');
    }
    *out = (int64_t)(value & INT64_MAX);
    return value <= INT32_MAX ? INT32 | INT64 : value <= INT64_MAX ? INT64 : 0;
}

static Extended scaled(Extended x, int64_t exponent, const Extended *powers) {
    if (exponent < 0) return extended_quotient(x, powers[-exponent]);
    return exponent ? extended_product(x, powers[exponent]) : x;
}

/* The first 18 significant digits, scaled in extended precision. */
static uint8_t read_double(const uint8_t *at, const uint8_t *end, uint8_t mark,
                           const Extended *powers, double *out) {
    uint64_t value = 0;
    int64_t exponent = 0, kept = 0, digits = 0;
    bool pointed = false;
    for (; at < end && (is_digit(*at) || (*at == mark && !pointed)); at++) {
        if (*at == mark) {
            pointed = true;
            continue;
        }
        digits++;
        if (kept < DIGITS_KEPT) {
            value = 10 * value + (*at - '0');
            kept += value > 0;
            exponent -= pointed;
        } else {
            exponent += !pointed;
        }
    }
    if (!digits || (at == end && !pointed && exponent)) return 0; /* a long code stays text */
    if (at < end) {
        if (*at != 'e' && *at != 'E') return 0;
        bool negative = ++at < end && *at == '-';
        at += at < end && (*at == '-' || *at == '+');
        int64_t stated;
        if (end - at > 3 || !read_integer(at, end, &stated)) return 0;
        exponent += negative ? -stated : stated;
    }
    if (llabs(exponent) > LARGEST_EXPONENT) return 0;
    int64_t last = llabs(exponent) <= LARGEST_POWER ? exponent
                   : exponent < 0                   ? -LARGEST_POWER
                                                    : LARGEST_POWER;
    Extended partly = scaled(extended_of_integer(value), exponent - last, powers);
    *out = nearest_double(scaled(partly, last, powers));
    return DOUBLE;
}

/* For each field, the types that can hold it, and its value in them. `powers` are those of 10. */
EXPORT void read_numbers(const uint8_t *text, int64_t n, const Field *fields, uint8_t mark,
                         uint8_t quote, const Extended *powers, uint8_t *types, int64_t *integers,
                         double *doubles) {
    for (int64_t i = 0; i < n; i++) {
        const uint8_t *at = text + fields[i].start, *end = at + fields[i].size;
        while (at < end && is_blank(*at)) at++;
        while (at < end && is_blank(end[-1])) end--;
        if (end - at >= 2 && *at == quote && end[-1] == quote) at++, end--;
        bool negative = at < end && *at == '-';
        at += at < end && (*at == '-' || *at == '+');
        integers[i] = 0, doubles[i] = NAN;
        types[i] = read_integer(at, end, integers + i);
        types[i] |= read_double(at, end, mark, powers, doubles + i);
        if (negative) integers[i] = -integers[i], doubles[i] = -doubles[i];
    }
}
