/* Sample by sample: the work of the load and store stages. These are plain loops, which the
 * compiler vectorises for each tier. */
#include "arithmetic.h"

/* For floats, the limits of a 64-bit integer are not where they seem. */
INLINE uint64_t saturate_64(cr_type type, double x, uint64_t pivot) {
    const uint64_t bias = is_signed(type) ? (uint64_t)1 << 63 : 0, origin = pivot ^ bias;
    const uint64_t distance = fabs(x) >= 0x1p64 ? UINT64_MAX : (uint64_t)fabs(x);
    const uint64_t room = x < 0 ? origin : UINT64_MAX - origin,
                   step = distance < room ? distance : room;
    return (x < 0 ? origin - step : origin + step) ^ bias;
}

INLINE double from_pivot(cr_type type, uint64_t x, uint64_t pivot) {
    const bool below = is_signed(type) ? (int64_t)x < (int64_t)pivot : x < pivot;
    return below ? -(double)(pivot - x) : (double)(x - pivot);
}

/* A whole number within the range of an integer type of up to 32 bits. */
INLINE void write_integer(cr_type type, char *to, int64_t i, int32_t x) {
    if (type_bytes(type) == 1)
        WRITE(uint8_t, to, i, (uint8_t)x);
    else if (type_bytes(type) == 2)
        WRITE(uint16_t, to, i, (uint16_t)x);
    else
        WRITE(int32_t, to, i, x);
}

INLINE void write_float(cr_type type, char *to, int64_t i, float x) {
    if (type == CR_F32)
        WRITE(float, to, i, x);
    else if (type == CR_F16 || type == CR_BF16)
        WRITE(uint16_t, to, i, type == CR_F16 ? f32_to_f16(x) : f32_to_bf16(x));
    else
        write_integer(type, to, i, (int32_t)rintf(x == x ? x : 0));
}

INLINE void write_double(cr_type type, char *to, int64_t i, double x, uint64_t pivot) {
    const double whole = rint(x == x ? x : 0);
    if (type == CR_F64)
        WRITE(double, to, i, x);
    else if (!is_integer(type))
        write_float(type, to, i, (float)x);
    else if (type_bytes(type) == 8)
        WRITE(uint64_t, to, i, saturate_64(type, whole, pivot));
    else
        write_integer(type, to, i, type == CR_U32 ? (int32_t)(uint32_t)whole : (int32_t)whole);
}

INLINE void convert_as(cr_type source, cr_type target, bool clamped, const Conversion *c,
                       char *restrict to, const char *restrict from, int64_t count) {
    const double low = c->low, high = c->high;
    const uint64_t pivot = c->pivot;
    const bool single =
        target == CR_F32 ? source != CR_F64 : source == CR_F32 && type_bytes(target) <= 2;
    int64_t i = 0;

    const bool widens = (source <= CR_I16 && (target == CR_F32 || target == CR_F64)) ||
                        (source == CR_F16 && target == CR_F32);
    const int width = VECTOR_BYTES / type_bytes(widens ? target : source);
    if (!clamped && (widens || (source == CR_F32 && target == CR_F16)))
        for (; i + width <= count; i += width) {
            const char *const next = from + i * type_bytes(source);
            if (widens)
                store(to + i * type_bytes(target), load_as_float(target, source, next));
            else
                store_as_f16(to + 2 * i, load(next));
        }
    for (; i < count; i++) {
        const double x = is_integer(source) && type_bytes(source) == 8
                             ? from_pivot(source, READ(uint64_t, from, i), pivot)
                             : read_sample(source, from, i);
        if (single)
            write_float(target, to, i,
                        clamped ? CLAMP((float)x, (float)low, (float)high) : (float)x);
        else
            write_double(target, to, i, clamped ? CLAMP(x, low, high) : x, pivot);
    }
}

INLINE void convert_between(cr_type source, cr_type target, const Conversion *c, char *to,
                            const char *from, int64_t count) {
    if (is_integer(target) || c->low > -INFINITY || c->high < INFINITY)
        convert_as(source, target, true, c, to, from, count);
    else
        convert_as(source, target, false, c, to, from, count);
}

/* Between `type` and a float, in whichever direction is asked. */
INLINE void convert_type(cr_type type, const Conversion *c, char *to, const char *from,
                         int64_t count) {
    if (c->from == type && c->to == CR_F32)
        convert_between(type, CR_F32, c, to, from, count);
    else if (c->from == type)
        convert_between(type, CR_F64, c, to, from, count);
    else if (c->from == CR_F32 && type < CR_F32)
        convert_between(CR_F32, type, c, to, from, count);
    else if (type < CR_F32)
        convert_between(CR_F64, type, c, to, from, count);
}

/* clang-format off */
#define INTEGER_TYPES(X)                                                                           \
    X(CR_U8, uint8_t) X(CR_I8, int8_t) X(CR_U16, uint16_t) X(CR_I16, int16_t)                      \
    X(CR_U32, uint32_t) X(CR_I32, int32_t) X(CR_U64, uint64_t) X(CR_I64, int64_t)
/* clang-format on */
#define CONVERT_CASE(type, T)                                                                      \
    case type: convert_type(type, c, to, from, count); break;

static void convert(const Conversion *c, char *to, const char *from, int64_t count) {
    switch (c->to < CR_F32 ? c->to : c->from) {
        INTEGER_TYPES(CONVERT_CASE)
        CONVERT_CASE(CR_F16, uint16_t)
        CONVERT_CASE(CR_BF16, uint16_t)
        CONVERT_CASE(CR_F32, float)
    default: convert_type(CR_F64, c, to, from, count);
    }
}

#define CLAMP_CASE(type, T)                                                                        \
    case type:                                                                                     \
        for (int64_t i = 0; i < count; i++)                                                        \
            WRITE(T, to, i, (T)CLAMP(READ(T, from, i), (T)low, (T)high));                          \
        break;

static void clamp_integers(const Conversion *c, char *restrict to, const char *restrict from,
                           int64_t count) {
    const uint64_t low = saturate_64(c->to, c->low, 0), high = saturate_64(c->to, c->high, 0);
    switch (c->to) {
        INTEGER_TYPES(CLAMP_CASE)
    default: break;
    }
}

/* Flipping the sign bit and taking its value away again fills the bits above it. */
#define EXTEND_CASE(type, T)                                                                       \
    case type:                                                                                     \
        for (int64_t i = 0; i < count; i++)                                                        \
            WRITE(T, to, i, (T)(((READ(T, from, i) & (T)mask) ^ (T)sign) - (T)sign));              \
        break;

static void extend_bits(cr_type type, int bits, char *restrict to, const char *restrict from,
                        int64_t count) {
    const uint64_t mask = ((uint64_t)1 << bits) - 1, sign = is_signed(type) ? mask / 2 + 1 : 0;
    switch (type) {
        INTEGER_TYPES(EXTEND_CASE)
    default: break;
    }
}

#define SCALE_EACH(T)                                                                              \
    for (int64_t i = 0; i < count; i++)                                                            \
    WRITE(T, to, i, READ(T, from, i) * READ(T, gains, i) + READ(T, offsets, i))

static void scale(cr_type type, char *restrict to, const char *restrict from, int64_t count,
                  const char *restrict gains, const char *restrict offsets) {
    if (type == CR_F32)
        SCALE_EACH(float);
    else
        SCALE_EACH(double);
}

/* A vector of bytes, from twice as many bytes of each array. */
INLINE void requantise_vector(cr_type type, int shift, char *to, const char *from,
                              const char *gains, const char *offsets) {
    vec words[2];
    UNROLLED for (int k = 0; k < 2; k++) {
        const int i = k * VECTOR_BYTES;
        const vec product = add_rounded_product(splat32(0), load(from + i), load(gains + i));
        words[k] = shift_right_i16(add_saturated_i16(product, load(offsets + i)), shift);
    }
    store(to, order_narrowed(to_bytes(words[0], words[1], type)));
}

static void requantise(cr_type type, int shift, char *to, const char *from, int64_t count,
                       const char *gains, const char *offsets) {
    if (count < VECTOR_BYTES) {
        char rest[2 * VECTOR_BYTES] = {0};
        requantise_vector(type, shift, rest, memcpy(rest, from, 2 * count), gains, offsets);
        memcpy(to, rest, count);
    }
    for (int64_t next = 0; count >= VECTOR_BYTES && next < count; next += VECTOR_BYTES) {
        const int64_t i = min_int(next, count - VECTOR_BYTES);
        requantise_vector(type, shift, to + i, from + 2 * i, gains + 2 * i, offsets + 2 * i);
    }
}

static void round_doubles(double *samples, int64_t count, double low, double high) {
    for (int64_t i = 0; i < count; i++)
        samples[i] = min_real(max_real(trunc(samples[i] + copysign(0.5, samples[i])), low), high);
}

static void swap_bytes(int item_bytes, char *to, const char *from, int64_t count) {
    char reversed[VECTOR_BYTES];
    for (int i = 0; i < VECTOR_BYTES; i++)
        reversed[i] = (char)(i % WINDOW_BYTES ^ (item_bytes - 1));
    const vec index = load(reversed);
    const int64_t bytes = count * item_bytes, whole = bytes / VECTOR_BYTES * VECTOR_BYTES;
    for (int64_t i = 0; i < whole; i += VECTOR_BYTES)
        store(to + i, select_bytes(load(from + i), index));
    char rest[VECTOR_BYTES] = {0};
    memcpy(rest, from + whole, bytes - whole);
    store(rest, select_bytes(load(rest), index));
    memcpy(to + whole, rest, bytes - whole);
}

/* Pillow's rounding, in both directions. */
static void premultiply(char *pixels, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const uint32_t pixel = READ(uint32_t, pixels, i), alpha = pixel >> 24;
        /* Two products fit side by side. */
        const uint32_t outer = (pixel & 0xff00ff) * alpha + 0x800080,
                       inner = (pixel >> 8 & 0xff) * alpha + 0x80;
        WRITE(uint32_t, pixels, i,
              ((outer + (outer >> 8 & 0xff00ff)) >> 8 & 0xff00ff) |
                  ((inner + (inner >> 8)) & 0xff00) | alpha << 24);
    }
}

static void unpremultiply(char *pixels, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const uint32_t pixel = READ(uint32_t, pixels, i), alpha = pixel >> 24;
        const float inverse = 1 / (float)(int32_t)(alpha ? alpha : 255);
        uint32_t result = alpha << 24;
        UNROLLED for (int shift = 0; shift < 24; shift += 8) {
            const int32_t colour =
                (int32_t)((255 * (float)(int32_t)(pixel >> shift & 0xff) + 0.5f) * inverse);
            result |= (uint32_t)(colour < 255 ? colour : 255) << shift;
        }
        WRITE(uint32_t, pixels, i, result);
    }
}

const Converters TIERED(converters) = {convert,    clamp_integers, extend_bits,
                                       scale,      requantise,     round_doubles,
                                       swap_bytes, premultiply,    unpremultiply};
