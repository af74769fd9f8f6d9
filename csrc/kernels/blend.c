/* The load and store steps of a Blend. */
#include "arithmetic.h"

/* The sRGB curve for bytes: minimax polynomials that are within 2e-6 of white, and 0.04 of a level.
 */

static void decode_bytes(float *restrict to, const char *restrict from, int64_t count) {
    static const float c[] = {0.000872814751f, 0.0345933586f, 0.494895274f,  0.801775981f,
                              -0.656707617f,   0.535984254f,  -0.272157578f, 0.0607451307f};
    for (int64_t i = 0; i < count; i++) {
        const float x = READ(uint8_t, from, i) * (1 / 255.0f);
        float curve = c[7];
        UNROLLED for (int k = 6; k >= 0; k--) curve = curve * x + c[k];
        to[i] = x > 0.04045f ? curve : x * (1 / 12.92f);
    }
}

static void encode_bytes(char *restrict to, const char *restrict from, int64_t count) {
    static const float c[] = {-10.7622348f, 401.49581f,  -482.501581f, 986.442218f,
                              -1260.66489f, 857.623933f, -236.656428f};
    for (int64_t i = 0; i < count; i++) {
        const float x = READ(float, from, i), root = sqrtf(CLAMP(x, 0, 1.01f));
        float curve = c[6];
        UNROLLED for (int k = 5; k >= 0; k--) curve = curve * root + c[k];
        WRITE(float, to, i, x > 0.04045f / 12.92f ? curve : x * (255 * 12.92f));
    }
}

static void premultiply_words(char *restrict to, const char *restrict from, int64_t pixels) {
    for (int64_t i = 0; i < pixels; i++) {
        const uint32_t pixel = READ(uint32_t, from, i), alpha = pixel >> 24;
        WRITE(uint32_t, to, 2 * i, ((pixel & 0xff) | (pixel & 0xff00) << 8) * alpha);
        WRITE(uint32_t, to, 2 * i + 1, ((pixel >> 16 & 0xff) | 0x10000) * alpha);
    }
}

/* For pixels that fit a lane: the shuffle that gives every sample its pixel's alpha, and masks. */
typedef struct {
    vec spread, same, alphas, colours;
} Lanes;

INLINE Lanes lanes_for(int size, int channels) {
    const int pixel = channels == 2 ? 2 * size : 16;
    char spread[VECTOR_BYTES], same[VECTOR_BYTES], alphas[VECTOR_BYTES];
    UNROLLED for (int i = 0; i < VECTOR_BYTES; i++) {
        spread[i] = (char)(i % WINDOW_BYTES / pixel * pixel + pixel - size + i % size);
        same[i] = (char)(i % WINDOW_BYTES);
        alphas[i] = i % pixel < pixel - size ? 0 : -1;
    }
    return (Lanes){load(spread), load(same), load(alphas),
                   xor_bits(load(alphas), splat32(UINT32_MAX))};
}

#define REAL CR_F32
#define Real float
#define Bits int32_t
#define TYPED(name) name##_32
#include "blend.h"

#define REAL CR_F64
#define Real double
#define Bits int64_t
#define TYPED(name) name##_64
#include "blend.h"

static void begin(const Blend *b, char *to, const char *from, int64_t count, const char *mask) {
    if (b->words)
        premultiply_words(to, from, count / 4);
    else
        (b->type == CR_F32 ? begin_32 : begin_64)(b, to, from, count, mask);
}

static void finish(const Blend *b, char *to, const char *from, int64_t count, char *mask) {
    (b->type == CR_F32 ? finish_32 : finish_64)(b, to, from, count, mask);
}

const Blenders TIERED(blenders) = {begin, finish};
