/* The load and store steps of a Blend. */
#include "arithmetic.h"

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
    if (b->bytes)
        TIERED(begin_bytes)(b, to, from, count);
    else
        (b->type == CR_F32 ? begin_32 : begin_64)(b, to, from, count, mask);
}

static void finish(const Blend *b, char *to, const char *from, int64_t count, char *mask) {
    if (b->bytes)
        TIERED(finish_bytes)(b, to, from, count);
    else
        (b->type == CR_F32 ? finish_32 : finish_64)(b, to, from, count, mask);
}

const Blenders TIERED(blenders) = {begin, finish};
