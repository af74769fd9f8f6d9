/* Single samples: the 16-bit float formats, and reading any type at any alignment. */
#ifndef CR_SAMPLE_H
#define CR_SAMPLE_H

#include "../base.h"

/* NaN stays NaN. */
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))

/* Item `index` of an unaligned array of `type`. */
#define READ(type, p, index)                                                                       \
    (*(type *)memcpy(&(type){0}, (p) + (index) * sizeof(type), sizeof(type)))
#define WRITE(type, p, index, value)                                                               \
    memcpy((p) + (index) * sizeof(type), &(type){value}, sizeof(type))

INLINE float f32_from_bits(uint32_t bits) { return READ(float, (const char *)&bits, 0); }
INLINE uint32_t f32_bits(float x) { return READ(uint32_t, (const char *)&x, 0); }

INLINE float f16_to_f32(uint16_t half) {
    const uint32_t magnitude = half & 0x7fff;
    const uint32_t bits = magnitude < 0x400     ? f32_bits((float)magnitude * 0x1p-24f)
                          : magnitude >= 0x7c00 ? magnitude << 13 | 0x7f800000
                                                : (magnitude << 13) + (112u << 23);
    return f32_from_bits(bits | (uint32_t)(half & 0x8000) << 16);
}

/* Drops `count` low bits, to nearest and ties to even. */
INLINE uint32_t round_off(uint32_t bits, int count) {
    return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

INLINE uint16_t f32_to_f16(float x) {
    const uint32_t magnitude = f32_bits(x) & 0x7fffffff;
    /* Adding 1/2 leaves a subnormal half's mantissa, rounded, in the low bits. */
    const uint32_t half = magnitude > 0x7f800000    ? 0x7e00
                          : magnitude >= 143u << 23 ? 0x7c00
                          : magnitude < 113u << 23  ? f32_bits(fabsf(x) + 0.5f) - f32_bits(0.5f)
                                                    : round_off(magnitude - (112u << 23), 13);
    return (uint16_t)(half | (f32_bits(x) >> 16 & 0x8000));
}

INLINE uint16_t f32_to_bf16(float x) {
    return (uint16_t)(x != x ? 0x7fc0 : round_off(f32_bits(x), 16));
}

INLINE double read_sample(cr_type type, const char *p, int64_t i) {
    switch (type) {
    case CR_U8: return READ(uint8_t, p, i);
    case CR_I8: return READ(int8_t, p, i);
    case CR_U16: return READ(uint16_t, p, i);
    case CR_I16: return READ(int16_t, p, i);
    case CR_U32: return READ(uint32_t, p, i);
    case CR_I32: return READ(int32_t, p, i);
    case CR_U64: return (double)READ(uint64_t, p, i);
    case CR_I64: return (double)READ(int64_t, p, i);
    case CR_F16: return f16_to_f32(READ(uint16_t, p, i));
    case CR_BF16: return f32_from_bits((uint32_t)READ(uint16_t, p, i) << 16);
    case CR_F32: return READ(float, p, i);
    default: return READ(double, p, i);
    }
}

#endif
