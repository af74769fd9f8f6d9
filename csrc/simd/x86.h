/* The primitives that differ between SSE4.1, AVX2 and AVX-512 only in width (see scalar.h).
 * The including tier defines vec, MM(name) and WHOLE(name), which adds the suffix _si<width>. */

enum { PLANAR_PAIRS = false };

#define AS_F32(v) ((vec_f32)(v))
#define AS_F64(v) ((vec_f64)(v))

INLINE vec load(const char *p) { return WHOLE(loadu)((const void *)p); }
INLINE void store(char *p, vec v) { WHOLE(storeu)((void *)p, v); }
INLINE vec splat32(uint32_t x) { return MM(set1_epi32)((int)x); }
INLINE vec xor_bits(vec a, vec b) { return WHOLE(xor)(a, b); }
INLINE vec and_bits(vec a, vec b) { return WHOLE (and)(a, b); }
INLINE vec or_bits(vec a, vec b) { return WHOLE(or)(a, b); }

INLINE vec zip(vec a, vec b, int bytes, int half) {
    switch (bytes) {
    case 1: return half ? MM(unpackhi_epi8)(a, b) : MM(unpacklo_epi8)(a, b);
    case 2: return half ? MM(unpackhi_epi16)(a, b) : MM(unpacklo_epi16)(a, b);
    case 4: return half ? MM(unpackhi_epi32)(a, b) : MM(unpacklo_epi32)(a, b);
    default: return half ? MM(unpackhi_epi64)(a, b) : MM(unpacklo_epi64)(a, b);
    }
}

INLINE vec narrow_i32(vec a, vec b) { return MM(packs_epi32)(a, b); }
INLINE vec narrow_i16(vec a, vec b) { return MM(packs_epi16)(a, b); }

INLINE vec look_up(vec table, vec index) {
    return MM(shuffle_epi8)(table, MM(adds_epu8)(index, splat32(0x70707070)));
}

INLINE vec mul_i16(vec a, vec b) { return MM(mullo_epi16)(a, b); }
INLINE vec add_saturated_i16(vec a, vec b) { return MM(adds_epi16)(a, b); }
INLINE vec add_i32(vec a, vec b) { return MM(add_epi32)(a, b); }
INLINE vec shift_left_i32(vec v, int bits) { return MM(slli_epi32)(v, bits); }

INLINE vec add_rounded_product(vec sum, vec x, vec weight) {
    return MM(add_epi16)(sum, MM(mulhrs_epi16)(x, weight));
}

INLINE void pair_words(vec a, vec b, vec pairs[2]) {
    pairs[0] = zip(a, b, 2, 0);
    pairs[1] = zip(a, b, 2, 1);
}

INLINE void pair_bytes(vec a, vec b, vec pairs[4]) {
    UNROLLED for (int i = 0; i < 4; i++) pairs[i] = zip(zip(a, b, 1, i / 2), splat32(0), 1, i % 2);
}

INLINE vec add_gathered_pairs(vec sum, vec x, vec weights);

INLINE void add_pair_products(vec sums[2], const vec pairs[2], vec weights) {
    sums[0] = add_gathered_pairs(sums[0], pairs[0], weights);
    sums[1] = add_gathered_pairs(sums[1], pairs[1], weights);
}

INLINE vec add_float(cr_type type, vec a, vec b) {
    return type == CR_F32 ? (vec)(AS_F32(a) + AS_F32(b)) : (vec)(AS_F64(a) + AS_F64(b));
}
INLINE vec mul_float(cr_type type, vec a, vec b) {
    return type == CR_F32 ? (vec)(AS_F32(a) * AS_F32(b)) : (vec)(AS_F64(a) * AS_F64(b));
}
INLINE vec is_number(cr_type type, vec v) {
    return type == CR_F32 ? (vec)(AS_F32(v) == AS_F32(v)) : (vec)(AS_F64(v) == AS_F64(v));
}
INLINE vec divide_f32(vec a, vec b) { return (vec)(AS_F32(a) / AS_F32(b)); }
INLINE vec i32_to_f32(vec v) { return (vec)MM(cvtepi32_ps)(v); }
INLINE vec f32_to_i32(vec v) { return MM(cvtps_epi32)(AS_F32(v)); }
INLINE vec clamp_float(cr_type type, vec v, vec low, vec high) {
    return type == CR_F32 ? (vec)MM(min_ps)(AS_F32(high), MM(max_ps)(AS_F32(low), AS_F32(v)))
                          : (vec)MM(min_pd)(AS_F64(high), MM(max_pd)(AS_F64(low), AS_F64(v)));
}

/* The first `bytes` of a 128-bit register, reading no further. */
INLINE __m128i load_low(const char *p, int bytes) {
    return bytes == 16 ? _mm_loadu_si128((const void *)p)
           : bytes == 8
               ? _mm_loadl_epi64((const void *)p)
               : _mm_cvtsi32_si128(bytes == 4 ? READ(int32_t, p, 0) : READ(uint16_t, p, 0));
}

/* Integers of 8 or 16 bits as int32, by the widening loads whose names start with `prefix`. */
#define WIDEN(prefix, type, x)                                                                     \
    ((type) == CR_U8    ? prefix##cvtepu8_epi32(x)                                                 \
     : (type) == CR_I8  ? prefix##cvtepi8_epi32(x)                                                 \
     : (type) == CR_I16 ? prefix##cvtepi16_epi32(x)                                                \
                        : prefix##cvtepu16_epi32(x))
