/* Binning, a block of columns to a thread, in memory proportional to the stored entries. */
#include "bins.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "pages.h"
#include "parallel.h"
#include "sketch.h"

/* A block is worth a thread with this many entries in all, and in the average row. */
enum { LEAST_ENTRIES = 1 << 16, LEAST_WIDTH = 4 };
/* A column is also stored by itself if one row in this many has it. */
enum { LEAST_DENSITY = 8 };

typedef struct {
    const Growth *growth;
    const Matrix *matrix;
    const float *weights;
    int64_t *counts; /* of each column's values */
    Bins *bins;
    _Atomic Status status;
} Binning;

/* Where a row's entries from `column` on begin. */
static int64_t first_entry(const Matrix *m, int64_t row, int32_t column) {
    int64_t start = m->starts[row], n = m->starts[row + 1] - start;
    if (n == m->n_columns) return start + column;
    if (n == 0 || column == 0) return start;
    if (column == m->n_columns) return start + n;
    for (; n > 1; n -= n / 2)
        if (COIN_TOSS(m->columns[start + n / 2] < column)) start += n / 2;
    return start + (m->columns[start] < column);
}

/* Lists the block's values, and their rows' weights, by column. `ends` comes in as where each
 * column's list is to start. */
static void transpose(const Binning *job, const Block *block, int64_t *ends, float *values,
                      float *weights) {
    const Matrix *m = job->matrix;
    for (int64_t row = 0; row < m->n_rows; row++) {
        int64_t end = first_entry(m, row, block->end_column);
        for (int64_t i = first_entry(m, row, block->first_column); i < end; i++) {
            if (isnan(m->values[i])) continue;
            int64_t at = ends[m->columns[i] - block->first_column]++;
            values[at] = m->values[i];
            if (weights) weights[at] = job->weights[row];
        }
    }
}

static Status sketch_columns(const Binning *job, Block *block, const float *values,
                             const float *weights) {
    float *edges = block->edges;
    for (int32_t c = block->first_column; c < block->end_column; c++) {
        BinnedColumn *column = &job->bins->columns[c];
        int64_t n = job->counts[c], n_rows = job->matrix->n_rows;
        if (find_edges(job->growth, values, weights, n, edges, &column->n_bins))
            return OUT_OF_MEMORY;
        column->block = (int32_t)(block - job->bins->blocks);
        column->first_bin = block->n_bins;
        column->edges = edges;
        block->n_bins += column->n_bins;
        edges += column->n_bins + 1;
        values += n;
        if (weights) weights += n;
        if (n * LEAST_DENSITY < n_rows || column->n_bins >= NO_BIN) continue;
        if (!(column->bin_of_row = malloc(n_rows * sizeof(uint16_t)))) return OUT_OF_MEMORY;
        memset(column->bin_of_row, 0xff, n_rows * sizeof(uint16_t));
    }
    return DONE;
}

/* The value of a row without weight may lie beyond the edges, and then joins the nearest bin. */
static inline int32_t bin_of(const BinnedColumn *column, float value) {
    int32_t bin = 0;
    for (int32_t n = column->n_bins; n > 1; n -= n / 2)
        if (COIN_TOSS(column->edges[bin + n / 2] <= value)) bin += n / 2;
    return bin;
}

static void fill_rows(const Binning *job, Block *block) {
    const Matrix *m = job->matrix;
    bool narrow = is_narrow(block);
    int64_t filled = block->starts[0] = 0;
    for (int64_t row = 0; row < m->n_rows; row++) {
        int64_t end = first_entry(m, row, block->end_column);
        for (int64_t i = first_entry(m, row, block->first_column); i < end; i++) {
            if (isnan(m->values[i])) continue;
            const BinnedColumn *column = &job->bins->columns[m->columns[i]];
            int32_t bin = bin_of(column, m->values[i]);
            if (narrow) ((uint16_t *)block->bins)[filled++] = (uint16_t)(column->first_bin + bin);
            else ((int32_t *)block->bins)[filled++] = column->first_bin + bin;
            if (column->bin_of_row) column->bin_of_row[row] = (uint16_t)bin;
        }
        block->starts[row + 1] = filled;
    }
    void *shrunk = narrow ? realloc(block->bins, (filled + 1) * sizeof(uint16_t)) : NULL;
    if (shrunk) block->bins = shrunk;
}

static void bin_block(void *context, int64_t index, int32_t thread) {
    (void)thread;
    Binning *job = context;
    Block *block = &job->bins->blocks[index];
    int64_t n_entries = 0, n_edges = 0;
    int64_t *ends = malloc((block->end_column - block->first_column) * sizeof *ends);
    for (int32_t c = block->first_column; ends && c < block->end_column; c++) {
        ends[c - block->first_column] = n_entries;
        n_entries += job->counts[c];
        n_edges += most_bins(job->counts[c], job->growth->max_bin) + 1;
    }
    /* The values are sketched where their bins will then be. */
    float *values = allocate_large((n_entries + 1) * sizeof *values);
    float *weights = job->weights ? malloc((n_entries + 1) * sizeof *weights) : NULL;
    block->bins = values;
    block->starts = allocate_large((job->matrix->n_rows + 1) * sizeof *block->starts);
    block->edges = n_edges < INT32_MAX ? malloc(n_edges * sizeof *block->edges) : NULL;
    bool done = ends && values && (weights || !job->weights) && block->starts && block->edges;
    if (done) transpose(job, block, ends, values, weights);
    done = done && sketch_columns(job, block, values, weights) == DONE;
    free(ends);
    free(weights);
    if (done) fill_rows(job, block);
    else job->status = OUT_OF_MEMORY;
}

/* Cuts the columns into at most `wanted` blocks, of about as many entries each. */
static void lay_out(Bins *bins, const int64_t *counts, int64_t wanted) {
    int64_t seen = 0;
    for (int32_t c = 0, first = 0; c < bins->n_columns; c++) {
        seen += counts[c];
        int32_t next = bins->n_blocks + 1;
        bool has_its_share = next < wanted && seen * wanted >= next * bins->n_entries;
        if (has_its_share || c + 1 == bins->n_columns) {
            bins->blocks[bins->n_blocks++] = (Block){.first_column = first, .end_column = c + 1};
            first = c + 1;
        }
    }
}

Status bin_matrix(const Growth *growth, const Matrix *matrix, const float *weights,
                  int32_t n_threads, Bins *bins) {
    bins->n_rows = (int32_t)matrix->n_rows;
    bins->n_columns = (int32_t)matrix->n_columns;
    bins->columns = calloc(bins->n_columns, sizeof *bins->columns);
    bins->blocks = calloc(n_threads, sizeof *bins->blocks);
    Binning job = {growth, matrix, weights, calloc(bins->n_columns, sizeof(int64_t)), bins, DONE};
    if (bins->columns && bins->blocks && job.counts) {
        for (int64_t i = 0, end = matrix->starts[matrix->n_rows]; i < end; i++)
            job.counts[matrix->columns[i]] += !isnan(matrix->values[i]);
        for (int32_t c = 0; c < bins->n_columns; c++) bins->n_entries += job.counts[c];
        int64_t least = matrix->n_rows * LEAST_WIDTH;
        int64_t worthwhile = bins->n_entries / (least > LEAST_ENTRIES ? least : LEAST_ENTRIES);
        lay_out(bins, job.counts, worthwhile < n_threads ? worthwhile : n_threads);
        run_jobs(n_threads, bins->n_blocks, bin_block, &job);
    } else {
        job.status = OUT_OF_MEMORY;
    }
    free(job.counts);
    return job.status;
}

void free_bins(Bins *bins) {
    for (int32_t c = 0; bins->columns && c < bins->n_columns; c++)
        free(bins->columns[c].bin_of_row);
    for (int32_t b = 0; b < bins->n_blocks; b++) {
        free(bins->blocks[b].starts);
        free(bins->blocks[b].bins);
        free(bins->blocks[b].edges);
    }
    free(bins->columns);
    free(bins->blocks);
}
