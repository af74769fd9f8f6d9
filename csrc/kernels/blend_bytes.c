/* The load and store steps of a Blend from uint8 to uint8. */
#include "blend_bytes.h"

/* The last vector steps back to end with the samples. Fewer than one go through a buffer. */
INLINE void blend_row(bool begins, bool light, char *to, const char *from, int64_t count) {
    Constants c = constants_for(begins ? &DECODING : &ENCODING);
    if (begins && light)
        tabulate_light(&c);
    const int from_size = begins ? 1 : 4, to_size = begins ? 2 : 1;
    const bool ragged = count < VECTOR_BYTES;
    char few[2][4 * VECTOR_BYTES];
    if (ragged)
        from = memcpy(memset(few[0], 0, sizeof *few), from, count * from_size);
    char *const target = ragged ? few[1] : to;
    for (int64_t next = 0; next < count; next += VECTOR_BYTES) {
        const int64_t i = ragged ? 0 : min_int(next, count - VECTOR_BYTES);
        if (begins) {
            prefetch((Address)from + i + 2048, 1);
            begin_vector(light, &c, target + i * to_size, from + i);
        } else {
            vec x[4];
            UNROLLED for (int k = 0; k < 4; k++) x[k] = load(from + i * 4 + k * VECTOR_BYTES);
            store(target + i, finish_vector(light, &c, x));
        }
    }
    if (ragged)
        memcpy(to, few[1], count * to_size);
}

INLINE void blend_any(bool begins, const Blend *b, char *to, const char *from, int64_t count) {
    if (b->white)
        blend_row(begins, true, to, from, count);
    else
        blend_row(begins, false, to, from, count);
}

void TIERED(begin_bytes)(const Blend *b, char *to, const char *from, int64_t count) {
    blend_any(true, b, to, from, count);
}

void TIERED(finish_bytes)(const Blend *b, char *to, const char *from, int64_t count) {
    blend_any(false, b, to, from, count);
}
