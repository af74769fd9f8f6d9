/* SSE4.1: one lane. scalar.h says what each primitive means. */
#include <smmintrin.h>

#include "sample.h"

#define TIER_NAME sse41
enum { VECTOR_BYTES = 16, WINDOW_BYTES = 16, REGISTERS = 16 };

typedef __m128i vec;
typedef __m128 vec_f32;
typedef __m128d vec_f64;
#define MM(name) _mm_##name
#define WHOLE(name) _mm_##name##_si128
#include "x86.h"

INLINE void store_first_half(char *p, vec v) { _mm_storel_epi64((void *)p, v); }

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
    const vec x = load_low(p, VECTOR_BYTES / type_bytes(to) * type_bytes(from));
    if (from == to)
        return x;
    if (from == CR_F32)
        return (vec)_mm_cvtps_pd(AS_F32(x));
    if (from == CR_F16) {
        float values[4];
        for (int i = 0; i < 4; i++)
            values[i] = (float)read_sample(from, p, i);
        return load((const char *)values);
    }
    const vec wide = WIDEN(_mm_, from, x);
    return to == CR_F32 ? (vec)_mm_cvtepi32_ps(wide) : (vec)_mm_cvtepi32_pd(wide);
}
INLINE void store_as_f16(char *p, vec v) {
    for (int i = 0; i < 4; i++)
        WRITE(uint16_t, p, i, f32_to_f16(AS_F32(v)[i]));
}

INLINE vec splat64(uint64_t x) { return _mm_set1_epi64x((int64_t)x); }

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
INLINE vec select_bytes(vec window, vec index) { return _mm_shuffle_epi8(window, index); }
INLINE vec select_weighted(vec window, vec index, vec weights, int bytes) {
    const vec unused =
        bytes == 4 ? _mm_cmpeq_epi32(weights, splat32(0)) : _mm_cmpeq_epi64(weights, splat32(0));
    return select_bytes(window, or_bits(index, unused));
}

INLINE vec shift_right_i16(vec v, int bits) { return _mm_sra_epi16(v, _mm_cvtsi32_si128(bits)); }
INLINE vec shift_right_i32(vec v, int bits) { return _mm_sra_epi32(v, _mm_cvtsi32_si128(bits)); }
INLINE vec add_gathered_pairs(vec sum, vec x, vec weights) {
    return add_i32(sum, _mm_madd_epi16(x, weights));
}
INLINE vec mul_add_float(cr_type type, vec sum, vec a, vec b) {
    return add_float(type, sum, mul_float(type, a, b));
}
INLINE vec weigh_by_last(vec v) {
    return _mm_blend_epi16(mul_float(CR_F32, v, _mm_shuffle_epi32(v, 0xff)), v, 0xc0);
}
/* Those of each vector lie in places of their own, so they are merged and then put in order. */
INLINE vec every_third(const vec v[3], int first) {
    const vec merged = _mm_blend_epi16(_mm_blend_epi16(v[first], v[(first + 2) % 3], 0x0c),
                                       v[(first + 1) % 3], 0x30);
    const vec index = _mm_setr_epi8(0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7);
    return _mm_shuffle_epi8(merged, add_i32(index, splat32(0x04040404u * first)));
}
