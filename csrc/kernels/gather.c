/* The pass along rows that gathers each output's taps with a byte shuffle (see Gather). */
#include "arithmetic.h"

/* What a variant knows of its table beforehand. */
typedef struct {
    bool split, quads;
    int steps; /* or 0 for as many as the table says */
    bool single;
} Form;

/* The sums of one vector of outputs, in each row. Each digit of the weights has its own. */
typedef struct {
    vec digits[MAX_DIGITS][GATHER_ROWS];
} Sums;

INLINE vec add_step(Arithmetic arithmetic, bool quads, vec sum, vec x, vec weights) {
#if QUADS
    if (quads)
        return add_gathered_quads(sum, x, weights);
#endif
    (void)quads;
    return is_paired(arithmetic) ? add_gathered_pairs(sum, x, weights)
                                 : add_product(arithmetic, sum, x, weights);
}

INLINE vec select_samples(Signature s, vec window, vec index, vec weights) {
    if (is_fixed(s.arithmetic) || s.arithmetic == COPY)
        return select_bytes(window, index);
    if (!is_integer(s.from)) /* A float without weight is not gathered: it might be NaN. */
        return select_weighted(window, index, weights, type_bytes(s.from));
    if (s.to == CR_F32 && s.from != CR_I16)
        return i32_to_f32(select_bytes(window, index));
    /* An integer in the low bits of a float that counts in ones adds to that float. */
    const double origin = (s.to == CR_F32 ? 0x1p23 : 0x1p52) + (s.from == CR_I16 ? 0x8000 : 0);
    const vec raised = xor_bits(select_bytes(window, index), splat_float(s.to, origin));
    return add_float(s.to, raised, splat_float(s.to, -origin));
}

/* How far a kernel has come in its table. */
typedef struct {
    const char *record, *bias;
    const int64_t *windows, *first_part;
} Place;

/* Adds the next `count` parts, each to its own sums. */
INLINE void add_parts(Signature s, Form f, const Gather *g, Place *place, int count,
                      const Address *rows, Sums *sums) {
    const int digits = weight_digits(s.arithmetic, f.quads), windows = f.split ? LANES : 1;
    const int64_t steps = f.steps ? f.steps : g->steps;
    const int64_t record_bytes = (1 + steps * digits) * VECTOR_BYTES;
    vec indices[2];
    int64_t offsets[2][LANES];
    UNROLLED for (int p = 0; p < count; p++) {
        indices[p] = load(place->record + p * record_bytes);
        UNROLLED for (int k = 0; k < windows; k++) offsets[p][k] = *place->windows++;
    }
    const char *step = place->record + VECTOR_BYTES, *const end = place->record + record_bytes;
    place->record += count * record_bytes;
    do {
        UNROLLED for (int p = 0; p < count; p++) {
            vec weights[MAX_DIGITS];
            UNROLLED for (int d = 0; d < digits; d++) weights[d] =
                load(step + p * record_bytes + d * VECTOR_BYTES);
            UNROLLED for (int r = 0; r < GATHER_ROWS; r++) {
                vec x = load_windows(rows[r], offsets[p], f.split);
                if (is_byte(s.from))
                    x = recentre(x, s.from, CR_U8);
                x = select_samples(s, x, indices[p], weights[0]);
                if (s.arithmetic == COPY)
                    sums[p].digits[0][r] = or_bits(sums[p].digits[0][r], x);
                UNROLLED for (int d = 0; d < digits; d++) sums[p].digits[d][r] =
                    add_step(s.arithmetic, f.quads, sums[p].digits[d][r], x, weights[d]);
            }
            UNROLLED for (int k = 0; k < windows; k++) offsets[p][k] += g->step_bytes;
        }
    } while ((step += digits * VECTOR_BYTES) != end);
}

/* Sums the next two vectors of outputs into their lowest digits. */
INLINE void gather_sums(Signature s, Form f, const Gather *g, Place *place, const Address *rows,
                        Sums sums[2]) {
    const int digits = weight_digits(s.arithmetic, f.quads);
    const int together = f.single && 2 * digits * GATHER_ROWS <= REGISTERS / 2 ? 2 : 1;
    UNROLLED for (int v = 0; v < 2; v += together) {
        UNROLLED for (int p = v; p < v + together; p++, place->bias += g->bias_step) {
            const vec bias = digits ? load(place->bias) : splat32(0);
            UNROLLED for (int i = 0; i < MAX_DIGITS * GATHER_ROWS; i++) sums[p]
                .digits[i / GATHER_ROWS][i % GATHER_ROWS] = i < GATHER_ROWS ? bias : splat32(0);
        }
        int64_t parts = f.single ? 1 : place->first_part[1] - place->first_part[0];
        place->first_part++;
        do
            add_parts(s, f, g, place, together, rows, sums + v);
        while (--parts);

        UNROLLED for (int i = 0; i < together * GATHER_ROWS; i++) {
            Sums *sum = &sums[v + i / GATHER_ROWS];
            const int r = i % GATHER_ROWS;
            UNROLLED for (int d = 1; d < digits; d++) sum->digits[0][r] = add_i32(
                sum->digits[0][r], shift_left_i32(sum->digits[d][r], d * digit_bits(f.quads)));
        }
    }
}

INLINE void store_two(Signature s, Form f, vec a, vec b, int shift, char *to) {
    if (!is_fixed(s.arithmetic)) {
        store(to, a);
        store(to + VECTOR_BYTES, b);
        return;
    }
    const vec words = f.split ? to_words(a, b, shift) : order_narrowed(to_words(a, b, shift));
    if (is_byte(s.to))
        store_first_half(to, order_narrowed(to_bytes(words, words, s.to)));
    else
        store(to, words);
}

/* Computes whole pairs of vectors. */
INLINE void gather_rows(Signature s, Form f, const GatherJob *job) {
    const int per_sum = VECTOR_BYTES / sum_bytes(s.arithmetic), size = type_bytes(s.to);
    /* Copies that the stores cannot alias. */
    const Gather g = *job->gather;
    const int shift = job->shift;
    const int64_t stop = job->samples.hi * size;
    Address from[GATHER_ROWS], to[GATHER_ROWS];
    UNROLLED for (int r = 0; r < GATHER_ROWS; r++) from[r] = job->from[r], to[r] = job->to[r];

    const int64_t vector = job->samples.lo / per_sum, part = g.first_part[vector];
    const int64_t record_vectors = 1 + (int64_t)g.steps * weight_digits(s.arithmetic, f.quads);
    Place place = {g.parts + part * record_vectors * VECTOR_BYTES, g.biases + vector * g.bias_step,
                   g.windows + part * (f.split ? LANES : 1), g.first_part + vector};
    for (int64_t i = job->samples.lo * size; i < stop; i += 2 * per_sum * size) {
        Sums sums[2];
        gather_sums(s, f, &g, &place, from, sums);
        UNROLLED for (int r = 0; r < GATHER_ROWS; r++)
            store_two(s, f, sums[0].digits[0][r], sums[1].digits[0][r], shift, at(to[r], i));
    }
}

/* Linear and cubic enlargement have so few steps that a loop over them would cost as much. */
INLINE void gather_steps(Signature s, bool split, bool quads, const GatherJob *job) {
    const Gather *g = job->gather;
    const bool copies = s.arithmetic == COPY;
    if (!g->single)
        gather_rows(s, (Form){split, quads, copies, false}, job);
    else if (copies || (is_paired(s.arithmetic) && g->steps == 1))
        gather_rows(s, (Form){split, quads, 1, true}, job);
    else if (g->steps == 2)
        gather_rows(s, (Form){split, quads, 2, true}, job);
    else
        gather_rows(s, (Form){split, quads, 0, true}, job);
}

INLINE void gather(Signature s, const GatherJob *job) {
    if (QUADS && is_paired(s.arithmetic) && is_byte(s.from) && job->gather->quads)
        gather_steps(s, false, true, job);
    else if ((int)WINDOW_BYTES < (int)VECTOR_BYTES && job->gather->split)
        gather_steps(s, true, false, job);
    else
        gather_steps(s, false, false, job);
}

#define GATHER_SIGNATURES(X)                                                                       \
    COMMON_SIGNATURES(X, gather, GatherJob)                                                        \
    WIDENING_SIGNATURES(X, gather, GatherJob)                                                      \
    X(gather, GatherJob, COPY, U8, U8)

GATHER_SIGNATURES(DEFINE_VARIANT)

GatherKernel TIERED(find_gather)(Signature s) {
    switch (SIGNATURE_KEY(s.arithmetic, s.from, s.to)) {
        GATHER_SIGNATURES(RETURN_VARIANT)
    default: return NULL;
    }
}
