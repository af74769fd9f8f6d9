/* The thread pool. It starts lazily, serves one caller at a time, and starts afresh in a forked
 * child, which inherits none of its threads. */
#include <stdatomic.h>

#include "os.h"
#include "system.h"

/* Waking a thread costs as much as a small resize, so one that expects news looks for it a while
 * first: long enough to outlast the few small images between two large ones. */
#define SPIN_SECONDS 300e-6
#define SECONDS_PER_POLL 0.1

typedef struct {
    Lock lock;
    Condition job_posted, job_done;
    int threads, sleepers;
    bool taken;
    void (*work)(void *, int);
    void *context;
    int joined;
    atomic_int seats, busy; /* written under the lock; a spinning thread reads them without */
} Pool;

#define EMPTY_POOL {.lock = NEW_LOCK, .job_posted = NEW_CONDITION, .job_done = NEW_CONDITION}

static Pool pool = EMPTY_POOL;

/* threadpoolctl knows the extension by this symbol. */
EXPORTED const char cyresample_pool = 0;

bool watch_fires(Watch *watch) {
    const double now = watch->interrupted ? clock_seconds() : 0;
    if (now <= watch->next_poll)
        return false;
    const bool fires = watch->next_poll && watch->interrupted();
    *watch = (Watch){fires ? NULL : watch->interrupted, now + SECONDS_PER_POLL};
    return fires;
}

/* Takes the lock, once the counter is zero or is not, as asked, or the time to spin is over. */
static void spin_then_lock(const atomic_int *counter, bool zero) {
    for (const double deadline = clock_seconds() + SPIN_SECONDS; clock_seconds() < deadline;)
        if (!atomic_load_explicit(counter, memory_order_relaxed) == zero && lock_try(&pool.lock))
            return;
    lock_take(&pool.lock);
}

static void serve(void) {
    for (;;) {
        spin_then_lock(&pool.seats, false);
        for (pool.sleepers++; !pool.seats;)
            condition_wait(&pool.job_posted, &pool.lock);
        pool.sleepers--;
        pool.seats--;
        pool.busy++;
        const int index = ++pool.joined;
        lock_release(&pool.lock);

        pool.work(pool.context, index);

        lock_take(&pool.lock);
        if (!--pool.busy)
            condition_signal(&pool.job_done);
        lock_release(&pool.lock);
    }
}

static void forget_threads(void) { pool = (Pool)EMPTY_POOL; }
__attribute__((constructor)) static void watch_forks(void) { in_forked_child(forget_threads); }

static bool post(int helpers, void (*work)(void *, int), void *context) {
    lock_take(&pool.lock);
    const bool available = !pool.taken;
    int to_wake = 0;
    if (available) {
        while (pool.threads < helpers && thread_start(serve))
            pool.threads++;
        pool.taken = true, pool.work = work, pool.context = context, pool.joined = 0;
        pool.seats = helpers;
        to_wake = (int)min_int(pool.sleepers, helpers - (pool.threads - pool.sleepers));
    }
    lock_release(&pool.lock);
    while (to_wake-- > 0)
        condition_signal(&pool.job_posted);
    return available;
}

static void withdraw(void (*idle)(void *), void *context) {
    lock_take(&pool.lock);
    pool.seats = 0;
    lock_release(&pool.lock);
    spin_then_lock(&pool.busy, true);
    while (pool.busy) {
        condition_wait_briefly(&pool.job_done, &pool.lock);
        if (pool.busy && idle) {
            lock_release(&pool.lock);
            idle(context);
            lock_take(&pool.lock);
        }
    }
    pool.taken = false;
    lock_release(&pool.lock);
}

void pool_run(int threads, void (*work)(void *context, int index), void (*idle)(void *context),
              void *context) {
    const bool posted = threads > 1 && post(threads - 1, work, context);
    work(context, 0);
    if (posted)
        withdraw(idle, context);
}
