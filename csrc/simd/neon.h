/* NEON on AArch64: one lane. Pairs of rows stay apart, because its multiply-accumulate widens by
 * itself. scalar.h says what each primitive means. */
#include <arm_neon.h>

#include "sample.h"

#define TIER_NAME neon
enum { VECTOR_BYTES = 16, WINDOW_BYTES = 16, REGISTERS = 32, PLANAR_PAIRS = true };

typedef uint8x16_t vec;
#define AS_I16(v) ((int16x8_t)(v))
#define AS_I32(v) ((int32x4_t)(v))
#define AS_I64(v) ((int64x2_t)(v))
#define AS_F32(v) ((float32x4_t)(v))
#define AS_F64(v) ((float64x2_t)(v))

INLINE vec load(const char *p) { return vld1q_u8((const uint8_t *)p); }
INLINE void store(char *p, vec v) { vst1q_u8((uint8_t *)p, v); }
INLINE void store_first_half(char *p, vec v) { vst1_u8((uint8_t *)p, vget_low_u8(v)); }

INLINE vec load_pieces(const Address *rows, int step, int64_t offset) {
    (void)step;
    return load(at(rows[0], offset));
}
INLINE void store_pieces(const Address *rows, int step, int64_t offset, vec v) {
    (void)step;
    store(at(rows[0], offset), v);
}
INLINE void exchange_lanes(vec *a, vec *b) { (void)a, (void)b; }

INLINE vec load_as_float(cr_type to, cr_type from, const char *p) {
    const int bytes = VECTOR_BYTES / type_bytes(to) * type_bytes(from);
    if (from == to)
        return load(p);
    const uint8x8_t x = bytes == 8   ? vld1_u8((const uint8_t *)p)
                        : bytes == 4 ? (uint8x8_t)vdup_n_u32(READ(uint32_t, p, 0))
                                     : (uint8x8_t)vdup_n_u16(READ(uint16_t, p, 0));
    if (from == CR_F32)
        return (vec)vcvt_f64_f32((float32x2_t)x);
    if (from == CR_F16)
        return (vec)vcvt_f32_f16((float16x4_t)x);
    const int32x4_t wide = from == CR_U8    ? AS_I32(vmovl_u16(vget_low_u16(vmovl_u8(x))))
                           : from == CR_I8  ? vmovl_s16(vget_low_s16(vmovl_s8((int8x8_t)x)))
                           : from == CR_U16 ? AS_I32(vmovl_u16((uint16x4_t)x))
                                            : vmovl_s16((int16x4_t)x);
    return to == CR_F32 ? (vec)vcvtq_f32_s32(wide)
                        : (vec)vcvtq_f64_s64(vmovl_s32(vget_low_s32(wide)));
}
INLINE void store_as_f16(char *p, vec v) {
    vst1_u8((uint8_t *)p, (uint8x8_t)vcvt_f16_f32(AS_F32(v)));
}

INLINE vec splat32(uint32_t x) { return (vec)vdupq_n_u32(x); }
INLINE vec splat64(uint64_t x) { return (vec)vdupq_n_u64(x); }
INLINE vec xor_bits(vec a, vec b) { return veorq_u8(a, b); }
INLINE vec and_bits(vec a, vec b) { return vandq_u8(a, b); }
INLINE vec or_bits(vec a, vec b) { return vorrq_u8(a, b); }

INLINE vec zip(vec a, vec b, int bytes, int half) {
    switch (bytes) {
    case 1: return half ? vzip2q_u8(a, b) : vzip1q_u8(a, b);
    case 2:
        return (vec)(half ? vzip2q_s16(AS_I16(a), AS_I16(b)) : vzip1q_s16(AS_I16(a), AS_I16(b)));
    case 4:
        return (vec)(half ? vzip2q_s32(AS_I32(a), AS_I32(b)) : vzip1q_s32(AS_I32(a), AS_I32(b)));
    default:
        return (vec)(half ? vzip2q_s64(AS_I64(a), AS_I64(b)) : vzip1q_s64(AS_I64(a), AS_I64(b)));
    }
}

INLINE vec narrow_i32(vec a, vec b) {
    return (vec)vqmovn_high_s32(vqmovn_s32(AS_I32(a)), AS_I32(b));
}
INLINE vec narrow_i16(vec a, vec b) {
    return (vec)vqmovn_high_s16(vqmovn_s16(AS_I16(a)), AS_I16(b));
}
INLINE vec order_narrowed(vec v) { return v; }
INLINE vec order_to_widen(vec v) { return v; }
INLINE void order_widened(vec halves[2]) { (void)halves; }

INLINE vec load_windows(Address row, const int64_t *offsets, bool split) {
    (void)split;
    return load(at(row, offsets[0]));
}
INLINE void store_half_windows(char *p, int step, vec v) {
    (void)step;
    store_first_half(p, v);
}
INLINE vec select_bytes(vec window, vec index) { return vqtbl1q_u8(window, index); }
INLINE vec select_weighted(vec window, vec index, vec weights, int bytes) {
    const vec unused =
        bytes == 4 ? (vec)vceqzq_s32(AS_I32(weights)) : (vec)vceqzq_s64(AS_I64(weights));
    return select_bytes(window, or_bits(index, unused));
}

INLINE vec look_up(vec table, vec index) { return vqtbl1q_u8(table, index); }

INLINE vec mul_i16(vec a, vec b) { return (vec)vmulq_u16((uint16x8_t)a, (uint16x8_t)b); }
INLINE vec add_saturated_i16(vec a, vec b) { return (vec)vqaddq_s16(AS_I16(a), AS_I16(b)); }
INLINE vec add_i32(vec a, vec b) { return (vec)vaddq_u32((uint32x4_t)a, (uint32x4_t)b); }
INLINE vec shift_left_i32(vec v, int bits) { return (vec)((uint32x4_t)v << bits); }
INLINE vec shift_right_i32(vec v, int bits) {
    return (vec)vshlq_s32(AS_I32(v), vdupq_n_s32(-bits));
}
INLINE vec shift_right_i16(vec v, int bits) {
    return (vec)vshlq_s16(AS_I16(v), vdupq_n_s16((int16_t)-bits));
}

INLINE vec add_rounded_product(vec sum, vec x, vec weight) {
    return (vec)vaddq_u16((uint16x8_t)sum, (uint16x8_t)vqrdmulhq_s16(AS_I16(x), AS_I16(weight)));
}

INLINE void pair_words(vec a, vec b, vec pairs[2]) { pairs[0] = a, pairs[1] = b; }
INLINE void pair_bytes(vec a, vec b, vec pairs[4]) {
    pair_words((vec)vmovl_u8(vget_low_u8(a)), (vec)vmovl_u8(vget_low_u8(b)), pairs);
    pair_words((vec)vmovl_high_u8(a), (vec)vmovl_high_u8(b), pairs + 2);
}

INLINE void add_pair_products(vec sums[2], const vec pairs[2], vec weights) {
    const int16x8_t a = AS_I16(pairs[0]), b = AS_I16(pairs[1]), w = AS_I16(weights);
    sums[0] = (vec)vmlal_laneq_s16(vmlal_laneq_s16(AS_I32(sums[0]), vget_low_s16(a), w, 0),
                                   vget_low_s16(b), w, 1);
    sums[1] = (vec)vmlal_high_laneq_s16(vmlal_high_laneq_s16(AS_I32(sums[1]), a, w, 0), b, w, 1);
}

INLINE vec add_gathered_pairs(vec sum, vec x, vec weights) {
    const int16x8_t a = AS_I16(x), w = AS_I16(weights);
    return (vec)vmlal_high_s16(vmlal_s16(AS_I32(sum), vget_low_s16(a), vget_low_s16(w)), a, w);
}

INLINE vec add_float(cr_type type, vec a, vec b) {
    return type == CR_F32 ? (vec)(AS_F32(a) + AS_F32(b)) : (vec)(AS_F64(a) + AS_F64(b));
}
INLINE vec mul_float(cr_type type, vec a, vec b) {
    return type == CR_F32 ? (vec)(AS_F32(a) * AS_F32(b)) : (vec)(AS_F64(a) * AS_F64(b));
}
INLINE vec is_number(cr_type type, vec v) {
    return type == CR_F32 ? (vec)vceqq_f32(AS_F32(v), AS_F32(v))
                          : (vec)vceqq_f64(AS_F64(v), AS_F64(v));
}
INLINE vec weigh_by_last(vec v) {
    return (vec)vcopyq_laneq_f32(vmulq_laneq_f32(AS_F32(v), AS_F32(v), 3), 3, AS_F32(v), 3);
}
INLINE vec every_third(const vec v[3], int first) {
    const uint32x4_t index = (uint32x4_t){0, 3, 6, 9} + (uint32_t)first;
    return (vec)vqtbl3q_u8((uint8x16x3_t){{(uint8x16_t)v[0], (uint8x16_t)v[1], (uint8x16_t)v[2]}},
                           (uint8x16_t)(index * 0x04040404 + 0x03020100));
}
INLINE vec divide_f32(vec a, vec b) { return (vec)(AS_F32(a) / AS_F32(b)); }
INLINE vec i32_to_f32(vec v) { return (vec)vcvtq_f32_s32(AS_I32(v)); }
INLINE vec f32_to_i32(vec v) { return (vec)vcvtnq_s32_f32(AS_F32(v)); }
INLINE vec clamp_float(cr_type type, vec v, vec low, vec high) {
    return type == CR_F32 ? (vec)vminq_f32(vmaxq_f32(AS_F32(v), AS_F32(low)), AS_F32(high))
                          : (vec)vminq_f64(vmaxq_f64(AS_F64(v), AS_F64(low)), AS_F64(high));
}
INLINE vec mul_add_float(cr_type type, vec sum, vec a, vec b) {
    return type == CR_F32 ? (vec)vfmaq_f32(AS_F32(sum), AS_F32(a), AS_F32(b))
                          : (vec)vfmaq_f64(AS_F64(sum), AS_F64(a), AS_F64(b));
}
