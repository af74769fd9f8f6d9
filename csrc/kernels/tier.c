/* Every kernel, compiled once per instruction set. TIER_HEADER names that set's primitives. */
#include "kernels.h"

#include TIER_HEADER

#include "arithmetic.h"

#include "across.h"
#include "convert.h"
#include "gather.h"
#include "transpose.h"

#define DEFINE_TIER(name) DEFINE_NAMED_TIER(name)
#define DEFINE_NAMED_TIER(id)                                                                      \
    const cr_tier cr_tier_##id = {                                                                 \
        .name = #id,                                                                               \
        .vector_bytes = VECTOR_BYTES,                                                              \
        .window_bytes = WINDOW_BYTES,                                                              \
        .planar_pairs = PLANAR_PAIRS,                                                              \
        .across = find_across,                                                                     \
        .gather = find_gather,                                                                     \
        .transpose = find_transpose,                                                               \
        .untranspose = find_untranspose,                                                           \
        .convert = convert,                                                                        \
        .clamp_integers = clamp_integers,                                                          \
        .extend_bits = extend_bits,                                                                \
        .scale = scale,                                                                            \
        .swap_bytes = swap_bytes,                                                                  \
    };

DEFINE_TIER(TIER_NAME)
