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

/* Rounds and saturates two vectors of float32 to uint16 or int16. NaN becomes 0. */
INLINE vec to_whole_words(cr_type type, const vec pair[2]) {
    const int lowest = type == CR_U16 ? 0 : INT16_MIN, midpoint = lowest + 0x8000;
    vec whole[2];
    UNROLLED for (int i = 0; i < 2; i++) {
        const vec x =
            clamp_float(CR_F32, and_bits(is_number(CR_F32, pair[i]), pair[i]),
                        splat_float(CR_F32, lowest), splat_float(CR_F32, lowest + 0xffff));
        whole[i] = add_i32(f32_to_i32(x), splat32(-midpoint));
    }
    return xor_bits(order_narrowed(narrow_i32(whole[0], whole[1])), splat32(midpoint * 0x10001u));
}

INLINE void store_fused(Fusion fusion, const AcrossJob *job, const Constants *c, vec *sums,
                        char *to) {
    if (fusion == NARROWS_TO_F16) {
        UNROLLED for (int i = 0; i < 4; i++) store_as_f16(to + i * VECTOR_BYTES / 2, sums[i]);
        return;
    }
    if (fusion == NARROWS_TO_U16 || fusion == NARROWS_TO_I16) {
        const cr_type type = fusion == NARROWS_TO_U16 ? CR_U16 : CR_I16;
        UNROLLED for (int i = 0; i < 2; i++)
            store(to + i * VECTOR_BYTES, to_whole_words(type, sums + 2 * i));
        return;
    }
    if (fusion != SPLITS_PLANES) {
        store(to, finish_vector(fusion == FINISHES_LIGHT, c, sums));
        return;
    }
    UNROLLED for (int k = 0; k < 3; k++) store(
        to + k * job->plane_step,
        add_float(CR_F32, splat_float(CR_F32, job->offsets[k]),
                  mul_float(CR_F32, every_third(sums, k), splat_float(CR_F32, job->gains[k]))));
}
