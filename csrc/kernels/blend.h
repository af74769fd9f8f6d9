/* The steps of a Blend in one precision. blend.c defines Real, an integer Bits of its size, and
 * TYPED. These are plain loops, which the compiler vectorises; every tier gives the same bits. */

#define GET(p, i) READ(Real, p, i)
#define PUT(p, i, x) WRITE(Real, p, i, x)

/* x^(-1/n) for n of 5 or 12. A float's bits are nearly its logarithm, which gives a guess within
 * 4%, and each of Newton's steps doubles the digits. */
INLINE Real TYPED(inverse_root)(Real x, int n) {
    const bool single = sizeof(Real) == 4;
    const int low_bits = single ? 0 : 32;
    const float one = single ? 0x1p23f * 126.955f : 0x1p20f * 1022.955f;
    const float high = (float)(int32_t)(READ(Bits, (const char *)&x, 0) >> low_bits);
    const Bits guess = (Bits)(int32_t)(one * (1 + 1.0f / n) - high * (1.0f / n)) << low_bits;
    Real r = GET((const char *)&guess, 0);
    const Real share = x * ((Real)1 / n);
    const int steps = 3 + (n > 5) + !single;
    UNROLLED for (int step = 0; step < steps; step++) {
        const Real square = r * r, fourth = square * square;
        r *= (1 + (Real)1 / n) - share * fourth * (n == 5 ? r : fourth * fourth);
    }
    return r;
}

/* The sRGB curve, whose two parts go on below 0 and above 1. */
static void TYPED(decode)(char *restrict to, const char *restrict from, int64_t count, Real white) {
    const Real unit = 1 / white;
    for (int64_t i = 0; i < count; i++) {
        const Real x = GET(from, i) * unit, y = (x + (Real)0.055) * (Real)(1 / 1.055);
        const Real root = y * TYPED(inverse_root)(y, 5); /* y^0.8 */
        PUT(to, i, x > (Real)0.04045 && x < INFINITY ? root * root * root : x * (Real)(1 / 12.92));
    }
}

static void TYPED(encode)(char *restrict to, const char *restrict from, int64_t count, Real white) {
    for (int64_t i = 0; i < count; i++) {
        const Real x = GET(from, i), r = TYPED(inverse_root)(x, 12), square = r * r;
        const Real curve = x * r * square * (square * square) * (Real)1.055 - (Real)0.055;
        PUT(to, i, white * (x > (Real)(0.04045 / 12.92) && x < INFINITY ? curve : x * (Real)12.92));
    }
}

/* Alpha comes from `pixels`, and the rest from `colours`. A clear pixel's colour may be NaN. */
INLINE void TYPED(premultiply)(int channels, Real scale, char *restrict to, const char *colours,
                               const char *pixels, int64_t count) {
    for (int64_t i = 0; i < count; i += channels) {
        const Real alpha = GET(pixels, i + channels - 1);
        for (int k = 0; k < channels; k++) {
            const Real colour = GET(colours, i + k);
            PUT(to, i + k, alpha * (k == channels - 1 ? scale : alpha == 0 ? 0 : colour));
        }
    }
}

INLINE void TYPED(unpremultiply)(int channels, Real scale, char *restrict to,
                                 const char *restrict from, int64_t count) {
    const Real unit = 1 / scale;
    for (int64_t i = 0; i < count; i += channels) {
        const Real alpha = GET(from, i + channels - 1) * unit, inverse = 1 / alpha;
        for (int k = 0; k < channels; k++) {
            const Real colour = GET(from, i + k) * inverse;
            PUT(to, i + k, k == channels - 1 ? alpha : alpha <= 0 ? 0 : colour);
        }
    }
}

INLINE void TYPED(pair)(const Blend *b, char *restrict to, const char *restrict from, int64_t count,
                        const char *restrict mask) {
    const Real lift = (Real)b->lift, scale = (Real)b->weight_scale;
    for (int64_t i = 0; i < count; i++) {
        const Real x = GET(from, i);
        const bool present = (x == x) & !(mask && mask[i]);
        PUT(to, 2 * i, present ? x + lift : 0);
        PUT(to, 2 * i + 1, present ? scale : 0);
    }
}

INLINE void TYPED(unpair)(const Blend *b, char *restrict to, const char *restrict from,
                          int64_t count, char *restrict mask) {
    const Real lift = (Real)b->lift, unit = 1 / (Real)b->weight_scale,
               least = (Real)b->least_weight;
    for (int64_t i = 0; i < count; i++) {
        const Real weight = GET(from, 2 * i + 1) * unit, mean = GET(from, 2 * i) / weight - lift;
        PUT(to, i, weight > least ? mean : NAN);
        if (mask)
            mask[i] = !(weight > least);
    }
}

static void TYPED(begin)(const Blend *b, char *to, const char *from, int64_t count,
                         const char *mask) {
    Real light[MAX_BLENDED];
    const char *colours = !b->white ? from : b->channels ? (char *)light : to;
    const Real scale = (Real)b->weight_scale;
    if (b->white)
        TYPED(decode)((char *)colours, from, count, (Real)b->white);
    if (b->omits && mask)
        TYPED(pair)(b, to, colours, count, mask);
    else if (b->omits)
        TYPED(pair)(b, to, colours, count, NULL);
    else if (b->channels == 4)
        TYPED(premultiply)(4, scale, to, colours, from, count);
    else if (b->channels == 2)
        TYPED(premultiply)(2, scale, to, colours, from, count);
    else if (b->channels)
        TYPED(premultiply)(b->channels, scale, to, colours, from, count);
}

static void TYPED(finish)(const Blend *b, char *to, const char *from, int64_t count, char *mask) {
    Real light[MAX_BLENDED];
    char *const colours = b->white ? (char *)light : to;
    const Real scale = (Real)b->weight_scale;
    if (b->omits && mask)
        TYPED(unpair)(b, colours, from, count, mask);
    else if (b->omits)
        TYPED(unpair)(b, colours, from, count, NULL);
    else if (b->channels == 4)
        TYPED(unpremultiply)(4, scale, colours, from, count);
    else if (b->channels == 2)
        TYPED(unpremultiply)(2, scale, colours, from, count);
    else if (b->channels)
        TYPED(unpremultiply)(b->channels, scale, colours, from, count);
    if (b->white)
        TYPED(encode)(to, b->channels ? colours : from, count, (Real)b->white);
    for (int64_t i = b->channels - 1; b->white && b->channels && !b->omits && i < count;
         i += b->channels)
        PUT(to, i, light[i]);
}

#undef GET
#undef PUT
#undef Real
#undef Bits
#undef TYPED
