/* The pass across rows. It is blind to channels: one weight serves a whole vector. */
#include "arithmetic.h"

enum { MAX_SUMS = REGISTERS / 4 }; /* vectors per output; two outputs fill half of the registers */

/* The fewest vectors of sums that whole vectors of input and output give. */
INLINE int fewest_sums(Signature s) {
    if (!is_fixed(s.arithmetic))
        return 1;
    return sum_bytes(s.arithmetic) / (is_byte(s.from) || is_byte(s.to) ? 1 : 2);
}

INLINE vec splat_weight(Arithmetic arithmetic, const Weight *weight) {
    return sum_bytes(arithmetic) == 8 ? splat64(weight->u64) : splat32(weight->u32[0]);
}

/* What one tap contributes to `count` vectors of sums, before its weight. */
INLINE void load_tap(Signature s, int count, const char *row, const char *partner, vec *x) {
    UNROLLED for (int i = 0; i < count; i++) {
        const int offset = i * VECTOR_BYTES / sum_bytes(s.arithmetic) * type_bytes(s.from);
        if (!is_fixed(s.arithmetic))
            x[i] = load_as_float(work_type(s.arithmetic), s.from, row + offset);
        else if (s.arithmetic == ROUNDED && s.from == CR_I16)
            x[i] = load(row + offset);
        else if (s.arithmetic == ROUNDED) /* as the high byte: 8 fraction bits */
            x[i] = zip(splat32(0), recentre(load(row + i / 2 * VECTOR_BYTES), s.from, CR_I8), 1,
                       i % 2);
        else if (s.from == CR_I16 && i % 2 == 0)
            pair_words(load(row + offset), load(partner + offset), x + i);
        else if (i % 4 == 0)
            pair_bytes(recentre(load(row + offset), s.from, CR_U8),
                       recentre(load(partner + offset), s.from, CR_U8), x + i);
    }
}

INLINE void add_tap(Arithmetic arithmetic, int count, vec *sums, const vec *x,
                    const Weight *weight) {
    const vec w = splat_weight(arithmetic, weight);
    UNROLLED for (int i = 0; i < count; i += is_paired(arithmetic) ? 2 : 1) {
        if (is_paired(arithmetic))
            add_pair_products(sums + i, x + i, w);
        else
            sums[i] = add_product(arithmetic, sums[i], x[i], w);
        if (arithmetic == PAIRED_WIDE) {
            vec high[2] = {splat32(0), splat32(0)};
            add_pair_products(high, x + i, splat32(weight->u32[1]));
            sums[i] = add_wide_part(sums[i], high[0]);
            sums[i + 1] = add_wide_part(sums[i + 1], high[1]);
        }
    }
}

/* Adds taps [tap, end) to the sums of either output or both. */
INLINE void add_taps(Signature s, int count, const Tap *tap, const Tap *end, Address base,
                     ptrdiff_t step, ptrdiff_t ahead, vec *first, vec *second) {
    const int bytes = count * VECTOR_BYTES / sum_bytes(s.arithmetic) * type_bytes(s.from);
    for (; tap != end; tap++) {
        const Address row = base + tap->row * step, partner = base + tap->partner * step;
        vec x[MAX_SUMS];
        if (ahead) {
            prefetch(row + ahead, bytes);
            prefetch(partner + ahead, is_paired(s.arithmetic) ? bytes : 0);
        }
        load_tap(s, count, at(row, 0), at(partner, 0), x);
        if (first)
            add_tap(s.arithmetic, count, first, x, &tap->weights[0]);
        if (second)
            add_tap(s.arithmetic, count, second, x, &tap->weights[1]);
    }
}

INLINE void store_sums(Signature s, int count, vec *sums, int shift, char *to) {
    if (is_paired(s.arithmetic)) {
        count /= 2;
        UNROLLED for (int i = 0; i < count; i++) sums[i] =
            to_words(sums[2 * i], sums[2 * i + 1], shift);
    } else if (is_byte(s.to)) {
        UNROLLED for (int i = 0; i < count; i++) sums[i] = shift_right_i16(sums[i], shift);
    }
    if (is_byte(s.to)) {
        count /= 2;
        UNROLLED for (int i = 0; i < count; i++) {
            const vec bytes = to_bytes(sums[2 * i], sums[2 * i + 1], s.to);
            sums[i] = is_byte(s.from) ? bytes : order_narrowed(bytes);
        }
    } else if (is_fixed(s.arithmetic) && is_byte(s.from)) {
        UNROLLED for (int i = 0; i < count; i += 2) order_widened(sums + i);
    }
    UNROLLED for (int i = 0; i < count; i++) store(to + i * VECTOR_BYTES, sums[i]);
}

/* Computes samples [start, stop) of every output row, `count` vectors of sums at a time. */
INLINE void sweep(Signature s, int count, const AcrossJob *job, int64_t start, int64_t stop) {
    const int width = count * VECTOR_BYTES / sum_bytes(s.arithmetic);
    const bool ragged = count == fewest_sums(s) && stop < width;
    const AcrossJob j = *job; /* a copy that the stores cannot alias */
    const ptrdiff_t ahead = count == MAX_SUMS ? j.ahead : 0;
    char spill[2][MAX_SUMS * VECTOR_BYTES];

    for (int64_t output = j.outputs.lo; output < j.outputs.hi; output += 2) {
        const Duo *duo = j.duos + (output >> 1);
        const Tap *const taps = duo->taps, *const shared = taps + duo->first_only;
        const Tap *const second_only = shared + duo->shared, *const end =
                                                                 second_only + duo->second_only;
        const Address from = j.from + duo->base * j.from_step;
        const bool both = output + 1 < j.outputs.hi;
        char *const row = at(j.to, output * j.to_step);

        for (int64_t i = start; i < stop; i += width) {
            const Address base = from + i * type_bytes(s.from);
            char *const to = row + i * type_bytes(s.to);
            vec first[MAX_SUMS], second[MAX_SUMS];
            UNROLLED for (int k = 0; k < count; k++) {
                first[k] = splat_weight(s.arithmetic, &duo->biases[0]);
                second[k] = splat_weight(s.arithmetic, &duo->biases[1]);
            }
            add_taps(s, count, taps, shared, base, j.from_step, 0, first, NULL);
            add_taps(s, count, shared, second_only, base, j.from_step, ahead, first, second);
            store_sums(s, count, first, j.shift, ragged ? spill[0] : to);
            if (!both)
                continue;
            add_taps(s, count, second_only, end, base, j.from_step, ahead, NULL, second);
            store_sums(s, count, second, j.shift, ragged ? spill[1] : to + j.to_step);
        }
        for (int k = 0; ragged && k < 1 + both; k++)
            memcpy(row + k * j.to_step, spill[k], stop * type_bytes(s.to));
    }
}

INLINE void across(Signature s, const AcrossJob *job) {
    const int per_sum = VECTOR_BYTES / sum_bytes(s.arithmetic), fewest = fewest_sums(s);
    /* Sweeps cover the row with as many sums as fit. The last steps back to end with the row. */
    for (int64_t done = 0; done < job->length;) {
        const int64_t left = job->length - done, fit = job->length / per_sum / fewest * fewest;
        const int64_t needed = round_up(divide_up(left, per_sum), fewest);
        const int64_t most = clamp_int(min_int(needed, fit), fewest, MAX_SUMS);
        const int count = most == MAX_SUMS ? MAX_SUMS : (int)min_int(most, 4);
        const int64_t width = count * per_sum;
        const int64_t start = left < width ? max_int(job->length - width, 0) : done;
        done = left < width ? job->length : done + left / width * width;
        if (count == MAX_SUMS)
            sweep(s, MAX_SUMS, job, start, done);
        else if (count == 4)
            sweep(s, 4, job, start, done);
        else if (count == 2 && fewest <= 2)
            sweep(s, 2, job, start, done);
        else if (count == 3 && fewest == 1)
            sweep(s, 3, job, start, done);
        else if (fewest == 1)
            sweep(s, 1, job, start, done);
    }
}

/* Floats are widened as they are loaded, so the usual inputs need no copy. */
#define ACROSS_SIGNATURES(X)                                                                       \
    COMMON_SIGNATURES(X, across, AcrossJob)                                                        \
    FIXED_SIGNATURES(X, across, AcrossJob, ROUNDED)                                                \
    X(across, AcrossJob, PAIRED_WIDE, I16, I16)                                                    \
    X(across, AcrossJob, FLOAT32, U8, F32)                                                         \
    X(across, AcrossJob, FLOAT32, U16, F32)                                                        \
    X(across, AcrossJob, FLOAT32, I16, F32)                                                        \
    X(across, AcrossJob, FLOAT32, F16, F32)                                                        \
    X(across, AcrossJob, FLOAT64, U8, F64)                                                         \
    X(across, AcrossJob, FLOAT64, U16, F64)                                                        \
    X(across, AcrossJob, FLOAT64, I16, F64)                                                        \
    X(across, AcrossJob, FLOAT64, F32, F64)                                                        \
    X(across, AcrossJob, UNFUSED32, U8, F32)                                                       \
    X(across, AcrossJob, UNFUSED32, I8, F32)                                                       \
    X(across, AcrossJob, UNFUSED64, U8, F64)

ACROSS_SIGNATURES(DEFINE_VARIANT)

AcrossKernel TIERED(find_across)(Signature s) {
    switch (SIGNATURE_KEY(s.arithmetic, s.from, s.to)) {
        ACROSS_SIGNATURES(RETURN_VARIANT)
    default: return NULL;
    }
}
