/* Turning a band of rows into columns and back (see TransposeJob).
 *
 * Each lane transposes a square of its own, and the loads and stores do the crossing of lanes. A
 * vector of four lanes is loaded in two pieces, which leaves one exchange of lanes to do. */
#include "arithmetic.h"

enum {
    MAX_SQUARE = 8,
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
