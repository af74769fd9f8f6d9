/* The vocabulary of primitives, in plain C. This file defines what each one means; the other
 * tiers give the same bits, except that they may fuse mul_add_float.
 *
 * A vector is one or more lanes of 16 bytes. Zips and narrowing work within each lane. */
#include "sample.h"

#define TIER_NAME scalar
#undef UNROLLED /* With a loop in each primitive, it would take minutes to compile. */
#define UNROLLED

enum {
    VECTOR_BYTES = 16,
    WINDOW_BYTES = 16, /* how far select_bytes reaches */
    REGISTERS = 16,
    /* Whether add_gathered_pairs takes (a0 a1 ... b0 b1 ...) rather than (a0 b0 a1 b1 ...). */
    PLANAR_PAIRS = false,
};

typedef union {
    uint8_t u8[16];
    int8_t i8[16];
    int16_t i16[8];
    int32_t i32[4];
    uint32_t u32[4];
    uint64_t u64[2];
    float f32[4];
    double f64[2];
} vec;

/* Returns the vector whose element i is `value`. */
#define RETURN_EACH(field, value)                                                                  \
    vec r;                                                                                         \
    for (int i = 0; i < (int)(sizeof r / sizeof *r.field); i++)                                    \
        r.field[i] = value;                                                                        \
    return r

/* Memory. Nothing needs to be aligned. */

INLINE vec load(const char *p) {
    vec v;
    memcpy(&v, p, sizeof v);
    return v;
}
INLINE void store(char *p, vec v) { memcpy(p, &v, sizeof v); }
INLINE void store_first_half(char *p, vec v) { memcpy(p, &v, sizeof v / 2); }

/* Piece k comes from, or goes to, rows[k * step] + offset. A vector of several lanes has two. */
INLINE vec load_pieces(const Address *rows, int step, int64_t offset) {
    (void)step;
    return load(at(rows[0], offset));
}
INLINE void store_pieces(const Address *rows, int step, int64_t offset, vec v) {
    (void)step;
    store(at(rows[0], offset), v);
}

/* As many samples as fill a vector of `to`, which is CR_F32 or CR_F64. */
INLINE vec load_as_float(cr_type to, cr_type from, const char *p) {
    if (to == CR_F32) {
        RETURN_EACH(f32, (float)read_sample(from, p, i));
    }
    RETURN_EACH(f64, read_sample(from, p, i));
}
INLINE void store_as_f16(char *p, vec v) {
    for (int i = 0; i < 4; i++)
        memcpy(p + 2 * i, &(uint16_t){f32_to_f16(v.f32[i])}, 2);
}

/* Bits. */

INLINE vec splat32(uint32_t x) { RETURN_EACH(u32, x); }
INLINE vec splat64(uint64_t x) { RETURN_EACH(u64, x); }
INLINE vec xor_bits(vec a, vec b) { RETURN_EACH(u64, a.u64[i] ^ b.u64[i]); }
INLINE vec and_bits(vec a, vec b) { RETURN_EACH(u64, a.u64[i] & b.u64[i]); }
INLINE vec or_bits(vec a, vec b) { RETURN_EACH(u64, a.u64[i] | b.u64[i]); }

/* Rearranging. */

/* a0 b0 a1 b1 ... from the first (0) or second (1) half of each lane. */
INLINE vec zip(vec a, vec b, int bytes, int half) {
    vec r;
    for (int i = 0; i < 8; i += bytes) {
        memcpy(r.u8 + 2 * i, a.u8 + 8 * half + i, bytes);
        memcpy(r.u8 + 2 * i + bytes, b.u8 + 8 * half + i, bytes);
    }
    return r;
}

/* Each lane gets a's elements, then b's, saturated to half the width. */
INLINE vec narrow_i32(vec a, vec b) {
    RETURN_EACH(i16, (int16_t)clamp_int(i < 4 ? a.i32[i] : b.i32[i - 4], INT16_MIN, INT16_MAX));
}
INLINE vec narrow_i16(vec a, vec b) {
    RETURN_EACH(i8, (int8_t)clamp_int(i < 8 ? a.i16[i] : b.i16[i - 8], INT8_MIN, INT8_MAX));
}

/* With four lanes, a's odd ones change places with b's even ones. Otherwise nothing happens. */
INLINE void exchange_lanes(vec *a, vec *b) { (void)a, (void)b; }

/* Of the 4-byte elements of three vectors, those at first, first + 3 and so on. */
INLINE vec every_third(const vec v[3], int first) {
    RETURN_EACH(u32, v[(first + 3 * i) / 4].u32[(first + 3 * i) % 4]);
}

/* Widening and narrowing within lanes shuffle a row. These put it back in order. */
INLINE vec order_narrowed(vec v) { return v; }
INLINE vec order_to_widen(vec v) { return v; } /* beforehand */
INLINE void order_widened(vec halves[2]) { (void)halves; }

/* One window at row + offsets[0] for the whole vector or, if `split`, one window per lane. */
INLINE vec load_windows(Address row, const int64_t *offsets, bool split) {
    (void)split;
    return load(at(row, offsets[0]));
}

/* The first half of window k goes to p + k * step, in the order of k. */
INLINE void store_half_windows(char *p, int step, vec v) {
    (void)step;
    store_first_half(p, v);
}

/* Byte i becomes byte index[i] of its window, or 0 if that index has its top bit set. */
INLINE vec select_bytes(vec window, vec index) {
    RETURN_EACH(u8, index.i8[i] < 0 ? 0 : window.u8[index.u8[i]]);
}

/* The same for whole elements of 4 or 8 bytes, which become 0 where their weight has no bit set. */
INLINE vec select_weighted(vec window, vec index, vec weights, int bytes) {
    const vec x = select_bytes(window, index);
    RETURN_EACH(u32, (bytes == 4 ? weights.u32[i] : weights.u64[i / 2]) ? x.u32[i] : 0);
}

/* Each lane of `table` holds the same 16 bytes. An index past them gives 0. */
INLINE vec look_up(vec table, vec index) {
    RETURN_EACH(u8, index.u8[i] < 16 ? table.u8[index.u8[i]] : 0);
}

/* A tier that defines WIDE_LOOK_UP also has look_up_wide, for a table of 256 bytes. */

/* Integer arithmetic. Sums wrap around, unless their name says otherwise. */

INLINE vec mul_i16(vec a, vec b) { RETURN_EACH(i16, (int16_t)(a.i16[i] * b.i16[i])); }
INLINE vec add_saturated_i16(vec a, vec b) {
    RETURN_EACH(i16, (int16_t)clamp_int(a.i16[i] + b.i16[i], INT16_MIN, INT16_MAX));
}
INLINE vec add_i32(vec a, vec b) { RETURN_EACH(u32, a.u32[i] + b.u32[i]); }
INLINE vec shift_left_i32(vec v, int bits) { RETURN_EACH(u32, v.u32[i] << bits); }
INLINE vec shift_right_i32(vec v, int bits) { RETURN_EACH(i32, v.i32[i] >> bits); }
INLINE vec shift_right_i16(vec v, int bits) { RETURN_EACH(i16, (int16_t)(v.i16[i] >> bits)); }

/* sum + x * weight / 2^15, the product rounded half up. No weight is -2^15. */
INLINE vec add_rounded_product(vec sum, vec x, vec weight) {
    RETURN_EACH(i16, (int16_t)(sum.i16[i] + ((x.i16[i] * weight.i16[i] + (1 << 14)) >> 15)));
}

/* Two rows, of int16 or of unsigned bytes, arranged as this tier's add_pair_products wants. */
INLINE void pair_words(vec a, vec b, vec pairs[2]) { pairs[0] = a, pairs[1] = b; }
INLINE void pair_bytes(vec a, vec b, vec pairs[4]) {
    for (int i = 0; i < 16; i++)
        pairs[i / 8 * 2].i16[i % 8] = a.u8[i], pairs[i / 8 * 2 + 1].i16[i % 8] = b.u8[i];
}

/* Adds a * weights[0] + b * weights[1] to int32 sums: the first half of each lane to sums[0]. */
INLINE void add_pair_products(vec sums[2], const vec pairs[2], vec weights) {
    for (int i = 0; i < 8; i++)
        sums[i / 4].u32[i % 4] +=
            (uint32_t)(pairs[0].i16[i] * weights.i16[0] + pairs[1].i16[i] * weights.i16[1]);
}

/* Each int32 sum gains two products of int16, with weights of its own. */
INLINE vec add_gathered_pairs(vec sum, vec x, vec w) {
    RETURN_EACH(u32, sum.u32[i] + (uint32_t)(x.i16[2 * i] * w.i16[2 * i] +
                                             x.i16[2 * i + 1] * w.i16[2 * i + 1]));
}

/* A tier that defines QUADS also has add_gathered_quads: each sum gains four products of an
 * unsigned byte and a signed one. */

/* Floating point, of type CR_F32 or CR_F64. */

INLINE vec add_float(cr_type type, vec a, vec b) {
    if (type == CR_F32) {
        RETURN_EACH(f32, a.f32[i] + b.f32[i]);
    }
    RETURN_EACH(f64, a.f64[i] + b.f64[i]);
}
INLINE vec mul_float(cr_type type, vec a, vec b) {
    if (type == CR_F32) {
        RETURN_EACH(f32, a.f32[i] * b.f32[i]);
    }
    RETURN_EACH(f64, a.f64[i] * b.f64[i]);
}
/* All ones, but for NaN. */
INLINE vec is_number(cr_type type, vec v) {
    RETURN_EACH(i32, -(type == CR_F32 ? v.f32[i] == v.f32[i] : v.f64[i / 2] == v.f64[i / 2]));
}
/* In each lane of float32, the last multiplies the other three. */
INLINE vec weigh_by_last(vec v) { RETURN_EACH(f32, i < 3 ? v.f32[i] * v.f32[3] : v.f32[3]); }
INLINE vec divide_f32(vec a, vec b) { RETURN_EACH(f32, a.f32[i] / b.f32[i]); }
/* Both round to nearest, and ties to even. The float is within the integer's range. */
INLINE vec i32_to_f32(vec v) { RETURN_EACH(f32, (float)v.i32[i]); }
INLINE vec f32_to_i32(vec v) { RETURN_EACH(i32, (int32_t)nearest_even(v.f32[i])); }
INLINE vec clamp_float(cr_type type, vec v, vec low, vec high) {
    if (type == CR_F32) {
        RETURN_EACH(f32, CLAMP(v.f32[i], low.f32[i], high.f32[i]));
    }
    RETURN_EACH(f64, CLAMP(v.f64[i], low.f64[i], high.f64[i]));
}
INLINE vec mul_add_float(cr_type type, vec sum, vec a, vec b) {
    return add_float(type, sum, mul_float(type, a, b));
}
