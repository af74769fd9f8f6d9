/* Fixed-point arithmetic for 8-bit jobs. It follows from the tables alone, so every tier, thread
 * count and tiling gives the same bits. */
#ifndef CR_FIXED_H
#define CR_FIXED_H

#include "../kernels/kernels.h"
#include "table.h"

/* A pass, for this purpose. Its table's biases are in the samples' own units. */
typedef struct {
    Table table;
    bool may_round; /* whether ROUNDED is on offer */
    Arithmetic arithmetic;
    int shift;
} FixedPass;

/* A gain and an offset per channel, applied to the int16 that the last pass leaves. In fixed point
 * the result, about its midpoint, is (round(x * gain / 2^15) + offset) >> shift; the sum saturates.
 */
typedef struct {
    int64_t channels;
    double *gains, *offsets;
    int shift;
} Requantisation;

/* Chooses each pass's arithmetic and replaces its table by one of whole numbers. Sets `fits` to
 * false, and changes nothing, if the result would miss the promised accuracy. Likewise for
 * `after`, which may be NULL. */
cr_status fixed_point(Arena *arena, FixedPass *passes, int count, cr_type from, cr_type to,
                      Requantisation *after, bool *fits);

/* The same for one uint8 pass of a library that rounds to uint8 after each. */
cr_status stepwise_fixed_point(FixedPass *pass, cr_stepwise rule);

#endif
