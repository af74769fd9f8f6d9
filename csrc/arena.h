/* Memory that is handed out piece by piece and freed all at once. */
#ifndef CR_ARENA_H
#define CR_ARENA_H

#include "base.h"

typedef struct {
    struct Chunk *chunks;
    char *next;
    size_t left, bytes;
} Arena;

/* Uninitialised; aligned to a cache line if it is at least that long. NULL when memory is out. */
void *arena_take(Arena *arena, int64_t count, size_t item_bytes);
void arena_free(Arena *arena);

/* Points `target` at `count` new items, or returns CR_NO_MEMORY from the calling function. */
#define TAKE(arena, target, count)                                                                 \
    TRY(((target) = arena_take(arena, count, sizeof *(target))) ? CR_OK : CR_NO_MEMORY)

#endif
