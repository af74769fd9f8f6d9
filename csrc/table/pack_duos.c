/* The layout for the pass across rows (see Duo). */
#include "pack.h"

INLINE bool is_zero(Arithmetic arithmetic, double weight) {
    return work_type(arithmetic) == CR_F32 ? (float)weight == 0 : weight == 0;
}

/* Appends the taps for some inputs, with the weights of either row or both; returns how many. */
INLINE int32_t append(Arithmetic arithmetic, Tap **next, int64_t base, Span inputs,
                      const Row *first, const Row *second) {
    Tap *tap = *next;
    for (int64_t j = inputs.lo; j < inputs.hi; j++) {
        const double a = first ? first->weights[j - first->start] : 0;
        const double b = second ? second->weights[j - second->start] : 0;
        if (is_zero(arithmetic, a) && is_zero(arithmetic, b))
            continue;
        const bool paired = is_paired(arithmetic) && j + 1 < inputs.hi;
        const int32_t row = (int32_t)(j - base);
        j += paired;
        *tap++ = (Tap){
            row,
            row + paired,
            {encode_weight(arithmetic, a, paired && first ? first->weights[j - first->start] : 0),
             encode_weight(arithmetic, b,
                           paired && second ? second->weights[j - second->start] : 0)}};
    }
    const int32_t count = (int32_t)(tap - *next);
    *next = tap;
    return count;
}

/* The inputs that end the first row and begin the second, if sharing them is right and pays. */
INLINE Span shared_inputs(Arithmetic arithmetic, const Row *first, const Row *second) {
    const Span none = {0, 0};
    Span shared = {second->start, first->start + first->count};
    if (shared.lo < first->start || shared.hi > second->start + second->count ||
        shared.lo >= shared.hi)
        return none;
    for (int64_t j = shared.lo; !is_fixed(arithmetic) && j < shared.hi; j++)
        if (is_zero(arithmetic, weight_at(first, j)) != is_zero(arithmetic, weight_at(second, j)))
            return none;
    return shared;
}

/* Pairs waste a product wherever a run of inputs is odd, so there the runs are laid on one grid,
 * and a weight of zero fills the ends. Whole numbers may be added in any order. */
static void fill_paired(Arithmetic arithmetic, Tap **next, Duo *duo, const Row *first,
                        const Row *second) {
    const int64_t first_stop = first->start + first->count,
                  second_stop = second->start + second->count;
    /* If the grid would give the second row another pair, its odd first input pairs with its last.
     */
    const bool straddles = (second->start - first->start) % 2;
    const int64_t shared_start = second->start + straddles;
    Tap *tap = *next;
    for (int64_t j = first->start; j < second_stop || j < first_stop; j += 2) {
        const bool in_first = j < first_stop, in_second = j >= shared_start && j < second_stop;
        int64_t partner = j + 1 < max_int(first_stop, second_stop) ? j + 1 : j;
        if (straddles && !in_first && j + 1 == second_stop)
            partner = second->start;
        *tap++ = (Tap){(int32_t)(j - duo->base),
                       (int32_t)(partner - duo->base),
                       {encode_weight(arithmetic, weight_at(first, j),
                                      partner > j ? weight_at(first, partner) : 0),
                        encode_weight(arithmetic, weight_at(second, j),
                                      partner != j ? weight_at(second, partner) : 0)}};
        *(!in_first ? &duo->second_only : in_second ? &duo->shared : &duo->first_only) += 1;
        if (partner == second->start && partner < j) {
            *next = tap;
            return;
        }
    }
    *next = tap;
    if (straddles)
        duo->second_only +=
            append(arithmetic, next, duo->base, (Span){second->start, shared_start}, NULL, second);
}

INLINE void fill_duo(Arithmetic arithmetic, Tap **next, Duo *duo, const Row *first,
                     const Row *second) {
    *duo = (Duo){
        .base = first->start,
        .taps = *next,
        .biases = {encode_bias(arithmetic, first->bias), encode_bias(arithmetic, second->bias)}};
    const Span shared = shared_inputs(arithmetic, first, second);
    Span first_only = {first->start, first->start + first->count};
    Span second_only = {second->start, second->start + second->count};
    if (span_length(shared) > 1 && is_paired(arithmetic)) {
        fill_paired(arithmetic, next, duo, first, second);
        return;
    }
    const bool shares = span_length(shared) > is_paired(arithmetic);
    if (shares)
        first_only.hi = shared.lo, second_only.lo = shared.hi;
    duo->first_only = append(arithmetic, next, duo->base, first_only, first, NULL);
    if (shares)
        duo->shared = append(arithmetic, next, duo->base, shared, first, second);
    duo->second_only = append(arithmetic, next, duo->base, second_only, NULL, second);
}

INLINE void fill_duos(Arithmetic arithmetic, const Table *table, Duo *duos, Tap *taps) {
    for (int64_t o = 0; o < table->length; o += 2) {
        const Row *first = &table->rows[o], absent = {first->start, 0, NULL, 0};
        fill_duo(arithmetic, &taps, &duos[o / 2], first,
                 o + 1 < table->length ? first + 1 : &absent);
    }
}

cr_status pack_duos(Arena *arena, const Table *table, Arithmetic arithmetic, const Duo **packed) {
    int64_t capacity = 0;
    for (int64_t o = 0; o < table->length; o++) {
        const Row *row = &table->rows[o];
        capacity += is_paired(arithmetic) ? row->count / 2 + 1 : row->count;
        if (o % 2 && llabs(row->start - row[-1].start) > INT32_MAX - CR_MAX_WEIGHTS)
            return CR_TOO_LARGE;
    }
    Duo *duos;
    Tap *taps;
    TAKE(arena, duos, divide_up(table->length, 2));
    TAKE(arena, taps, capacity);
    *packed = duos;
    if (arithmetic == ROUNDED)
        fill_duos(ROUNDED, table, duos, taps);
    else if (arithmetic == PAIRED)
        fill_duos(PAIRED, table, duos, taps);
    else
        fill_duos(arithmetic, table, duos, taps);
    return CR_OK;
}
