/* The steps of a Blend in one precision. blend.c defines Real, its cr_type REAL, an integer Bits
 * of its size, and TYPED. The compiler vectorises the plain loops. Every tier gives the same bits.
 */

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

/* How many of the samples whole vectors can take. */
INLINE int64_t TYPED(vectorised)(int channels, int64_t count) {
    const bool fits = channels == 2 || (channels == 4 && REAL == CR_F32);
    return fits ? count & -(int64_t)(VECTOR_BYTES / sizeof(Real)) : 0;
}

/* Alpha comes from `pixels`, and so does the rest unless there is `light`. A clear pixel's colour
 * may be NaN. */
INLINE void TYPED(premultiply)(int channels, Real scale, char *to, const char *light,
                               const char *pixels, int64_t count) {
    const Lanes lanes = lanes_for(sizeof(Real), channels);
    const vec scales = and_bits(splat_float(REAL, scale), lanes.alphas);
    int64_t i = 0;
    for (; i < TYPED(vectorised)(channels, count); i += VECTOR_BYTES / sizeof(Real)) {
        const vec x = load(pixels + i * sizeof(Real));
        const vec alpha = select_bytes(x, lanes.spread);
        const vec colours = select_weighted(light ? load(light + i * sizeof(Real)) : x, lanes.same,
                                            alpha, sizeof(Real));
        store(to + i * sizeof(Real),
              mul_float(REAL, alpha, or_bits(and_bits(colours, lanes.colours), scales)));
    }
    for (; i < count; i += channels) {
        const Real alpha = GET(pixels, i + channels - 1);
        for (int k = 0; k < channels; k++) {
            const Real colour = GET(light ? light : pixels, i + k);
            PUT(to, i + k, alpha * (k == channels - 1 ? scale : alpha == 0 ? 0 : colour));
        }
    }
}

/* Gives every sample its pixel's alpha or, `back`, gives only the alphas theirs. */
INLINE void TYPED(spread)(int channels, bool back, char *to, const char *from, int64_t count) {
    const Lanes lanes = lanes_for(sizeof(Real), channels);
    int64_t i = 0;
    for (; i < TYPED(vectorised)(channels, count); i += VECTOR_BYTES / sizeof(Real)) {
        char *const next = to + i * sizeof(Real);
        const vec x = load(from + i * sizeof(Real));
        store(next, back ? or_bits(and_bits(load(next), lanes.colours), and_bits(x, lanes.alphas))
                         : select_bytes(x, lanes.spread));
    }
    for (; i < count; i += channels)
        for (int k = back ? channels - 1 : 0; k < channels; k++)
            PUT(to, i + k, GET(from, i + channels - 1));
}

static void TYPED(unpremultiply)(Real scale, char *restrict to, const char *restrict from,
                                 Real *restrict alphas, int64_t count) {
    const Real unit = 1 / scale;
    for (int64_t i = 0; i < count; i++) {
        const Real alpha = alphas[i] *= unit, colour = GET(from, i) / alpha;
        PUT(to, i, alpha <= 0 ? 0 : colour);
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

INLINE void TYPED(begin_channels)(const Blend *b, int channels, char *to, const char *from,
                                  int64_t count, const char *mask) {
    _Alignas(64) Real buffer[MAX_BLENDED];
    char *const light = !b->white ? NULL : channels ? (char *)buffer : to;
    if (light)
        TYPED(decode)(light, from, count, (Real)b->white);

    if (channels == 2 && b->omits && mask)
        TYPED(pair)(b, to, light ? light : from, count, mask);
    else if (channels == 2 && b->omits)
        TYPED(pair)(b, to, light ? light : from, count, NULL);
    else if (channels)
        TYPED(premultiply)(channels, (Real)b->weight_scale, to, light, from, count);
}

INLINE void TYPED(finish_channels)(const Blend *b, int channels, char *to, const char *from,
                                   int64_t count, char *mask) {
    _Alignas(64) Real buffer[MAX_BLENDED], alphas[MAX_BLENDED];
    buffer[0] = alphas[0] = 0; /* The compiler cannot know that there is a sample. */
    char *const colours = b->white && channels ? (char *)buffer : to;
    const bool has_alpha = channels && !b->omits;
    if (has_alpha) {
        TYPED(spread)(channels, false, (char *)alphas, from, count);
        TYPED(unpremultiply)((Real)b->weight_scale, colours, from, alphas, count);
    } else if (channels && mask) {
        TYPED(unpair)(b, colours, from, count, mask);
    } else if (channels) {
        TYPED(unpair)(b, colours, from, count, NULL);
    }

    const char *const light = channels ? colours : from;
    if (b->white)
        TYPED(encode)(to, light, count, (Real)b->white);
    if (has_alpha)
        TYPED(spread)(channels, true, to, (const char *)alphas, count);
}

static void TYPED(begin)(const Blend *b, char *to, const char *from, int64_t count,
                         const char *mask) {
    if (b->channels == 4)
        TYPED(begin_channels)(b, 4, to, from, count, mask);
    else if (b->channels == 2)
        TYPED(begin_channels)(b, 2, to, from, count, mask);
    else
        TYPED(begin_channels)(b, b->channels, to, from, count, mask);
}

static void TYPED(finish)(const Blend *b, char *to, const char *from, int64_t count, char *mask) {
    if (b->channels == 4)
        TYPED(finish_channels)(b, 4, to, from, count, mask);
    else if (b->channels == 2)
        TYPED(finish_channels)(b, 2, to, from, count, mask);
    else
        TYPED(finish_channels)(b, b->channels, to, from, count, mask);
}

#undef GET
#undef PUT
#undef REAL
#undef Real
#undef Bits
#undef TYPED
