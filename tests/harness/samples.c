#include "harness.h"

const Type TYPES[] = {
    [CR_U8] = {"u8", 1, true, 0, UINT8_MAX, 0},
    [CR_I8] = {"i8", 1, true, INT8_MIN, INT8_MAX, 0},
    [CR_U16] = {"u16", 2, true, 0, UINT16_MAX, 0},
    [CR_I16] = {"i16", 2, true, INT16_MIN, INT16_MAX, 0},
    [CR_U32] = {"u32", 4, true, 0, UINT32_MAX, 0},
    [CR_I32] = {"i32", 4, true, INT32_MIN, INT32_MAX, 0},
    [CR_U64] = {"u64", 8, true, 0, 0x1p64, 0},
    [CR_I64] = {"i64", 8, true, -0x1p63, 0x1p63, 0},
    [CR_F16] = {"f16", 2, false, -256, 256, 0x1p-10},
    [CR_BF16] = {"bf16", 2, false, -256, 256, 0x1p-7},
    [CR_F32] = {"f32", 4, false, -256, 256, 0x1p-23},
    [CR_F64] = {"f64", 8, false, -256, 256, 0x1p-52},
    [CR_BYTES] = {"bytes", 0, false, 0, 0, 0},
};

/* IEEE 754's layout: a sign, a biased exponent, and this many bits of fraction. */
static int fraction_bits(cr_type type) { return -ilogb(TYPES[type].spacing); }
static int exponent_bias(cr_type type) {
    return (1 << (8 * TYPES[type].bytes - 2 - fraction_bits(type))) - 1;
}

double load_sample(cr_type type, const char *item, int bits) {
    const int width = 8 * TYPES[type].bytes;
    uint64_t word = 0;
    memcpy(&word, item, TYPES[type].bytes);
    if (TYPES[type].integer) {
        const int spare = 64 - (bits ? bits : width);
        return TYPES[type].lowest < 0 ? (double)((int64_t)(word << spare) >> spare)
                                      : (double)(word << spare >> spare);
    }
    const int point = fraction_bits(type), bias = exponent_bias(type);
    const int exponent = (int)(word >> point) & (2 * bias + 1);
    const uint64_t one = (uint64_t)1 << point, digits = word & (one - 1);
    const double size = exponent > 2 * bias ? (digits ? NAN : INFINITY)
                        : exponent          ? ldexp(one + digits, exponent - bias - point)
                                            : ldexp(digits, 1 - bias - point);
    return word >> (width - 1) ? -size : size;
}

/* Keeps a word's sign and fraction, and gives it a magnitude from 1 to 256. */
static uint64_t as_float(cr_type type, uint64_t word, bool nan) {
    const int point = fraction_bits(type), bias = exponent_bias(type);
    const uint64_t field = (uint64_t)(2 * bias + 1) << point;
    if (nan)
        return word | field | (uint64_t)1 << (point - 1);
    return (word & ~field) | (bias + (word >> point & 7)) << point;
}

/* Noise, or only an integer type's two extremes, which drive sums the furthest. */
void draw_samples(const Case *c, uint64_t *state) {
    const cr_type type = c->recipe.type;
    const bool extremes = TYPES[type].integer && one_in(state, 4);
    const int64_t nans[] = {between(state, 0, c->items - 1), c->items / 2, c->items - 1};
    for (int64_t i = 0; i < c->items; i++) {
        char *item = c->input + i * c->item_bytes;
        uint64_t word = next_bits(state);
        if (extremes)
            word = -(word & 1) ^ (uint64_t)(TYPES[type].lowest < 0) << (8 * c->item_bytes - 1);
        if (TYPES[type].spacing)
            word =
                as_float(type, word, c->has_nans && (i == nans[0] || i == nans[1] || i == nans[2]));
        for (size_t k = 0; k < c->item_bytes; k++)
            item[k] = (char)((word >> k % 8 * 8) + k / 8);
    }
}
