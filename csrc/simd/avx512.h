/* AVX-512 with VBMI and VNNI: four lanes, and one window across all of them. scalar.h says what
 * each primitive means. */
#ifndef CR_EMULATED_INTRINSICS
#include <immintrin.h>
#endif

#include "sample.h"

#define TIER_NAME avx512
enum { VECTOR_BYTES = 64, WINDOW_BYTES = 64 };

typedef __m512i vec;
typedef __m512 vec_f32;
typedef __m512d vec_f64;
#define MM(name) _mm512_##name
#define WHOLE(name) _mm512_##name##_si512
#include "x86.h"

INLINE void store_first_half(char *p, vec v) {
    _mm256_storeu_si256((void *)p, _mm512_castsi512_si256(v));
}

INLINE vec load_lanes(const Address *rows, int step, int64_t offset) {
    vec v = _mm512_castsi128_si512(load_low(at(rows[0], offset), 16));
    v = _mm512_inserti32x4(v, load_low(at(rows[step], offset), 16), 1);
    v = _mm512_inserti32x4(v, load_low(at(rows[2 * step], offset), 16), 2);
    return _mm512_inserti32x4(v, load_low(at(rows[3 * step], offset), 16), 3);
}
INLINE void store_lanes(const Address *rows, int step, int64_t offset, vec v) {
    _mm_storeu_si128((void *)at(rows[0], offset), _mm512_castsi512_si128(v));
    _mm_storeu_si128((void *)at(rows[step], offset), _mm512_extracti32x4_epi32(v, 1));
    _mm_storeu_si128((void *)at(rows[2 * step], offset), _mm512_extracti32x4_epi32(v, 2));
    _mm_storeu_si128((void *)at(rows[3 * step], offset), _mm512_extracti32x4_epi32(v, 3));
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
    const __m256i x = _mm256_loadu_si256((const void *)p);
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
INLINE vec where_zero(vec v, int bytes) {
    return bytes == 4 ? _mm512_movm_epi32(_mm512_cmpeq_epi32_mask(v, splat32(0)))
                      : _mm512_movm_epi64(_mm512_cmpeq_epi64_mask(v, splat32(0)));
}

INLINE vec order_narrowed(vec v) {
    return _mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), v);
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
INLINE vec select_bytes(vec window, vec index) {
    return _mm512_maskz_permutexvar_epi8(_mm512_cmple_epi8_mask(splat32(0), index), index, window);
}

INLINE vec shift_right_i32(vec v, int bits) { return _mm512_srav_epi32(v, splat32(bits)); }
INLINE vec add_gathered_pairs(vec sum, vec x, vec weights) {
    return _mm512_dpwssd_epi32(sum, x, weights);
}
INLINE vec mul_add_float(cr_type type, vec sum, vec a, vec b) {
    return type == CR_F32 ? (vec)_mm512_fmadd_ps(AS_F32(a), AS_F32(b), AS_F32(sum))
                          : (vec)_mm512_fmadd_pd(AS_F64(a), AS_F64(b), AS_F64(sum));
}
