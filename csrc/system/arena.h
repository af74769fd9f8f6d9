/* Memory that is handed out piece by piece and freed all at once. */
#ifndef CR_ARENA_H
#define CR_ARENA_H

#include "system.h"

/* AddressSanitizer sees an overrun only at the end of a block, or at a fence within one. */
#ifdef CR_EXACT_SCRATCH
#include <sanitizer/asan_interface.h>
enum { FENCE_BYTES = 64 };
INLINE void raise_fence(const char *place) { ASAN_POISON_MEMORY_REGION(place, FENCE_BYTES); }
#else
enum { FENCE_BYTES = 0 };
INLINE void raise_fence(const char *place) { (void)place; }
#endif

typedef struct {
    struct Chunk *chunks;
    char *next;
    size_t left, bytes;
    Watch *watch; /* Optional. Long tables keep asking for more, so it is there that they stop. */
} Arena;

/* Uninitialised; aligned to a cache line if it is at least that long. NULL when memory is out,
 * or the watch fires. */
void *arena_take(Arena *arena, int64_t count, size_t item_bytes);
void arena_free(Arena *arena);

/* Points `target` at `count` new items, or returns CR_NO_MEMORY from the calling function. */
#define TAKE(arena, target, count)                                                                 \
    TRY(((target) = arena_take(arena, count, sizeof *(target))) ? CR_OK : CR_NO_MEMORY)

#endif
