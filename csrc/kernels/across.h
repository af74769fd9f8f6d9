/* The pass across rows. It is blind to channels: one weight serves a whole vector. */
#include "fusion.h"

enum { MAX_SUMS = 4 }; /* vectors per output; a group's fill half of the registers */

typedef struct {
    Arithmetic arithmetic;
    cr_type from, to;
    Fusion fusion;
} Form;

INLINE int most_sums(Form s) { return s.fusion == SPLITS_PLANES ? 3 : MAX_SUMS; }

/* The fewest vectors of sums that whole vectors of input and output give. */
INLINE int fewest_sums(Form s) {
    if (!is_fixed(s.arithmetic))
        return is_store(s.fusion) ? most_sums(s) : s.fusion == PAIRS_WITH_PRESENCE ? 2 : 1;
    return sum_bytes(s.arithmetic) / (is_byte(s.from) || is_byte(s.to) ? 1 : 2);
}

/* How far along a row of the input, and of the output, these many sums lead. */
INLINE int64_t input_bytes(Form s, uint64_t sums) {
    return (int64_t)(sums * type_bytes(s.from) / (s.fusion == PAIRS_WITH_PRESENCE ? 2 : 1));
}
INLINE int64_t output_bytes(Form s, uint64_t sums) {
    return (int64_t)(sums * type_bytes(s.to) / (s.fusion == SPLITS_PLANES ? 3 : 1));
}

INLINE vec splat_weight(Arithmetic arithmetic, const char *weight) {
    return sum_bytes(arithmetic) == 8 ? splat64(READ(uint64_t, weight, 0))
                                      : splat32(READ(uint32_t, weight, 0));
}

/* What one tap contributes to `count` vectors of sums, before its weight. */
INLINE void load_tap(Form s, int count, const char *row, const char *partner, vec *x) {
    UNROLLED for (int i = 0; i < count; i++) {
        const int64_t offset = input_bytes(s, i * VECTOR_BYTES / sum_bytes(s.arithmetic));
        if (s.fusion == WEIGHS_BY_ALPHA)
            x[i] = weigh_by_last(load_as_float(CR_F32, s.from, row + offset));
        else if (s.fusion == PAIRS_WITH_PRESENCE)
            x[i] = value_or_presence(s.from, load(row + i / 2 * VECTOR_BYTES), i % 2);
        else if (!is_fixed(s.arithmetic))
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

INLINE void add_tap(Arithmetic arithmetic, int count, vec *sums, const vec *x, const char *weight) {
    const vec w = splat_weight(arithmetic, weight);
    UNROLLED for (int i = 0; i < count; i += is_paired(arithmetic) ? 2 : 1) {
        if (is_paired(arithmetic))
            add_pair_products(sums + i, x + i, w);
        else
            sums[i] = add_product(arithmetic, sums[i], x[i], w);
        if (arithmetic == PAIRED_WIDE) {
            vec high[2] = {splat32(0), splat32(0)};
            add_pair_products(high, x + i, splat32(READ(uint32_t, weight, 1)));
            sums[i] = add_wide_part(sums[i], high[0]);
            sums[i + 1] = add_wide_part(sums[i + 1], high[1]);
        }
    }
}

INLINE void add_taps(Form s, int count, const char *next, const char *end, Address base,
                     ptrdiff_t step, ptrdiff_t ahead, vec sums[GROUP][MAX_SUMS]) {
    const int bytes = (int)input_bytes(s, count * VECTOR_BYTES / sum_bytes(s.arithmetic));
    for (; next != end; next += tap_bytes(s.arithmetic, GROUP)) {
        const Tap *tap = (const Tap *)next;
        const Address row = base + tap->row * step, partner = row + tap->partner * step;
        const uint32_t outputs = tap->outputs;
        vec x[MAX_SUMS];
        if (count == MAX_SUMS && !is_store(s.fusion) &&
            (is_byte(s.from) || (!is_fixed(s.arithmetic) && ahead))) {
            prefetch(row + ahead, bytes);
            prefetch(partner + ahead, is_paired(s.arithmetic) ? bytes : 0);
        }
        load_tap(s, count, at(row, 0), at(partner, 0), x);
        UNROLLED for (int k = 0; k < GROUP; k++) {
            if (__builtin_expect(outputs >> k & 1, 1))
                add_tap(s.arithmetic, count, sums[k], x,
                        next + sizeof *tap + k * weight_bytes(s.arithmetic));
        }
    }
}

INLINE void store_sums(Form s, int count, vec *sums, int shift, char *to) {
    if (s.fusion == PAIRS_WITH_PRESENCE)
        UNROLLED for (int i = 0; i < count; i += 2) interleave(type_bytes(s.to), sums + i);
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
INLINE void sweep(Form s, int count, const AcrossJob *job, int64_t start, int64_t stop) {
    const int width = count * VECTOR_BYTES / sum_bytes(s.arithmetic);
    const bool ragged = !s.fusion && count == fewest_sums(s) && stop < width;
    const AcrossJob j = *job; /* a copy that the stores cannot alias */
    const ptrdiff_t ahead = count == MAX_SUMS ? j.ahead : 0;
    const vec low = splat_float(s.to, j.bounds ? j.bounds[0] : 0),
              high = splat_float(s.to, j.bounds ? j.bounds[1] : 0);
    const int planes = s.fusion == SPLITS_PLANES ? 3 : 1;
    const Constants constants = constants_for(&ENCODING);
    char spill[GROUP][MAX_SUMS * VECTOR_BYTES];
    const ptrdiff_t to_step = ragged ? (ptrdiff_t)sizeof *spill : j.to_step;

    for (int64_t output = j.outputs.lo; output < j.outputs.hi; output += GROUP) {
        const Group *group = j.groups + (uint64_t)output / GROUP;
        const char *const taps = group->taps, *const end = group->end;
        const int64_t left = j.outputs.hi - output;
        char *const row = at(j.to, output * j.to_step);

        for (int64_t i = start; i < stop; i += width) {
            vec sums[GROUP][MAX_SUMS];
            UNROLLED for (int k = 0; k < GROUP * count; k++) sums[k / count][k % count] =
                splat_weight(s.arithmetic, (const char *)&group->biases[k / count]);
            add_taps(s, count, taps, end, j.from + input_bytes(s, i), j.from_step, ahead, sums);
            if (!is_fixed(s.arithmetic) && !s.fusion && j.bounds)
                UNROLLED for (int k = 0; k < GROUP * count; k++) sums[k / count][k % count] =
                    clamp_float(s.to, sums[k / count][k % count], low, high);
            char *const to = ragged ? spill[0] : row + output_bytes(s, i);
            if (j.to_ahead)
                UNROLLED for (int k = 0; k < GROUP * planes; k++) prefetch(
                    (Address)to + k / planes * to_step + k % planes * j.plane_step + j.to_ahead,
                    (int)output_bytes(s, width));
            UNROLLED for (int k = 0; k < GROUP; k++) {
                if (__builtin_expect(k >= left, 0))
                    break;
                if (is_store(s.fusion))
                    store_fused(s.fusion, &j, &constants, sums[k], to + k * to_step);
                else
                    store_sums(s, count, sums[k], j.shift, to + k * to_step);
            }
        }
        for (int k = 0; ragged && k < min_int(left, GROUP); k++)
            memcpy(row + k * j.to_step, spill[k], stop * type_bytes(s.to));
    }
}

INLINE void sweep_rows(Form s, const AcrossJob *job) {
    const int per_sum = VECTOR_BYTES / sum_bytes(s.arithmetic), fewest = fewest_sums(s);
    /* Sweeps cover the row with as many sums as fit. The last steps back to end with the row. */
    for (int64_t done = 0; done < job->length;) {
        const int64_t left = job->length - done, fit = job->length / per_sum / fewest * fewest;
        const int64_t needed = round_up(divide_up(left, per_sum), fewest);
        const int count = (int)clamp_int(min_int(needed, fit), fewest, most_sums(s));
        const int64_t width = count * per_sum;
        const int64_t start = left < width ? max_int(job->length - width, 0) : done;
        done = left < width ? job->length : done + left / width * width;
        if (count == 4 && most_sums(s) == 4)
            sweep(s, 4, job, start, done);
        else if (count == 2 && fewest <= 2)
            sweep(s, 2, job, start, done);
        else if (count == 3 && fewest % 2)
            sweep(s, 3, job, start, done);
        else if (fewest == 1)
            sweep(s, 1, job, start, done);
    }
}
