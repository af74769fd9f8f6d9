/* The layout for the pass across rows (see Group). */
#include "pack.h"

enum { FURTHEST_PARTNER = 1 << 20 };

/* The first input from `input` on that one of the rows reads, or INT64_MAX. */
INLINE int64_t next_input(const Row *rows, int count, int64_t input) {
    int64_t next = INT64_MAX;
    for (const Row *row = rows; row < rows + count; row++)
        next = input < row->start + row->count ? min_int(next, max_int(input, row->start)) : next;
    return next;
}

/* For any rows. Both of these return the end of the taps that they wrote. */
static char *fill_by_input(Arithmetic arithmetic, const Row *rows, int count, int pitch,
                           char *next) {
    const int size = weight_bytes(arithmetic);
    for (int64_t input = next_input(rows, count, INT64_MIN); input != INT64_MAX;) {
        const int64_t after = is_paired(arithmetic) ? next_input(rows, count, input + 1) : input;
        const int64_t partner = after < input + FURTHEST_PARTNER ? after : input;
        Tap *tap = (Tap *)next;
        *tap = (Tap){input, (int32_t)(partner - input), 0};
        for (int k = 0; k < count; k++) {
            const Weight w = encode_weight(arithmetic, weight_at(rows + k, input),
                                           partner > input ? weight_at(rows + k, partner) : 0);
            memcpy(next + sizeof *tap + k * size, &w, size);
            tap->outputs |= (uint32_t)(w.u64 != 0) << k;
        }
        next += tap->outputs ? pitch : 0;
        input = next_input(rows, count, partner + 1);
    }
    return next;
}

/* Quicker, for rows that leave no gap in their hull. */
INLINE char *fill_by_output(Arithmetic arithmetic, const Row *rows, int count, Span hull, int pitch,
                            char *taps) {
    const int size = weight_bytes(arithmetic), paired = is_paired(arithmetic);
    char *end = taps;
    for (int64_t input = hull.lo; input < hull.hi; input += 1 + paired, end += pitch)
        *(Tap *)end = (Tap){input, paired && input + 1 < hull.hi, 0};
    for (int k = 0; k < count; k++) {
        const Row row = rows[k];
        const int64_t first = (row.start - hull.lo) >> paired;
        char *next = taps + first * pitch;
        for (int64_t input = hull.lo + (first << paired); input < row.start + row.count;
             input += 1 + paired, next += pitch) {
            const Weight w = paired ? encode_weight(arithmetic, weight_at(&row, input),
                                                    weight_at(&row, input + 1))
                                    : encode_weight(arithmetic, row.weights[input - row.start], 0);
            memcpy(next + sizeof(Tap) + k * size, &w, size);
            ((Tap *)next)->outputs |= (uint32_t)(w.u64 != 0) << k;
        }
    }
    return end;
}

/* The inputs from a group's first to its last; returns at most how many of them it reads. */
INLINE int64_t find_hull(const Row *rows, int count, Span *hull, bool *gaps) {
    int64_t total = 0;
    *hull = (Span){rows->start, rows->start}, *gaps = false;
    for (const Row *row = rows; row < rows + count; total += row++->count) {
        *gaps |= row->start > hull->hi || row->start < hull->lo;
        *hull = (Span){min_int(hull->lo, row->start), max_int(hull->hi, row->start + row->count)};
    }
    return min_int(total, span_length(*hull));
}

INLINE void fill_groups(Arithmetic arithmetic, const Table *table, int size, Group *group,
                        char *taps) {
    const int pitch = tap_bytes(arithmetic, size);
    for (int64_t o = 0; o < table->length; o += size, group++) {
        const Row *rows = table->rows + o;
        const int count = (int)min_int(size, table->length - o);
        Span hull;
        bool gaps;
        find_hull(rows, count, &hull, &gaps);
        group->taps = taps;
        group->end = taps = gaps ? fill_by_input(arithmetic, rows, count, pitch, taps)
                                 : fill_by_output(arithmetic, rows, count, hull, pitch, taps);
        for (int k = 0; k < size; k++)
            group->biases[k] = encode_bias(arithmetic, k < count ? rows[k].bias : 0);
    }
}

cr_status pack_groups(Arena *arena, const Table *table, Arithmetic arithmetic, int size,
                      Group **groups) {
    int64_t capacity = 0;
    for (int64_t o = 0; o < table->length; o += size) {
        Span hull;
        bool gaps;
        const int64_t inputs =
            find_hull(table->rows + o, (int)min_int(size, table->length - o), &hull, &gaps);
        capacity += is_paired(arithmetic) ? inputs / 2 + size : inputs;
    }
    char *taps;
    TAKE(arena, *groups, divide_up(table->length, size));
    TAKE(arena, taps, capacity * tap_bytes(arithmetic, size));
    if (arithmetic == ROUNDED)
        fill_groups(ROUNDED, table, size, *groups, taps);
    else if (arithmetic == PAIRED)
        fill_groups(PAIRED, table, size, *groups, taps);
    else if (arithmetic == FLOAT32)
        fill_groups(FLOAT32, table, size, *groups, taps);
    else
        fill_groups(arithmetic, table, size, *groups, taps);
    return CR_OK;
}

void wrap_groups(const Group *groups, int64_t count, int pitch, int64_t rows) {
    int64_t lap = 0;
    for (char *next = groups->taps; next < groups[count - 1].end; next += pitch) {
        Tap *tap = (Tap *)next;
        if (tap->row < lap || tap->row >= lap + rows)
            lap = tap->row / rows * rows;
        tap->row -= lap;
        tap->partner -= tap->row + tap->partner < rows ? 0 : (int32_t)rows;
    }
}
