/* AVX-512 with VBMI and VNNI: four lanes, and one window across all of them. scalar.h says what
 * each primitive means. */
#include <immintrin.h>

#include "sample.h"

#define TIER_NAME avx512
enum { VECTOR_BYTES = 64, WINDOW_BYTES = 64, REGISTERS = 32 };
#define QUADS true
#define WIDE_LOOK_UP

typedef __m512i vec;
typedef __m512 vec_f32;
typedef __m512d vec_f64;
#define MM(name) _mm512_##name
#define WHOLE(name) _mm512_##name##_si512
#include "x86.h"

INLINE void store_first_half(char *p, vec v) {
    _mm256_storeu_si256((void *)p, _mm512_castsi512_si256(v));
}

INLINE __m256i load_half(const char *p) { return _mm256_loadu_si256((const void *)p); }

INLINE vec load_pieces(const Address *rows, int step, int64_t offset) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(load_half(at(rows[0], offset))),
                              load_half(at(rows[step], offset)), 1);
}
INLINE void store_pieces(const Address *rows, int step, int64_t offset, vec v) {
    store_first_half(at(rows[0], offset), v);
    _mm256_storeu_si256((void *)at(rows[step], offset), _mm512_extracti64x4_epi64(v, 1));
}
INLINE void exchange_lanes(vec *a, vec *b) {
    const vec first = _mm512_mask_permutex_epi64(*a, 0xcc, *b, 0x4e);
    *b = _mm512_mask_permutex_epi64(*b, 0x33, *a, 0x4e);
    *a = first;
}

INLINE vec load_as_float(cr_type to, cr_type from, const char *p) {
    const int bytes = VECTOR_BYTES / type_bytes(to) * type_bytes(from);
    if (from == to)
        return load(p);
    if (bytes <= 16) {
        const __m128i x = load_low(p, bytes);
        if (to == CR_F64)
            return (vec)_mm512_cvtepi32_pd(WIDEN(_mm256_, from, x));
        return (vec)_mm512_cvtepi32_ps(from == CR_U8 ? _mm512_cvtepu8_epi32(x)
                                                     : _mm512_cvtepi8_epi32(x));
    }
    const __m256i x = load_half(p);
    if (to == CR_F64)
        return (vec)_mm512_cvtps_pd((__m256)x);
    if (from == CR_F16)
        return (vec)_mm512_cvtph_ps(x);
    return (vec)_mm512_cvtepi32_ps(from == CR_U16 ? _mm512_cvtepu16_epi32(x)
                                                  : _mm512_cvtepi16_epi32(x));
}
INLINE void store_as_f16(char *p, vec v) {
    _mm256_storeu_si256((void *)p, _mm512_cvtps_ph(AS_F32(v), _MM_FROUND_TO_NEAREST_INT));
}

INLINE vec splat64(uint64_t x) { return _mm512_set1_epi64((int64_t)x); }

INLINE vec order_narrowed(vec v) {
    return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), v);
}
INLINE vec order_to_widen(vec v) {
    return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 3, 6, 2, 5, 1, 4, 0), v);
}
INLINE void order_widened(vec halves[2]) {
    const vec a = halves[0], b = halves[1];
    halves[0] = _mm512_permutex2var_epi64(a, _mm512_set_epi64(11, 10, 3, 2, 9, 8, 1, 0), b);
    halves[1] = _mm512_permutex2var_epi64(a, _mm512_set_epi64(15, 14, 7, 6, 13, 12, 5, 4), b);
}

INLINE vec load_windows(Address row, const int64_t *offsets, bool split) {
    (void)split;
    return load(at(row, offsets[0]));
}
INLINE void store_half_windows(char *p, int step, vec v) {
    (void)step;
    store_first_half(p, v);
}
INLINE vec select_bytes(vec window, vec index) {
    return _mm512_maskz_permutexvar_epi8(_mm512_cmple_epi8_mask(splat32(0), index), index, window);
}
INLINE vec select_weighted(vec window, vec index, vec weights, int bytes) {
    return bytes == 4 ? _mm512_maskz_permutexvar_epi32(_mm512_test_epi32_mask(weights, weights),
                                                       _mm512_srli_epi32(index, 2), window)
                      : _mm512_maskz_permutexvar_epi64(_mm512_test_epi64_mask(weights, weights),
                                                       _mm512_srli_epi64(index, 3), window);
}

INLINE vec look_up_wide(const vec table[4], vec index) {
    return _mm512_mask_blend_epi8(_mm512_movepi8_mask(index),
                                  _mm512_permutex2var_epi8(table[0], index, table[1]),
                                  _mm512_permutex2var_epi8(table[2], index, table[3]));
}

INLINE vec shift_right_i16(vec v, int bits) {
    return _mm512_srav_epi16(v, _mm512_set1_epi16((int16_t)bits));
}
INLINE vec shift_right_i32(vec v, int bits) { return _mm512_srav_epi32(v, splat32(bits)); }
/* With the intrinsics, GCC keeps each sum in two types and copies between them at every step. */
INLINE vec add_gathered_pairs(vec sum, vec x, vec weights) {
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(weights));
    return sum;
}
INLINE vec add_gathered_quads(vec sum, vec x, vec weights) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(x), "v"(weights));
    return sum;
}
INLINE vec mul_add_float(cr_type type, vec sum, vec a, vec b) {
    return type == CR_F32 ? (vec)_mm512_fmadd_ps(AS_F32(a), AS_F32(b), AS_F32(sum))
                          : (vec)_mm512_fmadd_pd(AS_F64(a), AS_F64(b), AS_F64(sum));
}
INLINE vec weigh_by_last(vec v) {
    return (vec)_mm512_mask_mul_ps(AS_F32(v), 0x7777, AS_F32(v),
                                   _mm512_permute_ps(AS_F32(v), 0xff));
}
INLINE vec every_third(const vec v[3], int first) {
    const vec index = add_i32(splat32(first), _mm512_setr_epi32(0, 3, 6, 9, 12, 15, 18, 21, 24, 27,
                                                                30, 33, 36, 39, 42, 45));
    return _mm512_mask_permutexvar_epi32(_mm512_permutex2var_epi32(v[0], index, v[1]),
                                         first == 2 ? 0xfc00 : 0xf800, index, v[2]);
}
