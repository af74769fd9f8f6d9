/* The load and store steps of a Blend. */
#include "tier.h"

#define Real float
#define Bits int32_t
#define TYPED(name) name##_32
#include "blend.h"

#define Real double
#define Bits int64_t
#define TYPED(name) name##_64
#include "blend.h"

static void begin(const Blend *b, char *to, const char *from, int64_t count, const char *mask) {
    (b->type == CR_F32 ? begin_32 : begin_64)(b, to, from, count, mask);
}

static void finish(const Blend *b, char *to, const char *from, int64_t count, char *mask) {
    (b->type == CR_F32 ? finish_32 : finish_64)(b, to, from, count, mask);
}

const Blenders TIERED(blenders) = {begin, finish};
