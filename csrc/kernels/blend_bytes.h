/* A Blend from uint8 to uint8, for one vector of bytes. Loading gives uint16, which the first pass
 * widens: exact products with alpha, or else light to a fraction of a level. Every tier gives the
 * same bits. */
#include "arithmetic.h"

/* Sixteen parabolas side by side, each a + b * t + c * t^2 for t from -1 to 1. They are minimax
 * fits to the sRGB curve. */
typedef struct {
    int32_t coefficients[3][16];
} Curve;

/* From a byte to light, of which LIGHT_OF_WHITE is white, within 1.3. The first piece is DARKEST.
 */
static const Curve DECODING = {
    {{0, 481, 1119, 2084, 3416, 5145, 7297, 9900, 12978, 16551, 20641, 25267, 30446, 36197, 42537,
      49481},
     {0, 243, 398, 572, 763, 968, 1187, 1419, 1661, 1914, 2178, 2450, 2732, 3021, 3320, 3626},
     {0, 36, 40, 46, 49, 52, 56, 61, 62, 65, 67, 68, 72, 74, 75, 78}}};
static const uint8_t DARKEST[16] = {0,   16,  32,  48,  64,  80,  96,  112,
                                    128, 144, 160, 176, 194, 212, 231, 252};

/* From light + 2^-8, two pieces to an octave, to 128 * (level - 127.5), within 0.04 of a level. */
static const Curve ENCODING = {
    {{-15909, -15084, -14070, -13111, -12028, -10908, -9581, -8168, -6464, -4627, -2393, 28, 2983,
      6195, 10122, 14396},
     {412, 401, 569, 419, 639, 503, 795, 640, 1028, 835, 1351, 1102, 1789, 1464, 2379, 1949},
     {0, -14, -57, -24, -47, -24, -52, -29, -63, -36, -81, -47, -106, -62, -141, -82}}};

/* One byte of each of a curve's coefficients of one degree, in every lane. */
INLINE vec table_of(const Curve *curve, int degree, int byte) {
    uint8_t bytes[VECTOR_BYTES];
    UNROLLED for (int i = 0; i < VECTOR_BYTES; i++) bytes[i] =
        (uint8_t)(curve->coefficients[degree][i % 16] >> 8 * byte);
    return load((const char *)bytes);
}

INLINE vec darkest_table(void) {
    uint8_t bytes[VECTOR_BYTES];
    UNROLLED for (int i = 0; i < VECTOR_BYTES; i++) bytes[i] = DARKEST[i % 16];
    return load((const char *)bytes);
}

/* For pixels of four samples that are widened from one half of each lane: the shuffle that gives
 * each colour its pixel's alpha. */
INLINE vec alphas_of_half(int half) {
    uint8_t index[VECTOR_BYTES];
    UNROLLED for (int i = 0; i < VECTOR_BYTES; i++) index[i] =
        i % 2 || i % 8 == 6 ? NO_BYTE
                            : (uint8_t)(i % WINDOW_BYTES / 16 * 16 + 8 * half + i % 16 / 8 * 4 + 3);
    return load((const char *)index);
}

typedef struct {
    vec curve[3][2], darkest, alphas[2];
    vec light[2][256 / VECTOR_BYTES]; /* of each level: the low bytes, and the high ones */
} Constants;

INLINE Constants constants_for(const Curve *curve) {
    Constants c = {.darkest = darkest_table(), .alphas = {alphas_of_half(0), alphas_of_half(1)}};
    UNROLLED for (int i = 0; i < 6; i++) c.curve[i / 2][i % 2] = table_of(curve, i / 2, i % 2);
    return c;
}

/* `pieces` are bytes, and t the two vectors of int16 that widening them would give. */
INLINE void follow_curve(const Constants *c, vec pieces, vec t[2]) {
    vec y[2];
    UNROLLED for (int degree = 2; degree >= 0; degree--) {
        const vec low = look_up(c->curve[degree][0], pieces),
                  high = look_up(c->curve[degree][1], pieces);
        UNROLLED for (int h = 0; h < 2; h++) y[h] =
            degree == 2 ? zip(low, high, 1, h)
                        : add_rounded_product(zip(low, high, 1, h), y[h], t[h]);
    }
    t[0] = y[0], t[1] = y[1];
}

INLINE vec widen(vec bytes, int half) { return zip(bytes, splat32(0), 1, half); }

INLINE void decode(const Constants *c, vec bytes, vec light[2]) {
    const vec pieces = and_bits(shift_right_i32(bytes, 4), splat32(0x0f0f0f0f));
    const vec t = recentre(and_bits(shift_left_i32(bytes, 4), splat32(0xf0f0f0f0)), CR_U8, CR_I8);
    const vec dark = look_up(c->darkest, bytes);
    UNROLLED for (int h = 0; h < 2; h++) light[h] = zip(splat32(0), t, 1, h);
    follow_curve(c, pieces, light);
    UNROLLED for (int h = 0; h < 2; h++) light[h] = or_bits(light[h], widen(dark, h));
}

#ifdef WIDE_LOOK_UP
/* A tier that can look up any byte in its registers needs the curve only to fill them. */
INLINE void tabulate_light(Constants *c) {
    uint8_t levels[256];
    for (int i = 0; i < 256; i++)
        levels[i] = (uint8_t)i;
    UNROLLED for (int i = 0; i < 256 / VECTOR_BYTES; i++) {
        vec light[2], halves[2];
        decode(c, load((const char *)levels + i * VECTOR_BYTES), light);
        UNROLLED for (int byte = 0; byte < 2; byte++) {
            UNROLLED for (int h = 0; h < 2; h++) halves[h] =
                shift_right_i16(mul_i16(light[h], splat32(byte ? 0x10001 : 0x1000100)), 8);
            c->light[byte][i] = narrow_i16(halves[0], halves[1]);
        }
    }
}

INLINE void light_of(const Constants *c, vec bytes, vec light[2]) {
    const vec low = look_up_wide(c->light[0], bytes), high = look_up_wide(c->light[1], bytes);
    UNROLLED for (int h = 0; h < 2; h++) light[h] = zip(low, high, 1, h);
}
#else
INLINE void tabulate_light(Constants *c) { (void)c; }
INLINE void light_of(const Constants *c, vec bytes, vec light[2]) { decode(c, bytes, light); }
#endif

INLINE void begin_vector(bool light, const Constants *c, char *to, const char *from) {
    const vec bytes = order_to_widen(load(from)), one = splat64((uint64_t)1 << 48);
    vec words[2];
    if (light)
        light_of(c, bytes, words);
    else
        UNROLLED for (int h = 0; h < 2; h++) words[h] =
            mul_i16(widen(bytes, h), or_bits(select_bytes(bytes, c->alphas[h]), one));
    UNROLLED for (int h = 0; h < 2; h++) store(to + h * VECTOR_BYTES, words[h]);
}

/* One division serves the four pixels that a lane of four vectors holds. */
INLINE void unpremultiply(vec pixels[4]) {
    const vec one = splat_float(CR_F32, 1);
    const vec alphas = zip(zip(pixels[0], pixels[1], 4, 1), zip(pixels[2], pixels[3], 4, 1), 8, 1);
    const vec clear =
        shift_right_i32(add_float(CR_F32, alphas, splat_float(CR_F32, -0x1p-100)), 31);
    const vec inverses = choose_bits(clear, splat32(0), divide_f32(one, alphas));
    UNROLLED for (int i = 0; i < 4; i++) pixels[i] =
        mul_float(CR_F32, pixels[i],
                  zip(zip(inverses, inverses, 4, i / 2), zip(inverses, one, 4, i / 2), 8, i % 2));
}

/* Both of these give int16 about the midpoint, narrowed within each lane. */

INLINE void round_levels(const vec x[4], vec levels[2]) {
    vec whole[4];
    UNROLLED for (int i = 0; i < 4; i++) whole[i] =
        f32_to_i32(clamp_float(CR_F32, x[i], splat32(0), splat_float(CR_F32, UINT8_MAX)));
    UNROLLED for (int h = 0; h < 2; h++) levels[h] =
        add_saturated_i16(narrow_i32(whole[2 * h], whole[2 * h + 1]), splat32(0xff80ff80));
}

/* The last three bits of a float's exponent and the first of its fraction name the piece. */
INLINE void encode(const Constants *c, const vec x[4], vec levels[2]) {
    const uint32_t middle = f32_bits(0x1p-4f) >> 10;
    vec wide[4], pieces[2];
    UNROLLED for (int i = 0; i < 4; i++) {
        const vec light = mul_float(CR_F32, x[i], splat_float(CR_F32, 1 / LIGHT_OF_WHITE));
        const vec raised = add_float(CR_F32, light, splat_float(CR_F32, 0x1p-8));
        wide[i] = add_i32(shift_right_i32(raised, 10), splat32(-middle));
    }
    UNROLLED for (int h = 0; h < 2; h++) {
        const vec bits = narrow_i32(wide[2 * h], wide[2 * h + 1]);
        pieces[h] = shift_right_i16(bits, 12);
        levels[h] = xor_bits(mul_i16(bits, splat32(0x00100010)), splat32(0x80008000));
    }
    const vec nibbles = and_bits(narrow_i16(pieces[0], pieces[1]), splat32(0x0f0f0f0f));
    follow_curve(c, xor_bits(nibbles, splat32(0x08080808)), levels);
    UNROLLED for (int h = 0; h < 2; h++) levels[h] = shift_right_i16(levels[h], 7);
}

/* Four vectors of float32 become one of bytes. */
INLINE vec finish_vector(bool light, const Constants *c, vec x[4]) {
    vec levels[2];
    if (light) {
        encode(c, x, levels);
    } else {
        unpremultiply(x);
        round_levels(x, levels);
    }
    return order_narrowed(to_bytes(order_narrowed(levels[0]), order_narrowed(levels[1]), CR_U8));
}
