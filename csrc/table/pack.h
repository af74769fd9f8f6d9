/* Laying a table out for a kernel. For fixed point, its weights and biases are whole already. */
#ifndef CR_PACK_H
#define CR_PACK_H

#include "../kernels/kernels.h"
#include "table.h"

cr_status pack_groups(Arena *arena, const Table *table, Arithmetic arithmetic, int size,
                      Group **groups);
/* Makes the taps count their rows in a ring, which must have room for any one group. */
void wrap_groups(const Group *groups, int64_t count, int pitch, int64_t rows);

/* The rows that a gather reads: each input of the table is `channels` samples. */
typedef struct {
    Signature signature;
    int64_t channels;
    int vector_bytes, window_bytes;
    bool planar_pairs, quads;
} GatherShape;

typedef struct {
    double parts; /* per vector, on a sample of the table; infinite if a step outgrows the window */
    int steps;
    bool split, quads;
} GatherSize;

GatherSize size_gather(const Table *table, int64_t widest, const GatherShape *shape);
cr_status pack_gather(Arena *arena, Arena *temporary, const Table *table, const GatherShape *shape,
                      GatherSize size, Gather *gather);

/* Shared by the two layouts. */

INLINE Weight encode_bias(Arithmetic arithmetic, double bias) {
    Weight w = {.u64 = 0};
    if (arithmetic == ROUNDED)
        w.i16[0] = w.i16[1] = (int16_t)(int64_t)bias;
    else if (is_paired(arithmetic))
        w.u32[0] = (uint32_t)(int64_t)bias;
    else if (work_type(arithmetic) == CR_F32)
        w.f32 = (float)bias + 0; /* Kernels look for a zero by its bits, so it is never negative. */
    else
        w.f64 = bias + 0;
    return w;
}

/* Only pairs take the second weight. */
INLINE Weight encode_weight(Arithmetic arithmetic, double first, double second) {
    if (!is_paired(arithmetic))
        return encode_bias(arithmetic, first);
    const int32_t a = (int32_t)first, b = (int32_t)second, low = (1 << WIDE_SHIFT) - 1;
    if (arithmetic == PAIRED)
        return (Weight){.i16 = {(int16_t)a, (int16_t)b}};
    return (Weight){.i16 = {(int16_t)(a & low), (int16_t)(b & low), (int16_t)(a >> WIDE_SHIFT),
                            (int16_t)(b >> WIDE_SHIFT)}};
}

INLINE double weight_at(const Row *row, int64_t input) {
    return (uint64_t)(input - row->start) < (uint64_t)row->count ? row->weights[input - row->start]
                                                                 : 0;
}

#endif
