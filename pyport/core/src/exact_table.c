/* The training matrix by sorted columns, and by each row's bins. Its size is proportional to the
 * stored entries, however wide the matrix is. */
#include <stdlib.h>
#include <string.h>

#include "exact.h"
#include "pages.h"

/* A column that fewer than one row in so many has is rare, and lists its rows. */
enum { RARITY = 8 };

static bool is_rare(const SortedTable *table, const Column *column) {
    return column->size < table->n_rows / RARITY;
}

static Status transpose(SortedTable *table, const Matrix *matrix) {
    Column *columns = table->columns = calloc(table->n_columns, sizeof *columns);
    if (!columns) return OUT_OF_MEMORY;
    int64_t n_stored = matrix->starts[matrix->n_rows], n_positions = 0;
    for (int64_t i = 0; i < n_stored; i++)
        columns[matrix->columns[i]].size += !isnan(matrix->values[i]);
    for (Column *column = columns; column < columns + table->n_columns; column++)
        n_positions += is_rare(table, column) ? 2 * column->size : table->n_rows;
    Entry *entries = table->entries = allocate_large((n_stored + 1) * sizeof *entries);
    int32_t *positions = table->positions = allocate_large((n_positions + 1) * sizeof *positions);
    if (!entries || !positions) return OUT_OF_MEMORY;

    for (Column *column = columns; column < columns + table->n_columns; column++) {
        column->sorted = entries;
        column->places = positions;
        column->rows = is_rare(table, column) ? positions + column->size : NULL;
        entries += column->size;
        positions += column->rows ? 2 * column->size : table->n_rows;
        column->size = 0;
    }
    for (int32_t row = 0; row < table->n_rows; row++) {
        for (int64_t i = matrix->starts[row]; i < matrix->starts[row + 1]; i++) {
            Column *column = &columns[matrix->columns[i]];
            if (!isnan(matrix->values[i]))
                column->sorted[column->size++] = (Entry){.row = row, .value = matrix->values[i]};
        }
    }
    return DONE;
}

/* Also counts the distinct values into `n_bins`. */
static void sort_column(void *context, int64_t index, int32_t thread) {
    (void)thread;
    SortedTable *table = context;
    Column *column = &table->columns[index];
    Entry *sorted = column->sorted;
    if (!column->rows) memset(column->places, ABSENT, table->n_rows * sizeof *column->places);
    for (int32_t i = 0; column->rows && i < column->size; i++) {
        column->rows[i] = sorted[i].row;
        sorted[i].row = i;
    }
    sort_entries(sorted, column->size);
    int32_t distinct = 1;
    for (int32_t i = 0; i < column->size; i++) {
        column->places[sorted[i].row] = i;
        if (column->rows) sorted[i].row = column->rows[sorted[i].row];
        distinct += i > 0 && sorted[i].value != sorted[i - 1].value;
    }
    column->n_bins = distinct;
    /* R tries sending missing rows right only where it sees some, and in single precision. */
    float density = 1 - (float)(table->n_rows - column->size) / (float)table->n_rows;
    column->scans_upward = density < 1 && (distinct > 1 || column->size == 0);
}

/* Notes each bin's value and which is fullest. Returns the number of rows in the others. */
static int32_t describe_bins(SortedTable *table, Column *column) {
    int32_t bin = column->first_bin, most = table->n_rows - column->size;
    column->fullest_bin = bin + column->n_bins;
    for (int32_t first = 0, end = 0; first < column->size; first = end, bin++) {
        float value = table->bin_values[bin] = column->sorted[first].value;
        if (column->list != ABSENT) end = column->size;
        while (end < column->size && column->sorted[end].value == value) end++;
        if (end - first > most) {
            most = end - first;
            column->fullest_bin = bin;
        }
    }
    return table->n_rows - most;
}

static int32_t bin_of(const SortedTable *table, const Column *column, float value) {
    int32_t bin = column->first_bin;
    for (int32_t n = column->n_bins; n > 1; n -= n / 2)
        bin += table->bin_values[bin + n / 2] <= value ? n / 2 : 0;
    return bin;
}

/* `gappy` are the columns whose missing rows have to be counted. None of them is rare. */
static void list_row_bins(SortedTable *table, const Matrix *matrix, Indices gappy) {
    int32_t *next = table->row_bins;
    for (int32_t row = 0; row < table->n_rows; row++) {
        for (int64_t i = matrix->starts[row]; i < matrix->starts[row + 1]; i++) {
            const Column *column = &table->columns[matrix->columns[i]];
            *next = bin_of(table, column, matrix->values[i]);
            next += *next != column->fullest_bin && !isnan(matrix->values[i]);
        }
        for (int32_t i = 0; i < gappy.size; i++) {
            const Column *column = &table->columns[gappy.items[i]];
            *next = column->first_bin + column->n_bins;
            next += column->places[row] == ABSENT;
        }
        table->row_starts[row + 1] = next - table->row_bins;
    }
}

static Status make_bins(SortedTable *table, const Matrix *matrix, int32_t most_bins) {
    for (Column *column = table->columns; column < table->columns + table->n_columns; column++) {
        column->list = column->n_bins > most_bins ? table->n_lists++ : ABSENT;
        if (column->list != ABSENT) {
            column->n_bins = 1;
            table->n_listed += column->size;
        }
        if (table->n_bins >= INT32_MAX - column->n_bins) return OUT_OF_MEMORY;
        column->first_bin = table->n_bins;
        table->n_bins += column->n_bins + 1;
    }
    table->bin_values = calloc(table->n_bins, sizeof *table->bin_values);
    table->row_starts = calloc(table->n_rows + (size_t)1, sizeof *table->row_starts);
    Indices gappy = {malloc(table->n_columns * sizeof(int32_t)), 0};
    if (table->bin_values && table->row_starts && gappy.items) {
        int64_t n_counted = 0;
        for (int32_t j = 0; j < table->n_columns; j++) {
            Column *column = &table->columns[j];
            n_counted += describe_bins(table, column);
            bool counts_missing = column->fullest_bin < column->first_bin + column->n_bins;
            if (counts_missing && column->size < table->n_rows) gappy.items[gappy.size++] = j;
        }
        table->row_bins = allocate_large((n_counted + 1) * sizeof *table->row_bins);
        if (table->row_bins) list_row_bins(table, matrix, gappy);
    }
    free(gappy.items);
    return table->row_bins ? DONE : OUT_OF_MEMORY;
}

Status sort_table(SortedTable *table, const Matrix *matrix, int32_t most_bins, int32_t n_threads) {
    table->n_rows = (int32_t)matrix->n_rows;
    table->n_columns = (int32_t)matrix->n_columns;
    if (transpose(table, matrix)) return OUT_OF_MEMORY;
    run_jobs(n_threads, table->n_columns, sort_column, table);
    return make_bins(table, matrix, most_bins);
}

void free_sorted_table(SortedTable *table) {
    free(table->columns);
    free(table->entries);
    free(table->positions);
    free(table->bin_values);
    free(table->row_starts);
    free(table->row_bins);
}

void find_places(const Column *column, Indices rows, int32_t *places) {
    if (!column->rows) {
        for (int32_t i = 0; i < rows.size; i++) places[i] = column->places[rows.items[i]];
    } else if (rows.size < column->size) {
        for (int32_t i = 0; i < rows.size; i++) {
            int64_t at = find_index(column->rows, column->size, rows.items[i]);
            places[i] = at < 0 ? ABSENT : column->places[at];
        }
    } else {
        memset(places, ABSENT, rows.size * sizeof *places);
        for (int32_t at = 0; at < column->size; at++) {
            int64_t i = find_index(rows.items, rows.size, column->rows[at]);
            if (i >= 0) places[i] = column->places[at];
        }
    }
}
