/* The variants of the pass across rows that also do a load or store stage. */
#include "across.h"

#define FUSED_FORMS(X)                                                                             \
    X(UNFUSED32, U8, F32, WEIGHS_BY_ALPHA)                                                         \
    X(FLOAT32, F32, F32, PAIRS_WITH_PRESENCE)                                                      \
    X(FLOAT64, F64, F64, PAIRS_WITH_PRESENCE)                                                      \
    X(UNFUSED32, F32, U8, FINISHES_ALPHA)                                                          \
    X(UNFUSED32, F32, U8, FINISHES_LIGHT)                                                          \
    X(FLOAT32, F32, U16, NARROWS_TO_U16)                                                           \
    X(FLOAT32, F32, I16, NARROWS_TO_I16)                                                           \
    X(FLOAT32, F32, F16, NARROWS_TO_F16)                                                           \
    X(FLOAT32, F32, F32, SPLITS_PLANES)

#define DEFINE_FORM(arithmetic, from, to, fusion)                                                  \
    static void across_##arithmetic##_##fusion(const AcrossJob *job) {                             \
        sweep_rows((Form){arithmetic, CR_##from, CR_##to, fusion}, job);                           \
    }
#define LIST_FORM(arithmetic, from, to, fusion)                                                    \
    [arithmetic][fusion] = across_##arithmetic##_##fusion,

FUSED_FORMS(DEFINE_FORM)

AcrossKernel TIERED(find_fused_across)(Arithmetic arithmetic, Fusion fusion) {
    static const AcrossKernel kernels[COPY + 1][SPLITS_PLANES + 1] = {FUSED_FORMS(LIST_FORM)};
    return kernels[arithmetic][fusion];
}
