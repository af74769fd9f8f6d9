/* Each file of kernels is compiled once per instruction set. TIER_HEADER names that set's
 * primitives, and the functions below get its name as a suffix. */
#include "kernels.h"

#include TIER_HEADER

#ifndef QUADS
#define QUADS false
#endif

enum {
    LANES = VECTOR_BYTES / 16,
    WINDOWS = VECTOR_BYTES / WINDOW_BYTES,
    GROUP = REGISTERS / 8,
};

#define TIERED(name) JOIN(name##_, TIER_NAME)
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b

AcrossKernel TIERED(find_across)(Signature signature);
AcrossKernel TIERED(find_fused_across)(Arithmetic arithmetic, Fusion fusion);
GatherKernel TIERED(find_gather)(Signature signature);
TransposeKernel TIERED(find_transpose)(cr_type type);
TransposeKernel TIERED(find_untranspose)(cr_type type);
HalveKernel TIERED(find_halve)(cr_type type);
FilterKernel TIERED(find_filter)(const char *name);
void TIERED(turn)(const TurnJob *job);
void TIERED(begin_bytes)(const Blend *blend, char *to, const char *from, int64_t count);
void TIERED(finish_bytes)(const Blend *blend, char *to, const char *from, int64_t count);
extern const Blenders TIERED(blenders);
extern const Rearrangers TIERED(rearrangers);
extern const Converters TIERED(converters);
extern const Voters TIERED(voters);
