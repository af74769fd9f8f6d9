/* AVX2 with FMA and F16C: two lanes, each with a window of its own. scalar.h says what each
 * primitive means. */
#include <immintrin.h>

#include "sample.h"

#define TIER_NAME avx2
enum { VECTOR_BYTES = 32, WINDOW_BYTES = 16, REGISTERS = 16 };

typedef __m256i vec;
typedef __m256 vec_f32;
typedef __m256d vec_f64;
#define MM(name) _mm256_##name
#define WHOLE(name) _mm256_##name##_si256
#include "x86.h"

INLINE void store_first_half(char *p, vec v) {
    _mm_storeu_si128((void *)p, _mm256_castsi256_si128(v));
}

INLINE vec join_lanes(const char *first, const char *second) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(load_low(first, 16)),
                                   load_low(second, 16), 1);
}
INLINE vec load_pieces(const Address *rows, int step, int64_t offset) {
    return join_lanes(at(rows[0], offset), at(rows[step], offset));
}
INLINE void store_pieces(const Address *rows, int step, int64_t offset, vec v) {
    store_first_half(at(rows[0], offset), v);
    _mm_storeu_si128((void *)at(rows[step], offset), _mm256_extracti128_si256(v, 1));
}
INLINE void exchange_lanes(vec *a, vec *b) { (void)a, (void)b; }

INLINE vec load_as_float(cr_type to, cr_type from, const char *p) {
    if (from == to)
        return load(p);
    const __m128i x = load_low(p, VECTOR_BYTES / type_bytes(to) * type_bytes(from));
    if (to == CR_F32)
        return (vec)(from == CR_F16 ? _mm256_cvtph_ps(x)
                                    : _mm256_cvtepi32_ps(WIDEN(_mm256_, from, x)));
    return (vec)(from == CR_F32 ? _mm256_cvtps_pd((__m128)x)
                                : _mm256_cvtepi32_pd(WIDEN(_mm_, from, x)));
}
INLINE void store_as_f16(char *p, vec v) {
    _mm_storeu_si128((void *)p, _mm256_cvtps_ph(AS_F32(v), _MM_FROUND_TO_NEAREST_INT));
}

INLINE vec splat64(uint64_t x) { return _mm256_set1_epi64x((int64_t)x); }

INLINE vec order_narrowed(vec v) { return _mm256_permute4x64_epi64(v, 0xd8); }
INLINE vec order_to_widen(vec v) { return order_narrowed(v); }
INLINE void order_widened(vec halves[2]) {
    const vec first = _mm256_inserti128_si256(halves[0], _mm256_castsi256_si128(halves[1]), 1);
    halves[1] = _mm256_permute2x128_si256(halves[0], halves[1], 0x31);
    halves[0] = first;
}

INLINE vec load_windows(Address row, const int64_t *offsets, bool split) {
    return split ? join_lanes(at(row, offsets[0]), at(row, offsets[1]))
                 : _mm256_broadcastsi128_si256(load_low(at(row, offsets[0]), 16));
}
INLINE void store_half_windows(char *p, int step, vec v) {
    _mm_storel_epi64((void *)p, _mm256_castsi256_si128(v));
    _mm_storel_epi64((void *)(p + step), _mm256_extracti128_si256(v, 1));
}
INLINE vec select_bytes(vec window, vec index) { return _mm256_shuffle_epi8(window, index); }
INLINE vec select_weighted(vec window, vec index, vec weights, int bytes) {
    const vec unused = bytes == 4 ? _mm256_cmpeq_epi32(weights, splat32(0))
                                  : _mm256_cmpeq_epi64(weights, splat32(0));
    return select_bytes(window, or_bits(index, unused));
}

INLINE vec shift_right_i16(vec v, int bits) { return _mm256_sra_epi16(v, _mm_cvtsi32_si128(bits)); }
INLINE vec shift_right_i32(vec v, int bits) { return _mm256_srav_epi32(v, splat32(bits)); }
INLINE vec add_gathered_pairs(vec sum, vec x, vec weights) {
    return add_i32(sum, _mm256_madd_epi16(x, weights));
}
INLINE vec mul_add_float(cr_type type, vec sum, vec a, vec b) {
    return type == CR_F32 ? (vec)_mm256_fmadd_ps(AS_F32(a), AS_F32(b), AS_F32(sum))
                          : (vec)_mm256_fmadd_pd(AS_F64(a), AS_F64(b), AS_F64(sum));
}
INLINE vec weigh_by_last(vec v) {
    return _mm256_blend_epi32(mul_float(CR_F32, v, _mm256_shuffle_epi32(v, 0xff)), v, 0x88);
}
/* Those of each vector lie in places of their own, so they are merged and then put in order. */
INLINE vec every_third(const vec v[3], int first) {
    const vec merged = _mm256_blend_epi32(
        _mm256_blend_epi32(v[(3 - first) % 3], v[(4 - first) % 3], 0x92), v[2 - first], 0x24);
    return _mm256_permutevar8x32_epi32(
        merged, add_i32(splat32(first), _mm256_setr_epi32(0, 3, 6, 9, 12, 15, 18, 21)));
}
