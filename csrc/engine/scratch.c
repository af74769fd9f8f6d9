#include <stdatomic.h>

#include "system.h"

enum { LINE = 64, LARGEST_KEPT = 4 << 20 };

/* Lies just before the memory that is lent. */
typedef struct {
    void *allocation;
    size_t bytes;
} Label;

static _Atomic(char *) kept[CR_MAX_THREADS];

static Label *label(char *scratch) { return (Label *)scratch - 1; }

static void discard(char *scratch) {
    if (scratch)
        free(label(scratch)->allocation);
}

char *scratch_borrow(int index, size_t bytes) {
#ifndef CR_EXACT_SCRATCH /* A memory checker can only see past the end of a block of the right     \
                            size. */
    char *old = atomic_exchange(&kept[index], NULL);
    if (old && label(old)->bytes >= bytes)
        return old;
    discard(old);
#else
    (void)index;
#endif
    char *allocation = malloc(bytes + sizeof(Label) + LINE);
    if (!allocation)
        return NULL;
    char *scratch = allocation + sizeof(Label);
    scratch += -(uintptr_t)scratch & (LINE - 1);
    *label(scratch) = (Label){allocation, bytes};
    return scratch;
}

void scratch_return(int index, char *scratch) {
    discard(label(scratch)->bytes > LARGEST_KEPT ? scratch
                                                 : atomic_exchange(&kept[index], scratch));
}
