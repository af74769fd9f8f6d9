/* Borders: moving the weight of samples outside the array onto the ones they stand for. */
#include "table.h"

static int64_t stand_in(int64_t index, int64_t source, cr_border border) {
    if (index >= 0 && index < source)
        return index;
    if (border == CR_WRAP)
        return modulo(index, source);
    if (border == CR_EDGE || source == 1)
        return clamp_int(index, 0, source - 1);
    const int repeats = border == CR_SYMMETRIC; /* the sample at the mirror */
    const int64_t period = 2 * (source - 1 + repeats), phase = modulo(index, period);
    return phase < source ? phase : period - phase - repeats;
}

static bool is_inside(const Row *row, int64_t source) {
    return row->start >= 0 && row->start + row->count <= source;
}

double row_rescaling(const Row *row, int64_t source) {
    if (is_inside(row, source))
        return 1;
    double all = 0, inside = 0;
    for (int64_t k = 0; k < row->count; k++) {
        all += row->weights[k];
        if (row->start + k >= 0 && row->start + k < source)
            inside += row->weights[k];
    }
    return inside ? all / inside : 0;
}

cr_status row_fold(Arena *arena, Row *row, int64_t source, cr_border border) {
    if (is_inside(row, source) || (border == CR_WRAP && row->count <= source && source > 1))
        return CR_OK;
    double scale = border == CR_RENORMALIZE ? row_rescaling(row, source) : 1;
    if (scale == 0) /* No weight is left to rescale. */
        border = CR_EDGE, scale = 1;
    const bool drops = border == CR_RENORMALIZE || border == CR_CONSTANT;
    if (!isfinite(scale))
        return CR_BAD_WEIGHTS;

    Span span = {source, 0};
    for (int64_t k = 0; k < row->count; k++) {
        const int64_t index = stand_in(row->start + k, source, drops ? CR_EDGE : border);
        span = (Span){min_int(span.lo, index), max_int(span.hi, index + 1)};
    }
    Row folded = {span.lo, span_length(span), NULL, row->bias};
    TAKE(arena, folded.weights, folded.count);
    memset(folded.weights, 0, folded.count * sizeof(double));
    for (int64_t k = 0; k < row->count; k++) {
        const int64_t index = row->start + k;
        if (!drops || (index >= 0 && index < source))
            folded.weights[stand_in(index, source, border) - span.lo] += row->weights[k] * scale;
        else if (border == CR_CONSTANT)
            folded.bias += row->weights[k];
    }
    *row = folded;
    return CR_OK;
}
