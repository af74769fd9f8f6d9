/* The stages that a pass across rows can do in its registers (see Fusion). */
#include "blend_bytes.h"

INLINE bool is_store(Fusion fusion) { return fusion >= FINISHES_ALPHA; }

/* Values and presences are summed apart, and paired only once for each output. */
INLINE vec value_or_presence(cr_type type, vec x, bool presence) {
    return and_bits(is_number(type, x), presence ? splat_float(type, 1) : x);
}

INLINE void interleave(int bytes, vec pair[2]) {
    const vec a = pair[0], b = pair[1];
    UNROLLED for (int h = 0; h < 2; h++) pair[h] = zip(a, b, bytes, h);
    order_widened(pair);
}

INLINE void store_fused(Fusion fusion, const AcrossJob *job, const Constants *c, vec *sums,
                        char *to) {
    if (fusion != SPLITS_PLANES) {
        store(to, finish_vector(fusion != FINISHES_LIGHT, fusion != FINISHES_ALPHA, c, sums));
        return;
    }
    UNROLLED for (int k = 0; k < 3; k++) store(
        to + k * job->plane_step,
        add_float(CR_F32, splat_float(CR_F32, job->offsets[k]),
                  mul_float(CR_F32, every_third(sums, k), splat_float(CR_F32, job->gains[k]))));
}
