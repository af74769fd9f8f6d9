/* The steps of a weighted sum that do not depend on where its samples come from. */
#include "tier.h"

INLINE void prefetch(Address start, int bytes) {
    UNROLLED for (int i = 0; i < bytes; i += 64) __builtin_prefetch(at(start, i));
}

INLINE vec splat_float(cr_type type, double x) {
    return type == CR_F32 ? splat32(f32_bits((float)x)) : splat64((Weight){.f64 = x}.u64);
}

/* The bits of `a` where the mask has a 1, and of `b` elsewhere. */
INLINE vec choose_bits(vec mask, vec a, vec b) {
    return xor_bits(and_bits(xor_bits(a, b), mask), b);
}

/* Bytes as the arithmetic wants them: signed about the midpoint, or unsigned from the lowest. */
INLINE vec recentre(vec v, cr_type from, cr_type to) {
    return from == to ? v : xor_bits(v, splat32(0x80808080));
}

/* Two vectors of int16 about the midpoint, saturated to bytes within each lane. */
INLINE vec to_bytes(vec a, vec b, cr_type to) { return recentre(narrow_i16(a, b), CR_I8, to); }

/* Two vectors of int32 sums, shifted and saturated to int16 within each lane. */
INLINE vec to_words(vec a, vec b, int shift) {
    return narrow_i32(shift_right_i32(a, shift), shift_right_i32(b, shift));
}

INLINE vec add_wide_part(vec sum, vec high) {
    return add_i32(sum, shift_left_i32(high, WIDE_SHIFT));
}

/* For the arithmetics that take one tap at a time. */
INLINE vec add_product(Arithmetic arithmetic, vec sum, vec x, vec weight) {
    const cr_type type = work_type(arithmetic);
    if (arithmetic == ROUNDED)
        return add_rounded_product(sum, x, weight);
    if (arithmetic == UNFUSED32 || arithmetic == UNFUSED64)
        return add_float(type, sum, mul_float(type, x, weight));
    return mul_add_float(type, sum, x, weight);
}

/* A kernel is its body, compiled for each signature in a list. */
#define SIGNATURE_KEY(arithmetic, from, to) ((arithmetic) << 8 | (from) << 4 | (to))
#define DEFINE_VARIANT(body, Job, arithmetic, from, to)                                            \
    static void body##_##arithmetic##_##from##_##to(const Job *job) {                              \
        body((Signature){arithmetic, CR_##from, CR_##to}, job);                                    \
    }
#define RETURN_VARIANT(body, Job, arithmetic, from, to)                                            \
    case SIGNATURE_KEY(arithmetic, CR_##from, CR_##to): return body##_##arithmetic##_##from##_##to;

/* An 8-bit job's first, middle, last or only pass. */
#define FIXED_SIGNATURES(X, body, Job, arithmetic)                                                 \
    X(body, Job, arithmetic, U8, I16)                                                              \
    X(body, Job, arithmetic, I8, I16)                                                              \
    X(body, Job, arithmetic, I16, I16)                                                             \
    X(body, Job, arithmetic, I16, U8)                                                              \
    X(body, Job, arithmetic, I16, I8)                                                              \
    X(body, Job, arithmetic, U8, U8)                                                               \
    X(body, Job, arithmetic, I8, I8)

#define COMMON_SIGNATURES(X, body, Job)                                                            \
    FIXED_SIGNATURES(X, body, Job, PAIRED)                                                         \
    X(body, Job, PAIRED_WIDE, U8, U8)                                                              \
    X(body, Job, FLOAT32, F32, F32)                                                                \
    X(body, Job, FLOAT64, F64, F64)                                                                \
    X(body, Job, UNFUSED32, F32, F32)                                                              \
    X(body, Job, UNFUSED64, F64, F64)

/* Those for which is_widened() holds. */
#define WIDENING_SIGNATURES(X, body, Job)                                                          \
    X(body, Job, FLOAT32, U8, F32)                                                                 \
    X(body, Job, FLOAT32, U16, F32)                                                                \
    X(body, Job, FLOAT32, I16, F32)                                                                \
    X(body, Job, FLOAT64, U8, F64)                                                                 \
    X(body, Job, FLOAT64, U16, F64)                                                                \
    X(body, Job, FLOAT64, I16, F64)
