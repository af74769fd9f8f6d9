#define _POSIX_C_SOURCE 200809L

#include <stdatomic.h>

#include "system.h"

enum { LINE = 64, LARGEST_KEPT = 4 << 20 };

#ifdef CR_EXACT_SCRATCH /* A memory checker sees overruns only in a block of the right size. */
enum { EXACT = true };
#else
enum { EXACT = false };
#endif

/* Lies just before the memory that is lent. */
typedef struct {
    size_t bytes;
} Label;

static _Atomic(char *) kept[CR_MAX_THREADS];
_Thread_local int scratch_home;

static Label *label(char *scratch) { return (Label *)scratch - 1; }

static void discard(char *scratch) {
    if (scratch)
        free(scratch - LINE);
}

char *scratch_borrow(int index, size_t bytes) {
    char *old = atomic_exchange(&kept[scratch_home + index], NULL);
    if (old && (EXACT ? label(old)->bytes == bytes : label(old)->bytes >= bytes))
        return old;
    discard(old);
    void *allocation;
    if (posix_memalign(&allocation, LINE, LINE + bytes))
        return NULL;
    char *scratch = (char *)allocation + LINE;
    label(scratch)->bytes = bytes;
    return scratch;
}

void scratch_return(int index, char *scratch) {
    discard(label(scratch)->bytes > LARGEST_KEPT
                ? scratch
                : atomic_exchange(&kept[scratch_home + index], scratch));
}
