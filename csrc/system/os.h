/* All that differs between Windows and the POSIX systems. */
#ifndef CR_OS_H
#define CR_OS_H

#include "../base.h"

typedef void Action(void);

enum { BRIEF_MILLISECONDS = 100 };

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <malloc.h>
#include <process.h>
#include <windows.h>

#define EXPORTED __declspec(dllexport)

typedef SRWLOCK Lock;
typedef CONDITION_VARIABLE Condition;
#define NEW_LOCK SRWLOCK_INIT
#define NEW_CONDITION CONDITION_VARIABLE_INIT

INLINE void lock_take(Lock *lock) { AcquireSRWLockExclusive(lock); }
INLINE bool lock_try(Lock *lock) { return TryAcquireSRWLockExclusive(lock); }
INLINE void lock_release(Lock *lock) { ReleaseSRWLockExclusive(lock); }
INLINE void condition_signal(Condition *condition) { WakeConditionVariable(condition); }
INLINE void condition_wait(Condition *condition, Lock *lock) {
    SleepConditionVariableSRW(condition, lock, INFINITE, 0);
}
INLINE void condition_wait_briefly(Condition *condition, Lock *lock) {
    SleepConditionVariableSRW(condition, lock, BRIEF_MILLISECONDS, 0);
}

static inline void thread_main(void *action) { ((Action *)action)(); }
INLINE bool thread_start(Action *action) {
    return _beginthread(thread_main, 0, (void *)action) != (uintptr_t)-1;
}

INLINE void in_forked_child(Action *action) { (void)action; }

INLINE double clock_seconds(void) {
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (double)ticks.QuadPart / (double)per_second.QuadPart;
}

INLINE void *aligned_new(size_t alignment, size_t bytes) {
    return _aligned_malloc(bytes, alignment);
}
INLINE void aligned_delete(void *memory) { _aligned_free(memory); }

#else
#include <pthread.h>
#include <signal.h>
#include <time.h>

#define EXPORTED __attribute__((visibility("default")))

typedef pthread_mutex_t Lock;
typedef pthread_cond_t Condition;
#define NEW_LOCK PTHREAD_MUTEX_INITIALIZER
#define NEW_CONDITION PTHREAD_COND_INITIALIZER

INLINE void lock_take(Lock *lock) { pthread_mutex_lock(lock); }
INLINE bool lock_try(Lock *lock) { return !pthread_mutex_trylock(lock); }
INLINE void lock_release(Lock *lock) { pthread_mutex_unlock(lock); }
INLINE void condition_signal(Condition *condition) { pthread_cond_signal(condition); }
INLINE void condition_wait(Condition *condition, Lock *lock) { pthread_cond_wait(condition, lock); }
INLINE void condition_wait_briefly(Condition *condition, Lock *lock) {
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += BRIEF_MILLISECONDS * 1000000;
    end.tv_sec += end.tv_nsec / 1000000000, end.tv_nsec %= 1000000000;
    pthread_cond_timedwait(condition, lock, &end);
}

static inline void *thread_main(void *action) {
    ((Action *)action)();
    return NULL;
}

/* The thread is detached, and blocks all signals, which are the interpreter's business. */
INLINE bool thread_start(Action *action) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    const bool started = !pthread_create(&thread, NULL, thread_main, (void *)action);
    if (started)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

INLINE void in_forked_child(Action *action) { pthread_atfork(NULL, NULL, action); }

INLINE double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

INLINE void *aligned_new(size_t alignment, size_t bytes) {
    void *memory;
    return posix_memalign(&memory, alignment, bytes) ? NULL : memory;
}
INLINE void aligned_delete(void *memory) { free(memory); }

#endif
#endif
