/* In place of engine/dispatch.c, so that one tier is all that has to be compiled. */
#include "../../csrc/kernels/kernels.h"

extern const cr_tier cr_tier_scalar;

const cr_tier *cr_tier_at(int index) { return index ? NULL : &cr_tier_scalar; }
