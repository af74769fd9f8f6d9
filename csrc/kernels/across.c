/* The variants of the pass across rows that do nothing else. */
#include "across.h"

INLINE void across(Signature s, const AcrossJob *job) {
    sweep_rows((Form){s.arithmetic, s.from, s.to, NOT_FUSED}, job);
}

/* Floats are widened as they are loaded, so the usual inputs need no copy. */
#define ACROSS_SIGNATURES(X)                                                                       \
    COMMON_SIGNATURES(X, across, AcrossJob)                                                        \
    WIDENING_SIGNATURES(X, across, AcrossJob)                                                      \
    FIXED_SIGNATURES(X, across, AcrossJob, ROUNDED)                                                \
    X(across, AcrossJob, PAIRED_WIDE, I16, I16)                                                    \
    X(across, AcrossJob, FLOAT32, F16, F32)                                                        \
    X(across, AcrossJob, FLOAT64, F32, F64)                                                        \
    X(across, AcrossJob, UNFUSED32, U8, F32)                                                       \
    X(across, AcrossJob, UNFUSED32, U16, F32)                                                      \
    X(across, AcrossJob, UNFUSED32, I8, F32)                                                       \
    X(across, AcrossJob, UNFUSED64, U8, F64)

ACROSS_SIGNATURES(DEFINE_VARIANT)

AcrossKernel TIERED(find_across)(Signature s) {
    switch (SIGNATURE_KEY(s.arithmetic, s.from, s.to)) {
        ACROSS_SIGNATURES(RETURN_VARIANT)
    default: return NULL;
    }
}
