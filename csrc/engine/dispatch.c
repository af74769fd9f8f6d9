/* Which tiers this processor can run. */
#include <stdatomic.h>

#include "../kernels/kernels.h"

extern const cr_tier cr_tier_scalar, cr_tier_sse41, cr_tier_avx2, cr_tier_avx512, cr_tier_neon;

#ifdef __x86_64__
#include <cpuid.h>

static bool has_all(unsigned features, unsigned wanted) { return (features & wanted) == wanted; }

/* How many of SSE4.1, AVX2 and AVX-512 the processor has and the operating system has enabled. */
static int x86_level(void) {
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 };
    unsigned a, b, c, d, state;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !has_all(c, bit_SSSE3 | bit_SSE4_1))
        return 0;
    if (!has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C) ||
        !__get_cpuid_count(7, 0, &a, &b, &c, &d))
        return 1;
    __asm__("xgetbv" : "=a"(state), "=d"(d) : "c"(0));
    if (!has_all(state, YMM_STATE) || !has_all(b, bit_AVX2))
        return 1;
    return 2 + (has_all(state, ZMM_STATE) &&
                has_all(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL) &&
                has_all(c, bit_AVX512VBMI | bit_AVX512VNNI));
}
#endif

const cr_tier *cr_tier_at(int index) {
#if defined(__x86_64__)
    static const cr_tier *const tiers[] = {&cr_tier_scalar, &cr_tier_sse41, &cr_tier_avx2,
                                           &cr_tier_avx512};
    static atomic_int level = -1; /* Asking is slow, above all in a virtual machine. */
    if (level < 0)
        level = x86_level();
    const int best = level;
#elif defined(__aarch64__)
    static const cr_tier *const tiers[] = {&cr_tier_scalar, &cr_tier_neon};
    const int best = 1;
#else
    static const cr_tier *const tiers[] = {&cr_tier_scalar};
    const int best = 0;
#endif
    return index <= best ? tiers[best - index] : NULL;
}

const char *cr_tier_name(const cr_tier *tier) { return tier->name; }

void cr_premultiply(const cr_tier *tier, bool undo, void *pixels, int64_t count) {
    (undo ? tier->converters->unpremultiply : tier->converters->premultiply)(pixels, count);
}
