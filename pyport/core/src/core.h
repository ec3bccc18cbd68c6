/* What every file of the core shares. Python has validated whatever reaches it. */
#ifndef PYPORT_CORE_H
#define PYPORT_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT __attribute__((visibility("default")))
#endif

/* A condition that no processor can predict, and so should not be compiled to a branch. */
#ifdef __clang__
#define COIN_TOSS(condition) __builtin_unpredictable(condition)
#else
#define COIN_TOSS(condition) (condition)
#endif

/* The result of a function that allocates. */
typedef enum { DONE, OUT_OF_MEMORY } Status;

/* Compressed rows. An entry that is not stored, or is NaN, is missing. Columns ascend in a row. */
typedef struct {
    int64_t n_rows, n_columns;
    const int64_t *starts; /* n_rows + 1 positions in the two arrays below */
    const int32_t *columns;
    const float *values;
} Matrix;

#endif
