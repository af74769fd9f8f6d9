/* The thread pool. It starts lazily, serves one caller at a time, and starts afresh in a forked
 * child, which inherits none of its threads. */
#define _POSIX_C_SOURCE 200809L

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>

#include "system.h"

/* Waking a thread costs as much as a small resize, so one that expects news looks for it a while
 * first: long enough to outlast the few small images between two large ones. */
#define SPIN_SECONDS 300e-6
#define SECONDS_PER_POLL 0.1

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t job_posted, job_done;
    int threads, sleepers;
    bool taken;
    void (*work)(void *, int);
    void *context;
    int joined;
    atomic_int seats, busy; /* written under the lock; a spinning thread reads them without */
} Pool;

#define EMPTY_POOL                                                                                 \
    {.lock = PTHREAD_MUTEX_INITIALIZER,                                                            \
     .job_posted = PTHREAD_COND_INITIALIZER,                                                       \
     .job_done = PTHREAD_COND_INITIALIZER}

static Pool pool = EMPTY_POOL;

static double system_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool watch_fires(Watch *watch) {
    const double now = watch->interrupted ? system_seconds() : 0;
    if (now <= watch->next_poll)
        return false;
    const bool fires = watch->next_poll && watch->interrupted();
    *watch = (Watch){fires ? NULL : watch->interrupted, now + SECONDS_PER_POLL};
    return fires;
}

/* Takes the lock, once the counter is zero or is not, as asked, or the time to spin is over. */
static void spin_then_lock(const atomic_int *counter, bool zero) {
    for (const double deadline = system_seconds() + SPIN_SECONDS; system_seconds() < deadline;)
        if (!atomic_load_explicit(counter, memory_order_relaxed) == zero &&
            !pthread_mutex_trylock(&pool.lock))
            return;
    pthread_mutex_lock(&pool.lock);
}

static void *serve(void *unused) {
    for (;;) {
        spin_then_lock(&pool.seats, false);
        for (pool.sleepers++; !pool.seats;)
            pthread_cond_wait(&pool.job_posted, &pool.lock);
        pool.sleepers--;
        pool.seats--;
        pool.busy++;
        const int index = ++pool.joined;
        pthread_mutex_unlock(&pool.lock);

        pool.work(pool.context, index);

        pthread_mutex_lock(&pool.lock);
        if (!--pool.busy)
            pthread_cond_signal(&pool.job_done);
        pthread_mutex_unlock(&pool.lock);
    }
    return unused;
}

static void forget_threads(void) { pool = (Pool)EMPTY_POOL; }
static void watch_forks(void) { pthread_atfork(NULL, NULL, forget_threads); }

/* The new threads block all signals, which are the interpreter's business. */
static void start_threads(int count) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pthread_t thread; pool.threads < count && !pthread_create(&thread, NULL, serve, NULL);
         pool.threads++)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool post(int helpers, void (*work)(void *, int), void *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&pool.lock);
    const bool available = !pool.taken;
    int to_wake = 0;
    if (available) {
        if (pool.threads < helpers)
            start_threads(helpers);
        pool.taken = true, pool.work = work, pool.context = context, pool.joined = 0;
        pool.seats = helpers;
        to_wake = (int)min_int(pool.sleepers, helpers - (pool.threads - pool.sleepers));
    }
    pthread_mutex_unlock(&pool.lock);
    while (to_wake-- > 0)
        pthread_cond_signal(&pool.job_posted);
    return available;
}

static void withdraw(void) {
    pthread_mutex_lock(&pool.lock);
    pool.seats = 0;
    pthread_mutex_unlock(&pool.lock);
    spin_then_lock(&pool.busy, true);
    while (pool.busy)
        pthread_cond_wait(&pool.job_done, &pool.lock);
    pool.taken = false;
    pthread_mutex_unlock(&pool.lock);
}

void pool_run(int threads, void (*work)(void *context, int index), void *context) {
    const bool posted = threads > 1 && post(threads - 1, work, context);
    work(context, 0);
    if (posted)
        withdraw();
}
