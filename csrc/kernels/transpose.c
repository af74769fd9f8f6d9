/* Turning a band of rows into columns and back (see TransposeJob), and lines into rows (see
 * TurnJob).
 *
 * Each lane transposes a square of its own, and the loads and stores do the crossing of lanes. A
 * vector of four lanes is loaded in two pieces, which leaves one exchange of lanes to do. */
#include "arithmetic.h"

enum {
    MAX_SQUARE = 16,
    PIECES = LANES > 1 ? 2 : 1, /* rows in one vector */
    PIECE_BYTES = VECTOR_BYTES / PIECES,
    GROUPS = LANES / PIECES,
};

/* A perfect shuffle, repeated log2(n) times, transposes a square. */
INLINE void transpose_lanes(int bytes, vec *v) {
    const int n = 16 / bytes;
    UNROLLED for (int round = 0; round < __builtin_ctz(n); round++) {
        vec zipped[MAX_SQUARE];
        UNROLLED for (int i = 0; i < n; i++) zipped[i] =
            zip(v[i / 2], v[i / 2 + n / 2], bytes, i % 2);
        UNROLLED for (int i = 0; i < n; i++) v[i] = zipped[i];
    }
}

/* Bytes become int16, counted from their lowest value, so a lane of them makes two squares. */
INLINE void transpose(cr_type type, const TransposeJob *job) {
    const int size = type_bytes(type), wide = is_byte(type) ? 2 : size, n = 16 / wide;
    const TransposeJob j = *job;
    char *column = j.columns;
    for (int64_t offset = j.samples.lo * size; offset < j.samples.hi * size;
         offset += PIECE_BYTES, column += PIECE_BYTES / size * j.step)
        UNROLLED for (int square = 0; square < wide / size; square++) {
            vec v[GROUPS][MAX_SQUARE];
            UNROLLED for (int g = 0; g < GROUPS; g++) {
                UNROLLED for (int r = 0; r < n; r++) {
                    v[g][r] = load_pieces(j.rows + g * PIECES * n + r, n, offset);
                    if (is_byte(type))
                        v[g][r] = zip(recentre(v[g][r], type, CR_U8), splat32(0), 1, square);
                }
                transpose_lanes(wide, v[g]);
            }
            UNROLLED for (int i = 0; i < n; i++) {
                exchange_lanes(&v[0][i], &v[GROUPS - 1][i]);
                UNROLLED for (int g = 0; g < GROUPS; g++)
                    store(column + (g * 16 / size + square * n + i) * j.step, v[g][i]);
            }
        }
}

INLINE vec to_byte_pairs(vec a, vec b, cr_type type) {
    const vec bytes = to_bytes(a, b, type);
    return zip(bytes, zip(bytes, bytes, 8, 1), 1, 0);
}

/* Writes one piece of every row. */
INLINE void untranspose_piece(cr_type type, const char *column, ptrdiff_t step, int shift,
                              const Address *rows, int64_t offset) {
    const int wide = is_byte(type) ? 2 : type_bytes(type), n = 16 / wide;
    vec v[GROUPS][MAX_SQUARE];
    UNROLLED for (int i = 0; i < n; i++) {
        UNROLLED for (int g = 0; g < GROUPS; g++) {
            const int k = g * n + i;
            /* Two columns of bytes, side by side, make one of int16. */
            v[g][i] =
                is_byte(type)
                    ? to_byte_pairs(shift_right_i16(load(column + 2 * k * step), shift),
                                    shift_right_i16(load(column + (2 * k + 1) * step), shift), type)
                    : load(column + k * step);
        }
        exchange_lanes(&v[0][i], &v[GROUPS - 1][i]);
    }
    UNROLLED for (int g = 0; g < GROUPS; g++) {
        transpose_lanes(wide, v[g]);
        UNROLLED for (int r = 0; r < n; r++)
            store_pieces(rows + g * PIECES * n + r, n, offset, v[g][r]);
    }
}

INLINE void untranspose(cr_type type, const TransposeJob *job) {
    const int size = type_bytes(type), width = PIECE_BYTES / size;
    const int row_count = VECTOR_BYTES / (is_byte(type) ? 2 : size);
    const TransposeJob j = *job;
    const int64_t count = span_length(j.samples);
    char spill[VECTOR_BYTES / 2][PIECE_BYTES];
    Address spill_rows[VECTOR_BYTES / 2];
    const bool ragged = count < width;

    for (int r = 0; ragged && r < row_count; r++)
        spill_rows[r] = (Address)spill[r] - j.samples.lo * size;
    for (int64_t next = 0; next < count; next += width) {
        const int64_t i = ragged ? 0 : min_int(next, count - width);
        untranspose_piece(type, j.columns + i * j.step, j.step, j.shift,
                          ragged ? spill_rows : j.rows, (j.samples.lo + i) * size);
    }
    for (int r = 0; ragged && r < row_count; r++)
        memcpy(at(j.rows[r], j.samples.lo * size), spill[r], count * size);
}

/* A piece of as many lines as a vector has units. */
INLINE void turn_block(int unit, const Address *lines, int64_t offset, const Address *rows,
                       int64_t row_offset) {
    const int n = 16 / unit;
    vec v[GROUPS][MAX_SQUARE];
    UNROLLED for (int g = 0; g < GROUPS; g++) {
        UNROLLED for (int r = 0; r < n; r++) v[g][r] =
            load_pieces(lines + g * n + r, GROUPS * n, offset);
        transpose_lanes(unit, v[g]);
    }
    UNROLLED for (int i = 0; i < n; i++) {
        exchange_lanes(&v[0][i], &v[GROUPS - 1][i]);
        UNROLLED for (int g = 0; g < GROUPS; g++) store(at(rows[g * n + i], row_offset), v[g][i]);
    }
}

/* The last block steps back, in either direction. Too few lines go through a buffer. */
INLINE void turn_units(int unit, const TurnJob *job) {
    const int width = VECTOR_BYTES / unit, height = PIECE_BYTES / unit;
    const TurnJob j = *job;
    const bool ragged = j.line_count < width;
    char spill[PIECE_BYTES][VECTOR_BYTES];
    Address padded[VECTOR_BYTES], spill_rows[PIECE_BYTES];
    for (int i = 0; ragged && i < width; i++)
        padded[i] = j.lines[min_int(i, j.line_count - 1)];
    for (int r = 0; ragged && r < height; r++)
        spill_rows[r] = (Address)spill[r];

    for (int64_t next = 0; next < j.line_count; next += width) {
        const int64_t first = ragged ? 0 : min_int(next, j.line_count - width);
        for (int64_t wanted = j.bytes.lo; wanted < j.bytes.hi; wanted += PIECE_BYTES) {
            const int64_t offset = min_int(wanted, j.bytes.hi - PIECE_BYTES);
            const Address *rows = j.rows + (uint64_t)(offset - j.bytes.lo) / unit;
            /* The next lines, spread over the blocks that share a cache line. */
            const int share = width * PIECE_BYTES / 64,
                      turn = (wanted - j.bytes.lo) % 64 / PIECE_BYTES;
            if (next + 2 * width <= j.line_count)
                UNROLLED for (int i = 0; i < share; i++)
                    __builtin_prefetch(at(j.lines[next + width + turn * share + i], wanted));
            turn_block(unit, ragged ? padded : j.lines + first, offset, ragged ? spill_rows : rows,
                       first * unit);
            for (int r = 0; ragged && r < height; r++)
                memcpy(at(rows[r], 0), spill[r], j.line_count * unit);
        }
    }
}

void TIERED(turn)(const TurnJob *job) {
    switch (job->unit) {
    case 1: turn_units(1, job); break;
    case 2: turn_units(2, job); break;
    case 4: turn_units(4, job); break;
    default: turn_units(8, job);
    }
}

#define TRANSPOSED_TYPES(X, body) X(body, U8) X(body, I8) X(body, I16) X(body, F32) X(body, F64)
#define DEFINE_FOR_TYPE(body, type)                                                                \
    static void body##_##type(const TransposeJob *job) { body(CR_##type, job); }
#define LIST_FOR_TYPE(body, type) [CR_##type] = body##_##type,

TRANSPOSED_TYPES(DEFINE_FOR_TYPE, transpose)
TRANSPOSED_TYPES(DEFINE_FOR_TYPE, untranspose)

TransposeKernel TIERED(find_transpose)(cr_type type) {
    static const TransposeKernel kernels[CR_BYTES] = {TRANSPOSED_TYPES(LIST_FOR_TYPE, transpose)};
    return kernels[type];
}

TransposeKernel TIERED(find_untranspose)(cr_type type) {
    static const TransposeKernel kernels[CR_BYTES] = {TRANSPOSED_TYPES(LIST_FOR_TYPE, untranspose)};
    return kernels[type];
}
