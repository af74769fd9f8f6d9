/* All the passes of a halving in one (see HalveJob). Each window of the input gives half a window
 * of output: one shuffle takes the left pixel of each pair, and another the right. */
#include "arithmetic.h"

typedef struct {
    vec left, right, narrow;
} Indices;

/* Integers are gathered into elements of twice their size. `skipped` bytes precede the pixels. */
INLINE Indices make_indices(cr_type type, int pixel_bytes, int skipped) {
    const int size = type_bytes(type), spread = is_integer(type) ? 2 : 1;
    const int out_bytes = WINDOW_BYTES / 2 / pixel_bytes * pixel_bytes;
    char left[VECTOR_BYTES], right[VECTOR_BYTES], narrow[VECTOR_BYTES];
    memset(left, NO_BYTE, sizeof left), memset(right, NO_BYTE, sizeof right);
    memset(narrow, NO_BYTE, sizeof narrow);
    for (int pixel = 0; pixel < out_bytes; pixel += pixel_bytes)
        for (int i = pixel; i < pixel + pixel_bytes; i++)
            for (int window = 0; window < VECTOR_BYTES; window += WINDOW_BYTES) {
                const int place = i / size * size * spread + i % size;
                left[window + place] = (char)(skipped + pixel + i);
                right[window + place] = (char)(skipped + pixel + i + pixel_bytes);
                narrow[window + i] = (char)place;
            }
    return (Indices){load(left), load(right), load(narrow)};
}

/* As a pass forms it. */
INLINE vec float_mean(cr_type type, vec a, vec b) {
    const vec weight = splat_float(type, 0.5);
    return mul_add_float(type, mul_add_float(type, splat32(0), a, weight), b, weight);
}

INLINE vec halve_floats(cr_type type, int count, const vec *x, const Indices *indices) {
    vec mean = count > 1 ? float_mean(type, x[0], x[1]) : x[0];
    if (count > 2)
        mean = float_mean(type, mean, float_mean(type, x[2], x[3]));
    return float_mean(type, select_bytes(mean, indices->left), select_bytes(mean, indices->right));
}

/* No sum carries into its neighbour, so 32-bit operations serve for bytes too. Ties go up for
 * bytes and to even for words, as in their passes. */
INLINE vec halve_integers(cr_type type, int count, const vec *x, const Indices *indices) {
    const vec sign = splat32(!is_signed(type) ? 0 : is_byte(type) ? 0x80808080 : 0x80008000);
    const int shift = __builtin_ctz(count) + 1;
    vec sum = splat32(is_byte(type) ? count * 0x10001 : 0);
    UNROLLED for (int r = 0; r < count; r++) {
        const vec window = xor_bits(x[r], sign);
        sum = add_i32(sum, add_i32(select_bytes(window, indices->left),
                                   select_bytes(window, indices->right)));
    }
    if (!is_byte(type))
        sum = add_i32(add_i32(sum, splat32(count - 1)),
                      and_bits(shift_right_i32(sum, shift), splat32(1)));
    return xor_bits(select_bytes(shift_right_i32(sum, shift), indices->narrow), sign);
}

/* Reads windows that lie 2 * step apart, and stores half windows that lie `step` apart. */
INLINE void halve_windows(cr_type type, int count, const Address *rows, int64_t offset, int step,
                          ptrdiff_t ahead, const Indices *indices, char *to) {
    const int64_t offsets[2] = {offset, offset + 2 * step};
    vec x[MAX_HALVED_ROWS];
    UNROLLED for (int r = 0; r < count; r++) {
        prefetch(rows[r] + offset + ahead, 1);
        x[r] = load_windows(rows[r], offsets, WINDOWS > 1);
    }
    store_half_windows(to, step,
                       is_integer(type) ? halve_integers(type, count, x, indices)
                                        : halve_floats(type, count, x, indices));
}

INLINE void halve_rows(cr_type type, int count, const HalveJob *job) {
    const HalveJob j = *job;
    const int step = WINDOW_BYTES / 2 / j.pixel_bytes * j.pixel_bytes, stride = WINDOWS * step;
    const int unused = WINDOW_BYTES / 2 - step;
    const Indices usual = make_indices(type, j.pixel_bytes, 0);
    const Indices last = make_indices(type, j.pixel_bytes, 2 * unused);

    for (int64_t line = 0; line < j.lines; line++) {
        Address rows[MAX_HALVED_ROWS];
        UNROLLED for (int r = 0; r < count; r++) rows[r] = j.from[r] + line * j.from_step;
        char *const to = at(j.to, line * j.to_step);
        int64_t done = 0;
        for (; done + stride + unused <= j.bytes; done += stride)
            halve_windows(type, count, rows, 2 * done, step, j.ahead, &usual, to + done);
        /* The last windows end with their pixels, and store no more than those. */
        for (char spill[VECTOR_BYTES]; done < j.bytes; done += stride) {
            const int64_t start = min_int(done, j.bytes - stride);
            halve_windows(type, count, rows, 2 * (start - unused), step, j.ahead, &last, spill);
            memcpy(to + start, spill, stride);
        }
    }
}

#define HALVED_TYPES(X) X(U8) X(I8) X(U16) X(I16) X(F32) X(F64)
#define DEFINE_FOR_TYPE(type)                                                                      \
    static void halve_##type(const HalveJob *job) {                                                \
        if (job->count == 1)                                                                       \
            halve_rows(CR_##type, 1, job);                                                         \
        else if (job->count == 2)                                                                  \
            halve_rows(CR_##type, 2, job);                                                         \
        else                                                                                       \
            halve_rows(CR_##type, 4, job);                                                         \
    }
#define LIST_FOR_TYPE(type) [CR_##type] = halve_##type,

HALVED_TYPES(DEFINE_FOR_TYPE)

HalveKernel TIERED(find_halve)(cr_type type) {
    static const HalveKernel kernels[CR_BYTES] = {HALVED_TYPES(LIST_FOR_TYPE)};
    return kernels[type];
}
