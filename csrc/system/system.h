/* What the engine needs of the operating system: threads, scratch memory and a clock. */
#ifndef CR_SYSTEM_H
#define CR_SYSTEM_H

#include "../base.h"

/* Calls work(context, 0) on this thread, and work(context, i) for some or all of the other i
 * below `threads` on the pool's. Any one call must be able to finish the job: the others may come
 * late, or not at all if the pool is busy with another caller or cannot start threads.
 * While it waits for the others, this thread calls `idle`, if there is one, a few times a second.
 * Their work may take minutes, and only this thread can notice Ctrl-C. */
void pool_run(int threads, void (*work)(void *context, int index), void (*idle)(void *context),
              void *context);

/* Asks a call's `interrupted`, if it has one, a few times a second and until it says yes. */
typedef struct {
    bool (*interrupted)(void);
    double next_poll; /* 0 until the clock is first read */
} Watch;

bool watch_fires(Watch *watch);

/* Memory aligned to a cache line, or NULL. What is returned is kept for the next call with that
 * index, which spares it the page faults. */
char *scratch_borrow(int index, size_t bytes);
void scratch_return(int index, char *scratch);

#endif
