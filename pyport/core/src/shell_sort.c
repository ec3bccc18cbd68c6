/* Shell's sort with Knuth's gaps. It is unstable, and R's `merge` shows how it leaves ties. */
#include "core.h"

/* Sorts `rows`, which are positions in `keys`. */
EXPORT void shell_sort(int64_t n, const int64_t *keys, int64_t *rows) {
    int64_t gap = 1;
    while (gap <= n / 9) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
        for (int64_t i = gap; i < n; i++) {
            int64_t row = rows[i], j = i;
            for (; j >= gap && keys[rows[j - gap]] > keys[row]; j -= gap) rows[j] = rows[j - gap];
            rows[j] = row;
        }
    }
}
