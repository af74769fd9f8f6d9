#include <stdatomic.h>

#include "arena.h"
#include "os.h"
#include "system.h"

/* A block with fences is not kept: they would stand in the wrong places for the next call. */
enum { LINE = 64, LARGEST_KEPT = FENCE_BYTES ? 0 : 4 << 20 };

typedef struct {
    size_t bytes;
    _Alignas(LINE) char memory[];
} Block;

/* These point at the start of each block, so that a leak checker finds even an empty one.
 * Nothing here is thread-local: glibc aborts if it has no memory for a thread's first use. */
static _Atomic(Block *) kept[CR_MAX_THREADS];

char *scratch_borrow(int index, size_t bytes) {
    Block *block = atomic_exchange(&kept[index], NULL);
    if (block && block->bytes >= bytes)
        return block->memory;
    aligned_delete(block);
    if (!(block = aligned_new(LINE, sizeof(Block) + bytes)))
        return NULL;
    block->bytes = bytes;
    return block->memory;
}

void scratch_return(int index, char *scratch) {
    Block *block = (Block *)(scratch - offsetof(Block, memory));
    if (block->bytes <= LARGEST_KEPT)
        block = atomic_exchange(&kept[index], block);
    aligned_delete(block);
}
