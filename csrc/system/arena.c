#include "arena.h"

enum { LINE = 64, SMALLEST_CHUNK = 8 << 10, LARGEST_SPARE = 1 << 20 };

struct Chunk {
    struct Chunk *previous;
};

void *arena_take(Arena *arena, int64_t count, size_t item_bytes) {
    size_t bytes;
    if (__builtin_mul_overflow(count, item_bytes, &bytes) || bytes > PTRDIFF_MAX / 2)
        return NULL;
    const size_t mask = (bytes >= LINE ? LINE : 16) - 1;
    bytes += FENCE_BYTES;
    if (bytes + mask > arena->left) {
        const size_t spare = (size_t)clamp_int(arena->bytes / 4, SMALLEST_CHUNK, LARGEST_SPARE);
        const size_t room = (bytes > spare ? bytes : spare) + mask;
        const bool stops = arena->watch && watch_fires(arena->watch);
        struct Chunk *chunk = stops ? NULL : malloc(sizeof *chunk + room);
        if (!chunk)
            return NULL;
        chunk->previous = arena->chunks;
        *arena = (Arena){chunk, (char *)(chunk + 1), room, arena->bytes + room, arena->watch};
    }
    const size_t padding = -(uintptr_t)arena->next & mask;
    char *piece = arena->next + padding;
    arena->next = piece + bytes;
    arena->left -= padding + bytes;
    raise_fence(arena->next - FENCE_BYTES);
    return piece;
}

void arena_free(Arena *arena) {
    for (struct Chunk *chunk = arena->chunks, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
    *arena = (Arena){0};
}
