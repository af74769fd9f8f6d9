/* The pass along rows that gathers each output's taps with a byte shuffle (see Gather). */

INLINE vec add_step(Arithmetic arithmetic, vec sum, vec x, const char *weights) {
    if (arithmetic == COPY)
        return or_bits(sum, x);
    if (arithmetic == PAIRED_WIDE)
        sum = add_wide_part(sum, add_gathered_pairs(splat32(0), x, load(weights + VECTOR_BYTES)));
    return is_paired(arithmetic) ? add_gathered_pairs(sum, x, load(weights))
                                 : add_product(arithmetic, sum, x, load(weights));
}

/* One vector of sums for each row. Zero `steps` means as many as the table says. */
INLINE void gather_sums(Signature s, bool split, int steps, const Gather *g, int64_t vector,
                        const Address *rows, vec *sums) {
    const int weight_bytes = VECTOR_BYTES * (s.arithmetic == COPY          ? 0
                                             : s.arithmetic == PAIRED_WIDE ? 2
                                                                           : 1);
    const int windows = split ? LANES : 1;
    steps = steps ? steps : g->steps;

    UNROLLED for (int r = 0; r < GATHER_ROWS; r++) sums[r] =
        s.arithmetic == COPY ? splat32(0) : load(g->biases + vector * g->bias_step);
    int64_t part = g->first_part[vector];
    do {
        const char *record = g->parts + part * (VECTOR_BYTES + steps * weight_bytes);
        const vec index = load(record);
        int64_t offsets[LANES];
        UNROLLED for (int k = 0; k < windows; k++) offsets[k] = g->windows[part * windows + k];
        for (int step = 0; step < steps; step++) {
            const char *weights = record + VECTOR_BYTES + step * weight_bytes;
            /* A float without weight is not gathered: it might be NaN. */
            const vec wanted = is_fixed(s.arithmetic) || s.arithmetic == COPY
                                   ? index
                                   : or_bits(index, where_zero(load(weights), type_bytes(s.from)));
            UNROLLED for (int r = 0; r < GATHER_ROWS; r++) {
                vec window = load_windows(rows[r], offsets, split);
                if (is_byte(s.from))
                    window = recentre(window, s.from, CR_U8);
                sums[r] = add_step(s.arithmetic, sums[r], select_bytes(window, wanted), weights);
            }
            UNROLLED for (int k = 0; k < windows; k++) offsets[k] += g->step_bytes;
        }
    } while (++part < g->first_part[vector + 1]);
}

INLINE void store_two(Signature s, vec a, vec b, int shift, char *to) {
    if (!is_fixed(s.arithmetic)) {
        store(to, a);
        store(to + VECTOR_BYTES, b);
        return;
    }
    const vec words = order_narrowed(to_words(a, b, shift));
    if (is_byte(s.to))
        store_first_half(to, order_narrowed(to_bytes(words, words, s.to)));
    else
        store(to, words);
}

INLINE void gather_rows(Signature s, bool split, int steps, const GatherJob *job) {
    const int per_sum = VECTOR_BYTES / sum_bytes(s.arithmetic), size = type_bytes(s.to);
    /* Copies that the stores cannot alias. */
    const Gather gather = *job->gather;
    const int shift = job->shift;
    const int64_t stop = job->samples.hi;
    Address from[GATHER_ROWS], to[GATHER_ROWS];
    UNROLLED for (int r = 0; r < GATHER_ROWS; r++) from[r] = job->from[r], to[r] = job->to[r];
    char spill[GATHER_ROWS][2 * VECTOR_BYTES];
    int64_t i = job->samples.lo;

    for (int64_t vector = i / per_sum; i < stop; i += 2 * per_sum, vector += 2) {
        vec first[GATHER_ROWS], second[GATHER_ROWS];
        gather_sums(s, split, steps, &gather, vector, from, first);
        gather_sums(s, split, steps, &gather, vector + 1, from, second);
        if (__builtin_expect(stop - i < 2 * per_sum, 0)) {
            UNROLLED for (int r = 0; r < GATHER_ROWS; r++)
                store_two(s, first[r], second[r], shift, spill[r]);
            break;
        }
        UNROLLED for (int r = 0; r < GATHER_ROWS; r++)
            store_two(s, first[r], second[r], shift, at(to[r], i * size));
    }
    for (int r = 0; i < stop && r < GATHER_ROWS; r++)
        memcpy(at(to[r], i * size), spill[r], (stop - i) * size);
}

/* Linear and cubic enlargement have so few steps that a loop over them would cost as much. */
INLINE void gather_steps(Signature s, bool split, const GatherJob *job) {
    if (s.arithmetic == COPY || (s.arithmetic == PAIRED && job->gather->steps == 1))
        gather_rows(s, split, 1, job);
    else if (job->gather->steps == 2)
        gather_rows(s, split, 2, job);
    else
        gather_rows(s, split, 0, job);
}

INLINE void gather(Signature s, const GatherJob *job) {
    if ((int)WINDOW_BYTES < (int)VECTOR_BYTES && job->gather->split)
        gather_steps(s, true, job);
    else
        gather_steps(s, false, job);
}

#define GATHER_SIGNATURES(X)                                                                       \
    COMMON_SIGNATURES(X, gather, GatherJob)                                                        \
    X(gather, GatherJob, COPY, U8, U8)

GATHER_SIGNATURES(DEFINE_VARIANT)

static GatherKernel find_gather(Signature s) {
    switch (SIGNATURE_KEY(s.arithmetic, s.from, s.to)) {
        GATHER_SIGNATURES(RETURN_VARIANT)
    default: return NULL;
    }
}
