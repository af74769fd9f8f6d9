/* One tier's table of kernels. */
#include "tier.h"

#define QUOTE(name) QUOTE_EXPANDED(name)
#define QUOTE_EXPANDED(name) #name

const cr_tier TIERED(cr_tier) = {
    .name = QUOTE(TIER_NAME),
    .vector_bytes = VECTOR_BYTES,
    .window_bytes = WINDOW_BYTES,
    .group = GROUP,
    .planar_pairs = PLANAR_PAIRS,
    .quads = QUADS,
    .across = TIERED(find_across),
    .fused_across = TIERED(find_fused_across),
    .gather = TIERED(find_gather),
    .transpose = TIERED(find_transpose),
    .untranspose = TIERED(find_untranspose),
    .halve = TIERED(find_halve),
    .filter = TIERED(find_filter),
    .turn = TIERED(turn),
    .blenders = &TIERED(blenders),
    .rearrangers = &TIERED(rearrangers),
    .converters = &TIERED(converters),
    .voters = &TIERED(voters),
};
