/* Threads that last for one call, so that nothing spins between calls or is lost in a fork. */
#include "parallel.h"

#include <stdatomic.h>

typedef struct {
    Job *job;
    void *context;
    int64_t n_jobs;
    _Atomic int64_t next_job;
    _Atomic int32_t next_thread;
} Queue;

static void work_through(Queue *queue) {
    int32_t thread = queue->next_thread++;
    for (int64_t index; (index = queue->next_job++) < queue->n_jobs;)
        queue->job(queue->context, index, thread);
}

#ifdef _WIN32
#include <windows.h>

typedef HANDLE Thread;

static DWORD WINAPI enter(void *queue) {
    work_through(queue);
    return 0;
}

static bool start(Thread *thread, Queue *queue) {
    return (*thread = CreateThread(NULL, 0, enter, queue, 0, NULL)) != NULL;
}

static void join(Thread thread) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}
#else
#include <pthread.h>

typedef pthread_t Thread;

static void *enter(void *queue) {
    work_through(queue);
    return NULL;
}

static bool start(Thread *thread, Queue *queue) {
    return pthread_create(thread, NULL, enter, queue) == 0;
}

static void join(Thread thread) { pthread_join(thread, NULL); }
#endif

void run_jobs(int32_t n_threads, int64_t n_jobs, Job *job, void *context) {
    if (n_threads <= 1 || n_jobs <= 1) {
        for (int64_t index = 0; index < n_jobs; index++) job(context, index, 0);
        return;
    }
    Queue queue = {job, context, n_jobs, 0, 0};
    Thread helpers[MAX_THREADS];
    int32_t started = 0;
    while (started + 1 < n_threads && started + 1 < n_jobs && started + 1 < MAX_THREADS &&
           start(&helpers[started], &queue))
        started++;
    work_through(&queue);
    while (started > 0) join(helpers[--started]);
}
