/* Moving samples between layouts, for the load and store stages. */
#include "tier.h"

static void shuffle(const Shuffle *s, char *to, Address from, int64_t count) {
    char repeated[VECTOR_BYTES];
    UNROLLED for (int i = 0; i < VECTOR_BYTES; i += WINDOW_BYTES)
        memcpy(repeated + i, s->index, WINDOW_BYTES);
    const vec index = load(repeated);
    const ptrdiff_t from_step = s->from_step, to_step = s->to_step;
    for (int64_t i = 0; i < count; i++, to += to_step, from += from_step) {
        const vec v = select_bytes(load_windows(from, (int64_t[2]){0}, false), index);
        if (WINDOWS > 1)
            store_first_half(to, v);
        else
            store(to, v);
    }
}

/* Plain loops, which the compiler vectorises because it knows their sizes. */
INLINE void weave(int size, int channels, bool splits, char *restrict pixels, char *restrict a,
                  char *restrict b, char *restrict c, char *restrict d, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        UNROLLED for (int k = 0; k < channels; k++) {
            char *const plane = (k == 0 ? a : k == 1 ? b : k == 2 ? c : d) + i * size;
            char *const sample = pixels + (i * channels + k) * size;
            memcpy(splits ? plane : sample, splits ? sample : plane, size);
        }
}

INLINE void weave_sized(int size, const Planes *p, bool splits, char *pixels, int64_t count) {
    char *const *planes = p->planes;
    if (p->channels == 2)
        weave(size, 2, splits, pixels, planes[0], planes[1], NULL, NULL, count);
    else if (p->channels == 3)
        weave(size, 3, splits, pixels, planes[0], planes[1], planes[2], NULL, count);
    else
        weave(size, 4, splits, pixels, planes[0], planes[1], planes[2], planes[3], count);
}

INLINE void weave_any(const Planes *p, bool splits, char *pixels, int64_t count) {
    if (p->item_bytes == 1)
        weave_sized(1, p, splits, pixels, count);
    else if (p->item_bytes == 2)
        weave_sized(2, p, splits, pixels, count);
    else
        weave_sized(4, p, splits, pixels, count);
}

/* The last step of most models' input. */
INLINE void split_scaled(const Planes *p, const char *restrict pixels, char *restrict a,
                         char *restrict b, char *restrict c, int64_t count) {
    float gains[3], offsets[3];
    UNROLLED for (int k = 0; k < 3; k++) gains[k] = (float)p->gains[k],
                                         offsets[k] = (float)p->offsets[k];
    for (int64_t i = 0; i < count; i++)
        UNROLLED for (int k = 0; k < 3; k++)
            WRITE(float,
                  k == 0   ? a
                  : k == 1 ? b
                           : c,
                  i, READ(float, pixels, i * 3 + k) * gains[k] + offsets[k]);
}

static void split_planes(const Planes *to, char *from, int64_t count) {
    if (to->gains)
        split_scaled(to, from, to->planes[0], to->planes[1], to->planes[2], count);
    else
        weave_any(to, true, from, count);
}

static void merge_planes(const Planes *from, char *to, int64_t count) {
    weave_any(from, false, to, count);
}

const Rearrangers TIERED(rearrangers) = {shuffle, split_planes, merge_planes};
