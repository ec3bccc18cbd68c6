/* Independent jobs on several threads. */
#ifndef PYPORT_PARALLEL_H
#define PYPORT_PARALLEL_H

#include "core.h"

enum { MAX_THREADS = 64 };

/* `thread` is below the number asked for, and no two jobs have the same one at the same time. */
typedef void Job(void *context, int64_t index, int32_t thread);

/* Runs jobs 0 to `n_jobs` - 1, handed out in order, and returns when all are done. The caller
 * works too, and does the share of any thread that cannot be started. Starting one takes about
 * 50 microseconds, so small work should ask for a single thread. */
void run_jobs(int32_t n_threads, int64_t n_jobs, Job *job, void *context);

#endif
