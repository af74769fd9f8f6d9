/* The tiers share their kernel bodies, so agreeing with each other does not make them right. */
#include "harness.h"

static int64_t product(const int64_t *shape, int first, int stop) {
    return first < stop ? shape[first] * product(shape, first + 1, stop) : 1;
}

/* Resizes one axis of the values, and updates their shape. */
static void apply_axis(const Case *c, int a, int64_t *shape, Expected *e) {
    const int64_t n = c->shape[a], m = c->out_shape[a];
    const int64_t outer = product(shape, 0, a), inner = product(shape, a + 1, c->recipe.rank);
    const bool back = c->recipe.transposed;
    const double cval = !back && c->stages[a][0].border == CR_CONSTANT ? c->recipe.cval : 0;
    double *matrix = calloc(n * m, sizeof *matrix);
    double *sums = calloc(outer * m * inner, sizeof *sums);
    cr_axis_matrix(&c->axes[a], matrix);

    double growth = 1;
    for (int64_t o = 0; o < m; o++) {
        double outside = 1, absolute = 0;
        for (int64_t j = 0; j < n; j++) {
            const double weight = matrix[back ? j * m + o : o * n + j];
            outside -= weight, absolute += fabs(weight);
            for (int64_t p = 0; weight && p < outer; p++)
                for (int64_t q = 0; q < inner; q++)
                    sums[(p * m + o) * inner + q] += weight * e->values[(p * n + j) * inner + q];
        }
        for (int64_t p = 0; cval && p < outer; p++)
            for (int64_t q = 0; q < inner; q++)
                sums[(p * m + o) * inner + q] += outside * cval;
        growth = fmax(growth, absolute);
    }
    free(matrix), free(e->values);
    e->values = sums, e->magnitude *= growth;
    shape[a] = m;
}

static double clamped(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

Expected expected_result(const Case *c) {
    const cr_recipe *r = &c->recipe;
    if (r->type == CR_BYTES || c->kind == BLEND || c->kind == VOTE)
        return (Expected){NULL, 0};
    Expected e = {malloc(c->items * sizeof(double)), TYPES[r->type].highest};
    for (int64_t i = 0; i < c->items; i++)
        e.values[i] = clamped(load_sample(r->type, c->input + i * c->item_bytes, r->bits), r->floor,
                              INFINITY);
    int64_t shape[MAX_AXES];
    memcpy(shape, c->shape, sizeof shape);
    for (int grows = 0; grows < 2; grows++)
        for (int a = 0; a < r->rank; a++)
            if (c->axes[a].stage_count && (c->out_shape[a] > c->shape[a]) == grows)
                apply_axis(c, a, shape, &e);

    const int64_t inner = product(shape, r->channel_axis + 1, r->rank);
    const double unscaled = e.magnitude;
    e.magnitude = 0;
    for (int64_t i = 0; i < c->out_items; i++) {
        const int64_t channel = i / inner % shape[r->channel_axis];
        const double gain = r->gains ? r->gains[channel] : r->gain;
        const double offset = r->gains ? r->offsets[channel] : r->offset;
        e.values[i] = clamped(e.values[i] * gain + offset, c->low, c->high);
        e.magnitude = fmax(e.magnitude, unscaled * fabs(gain) + fabs(offset));
    }
    return e;
}

static bool is_close(const Case *c, double actual, double wanted, double magnitude) {
    const Type *in = &TYPES[c->recipe.type], *out = &TYPES[c->recipe.out_type];
    const bool single =
        (in->bytes <= 2 || in == &TYPES[CR_F32]) && (out->bytes <= 2 || out == &TYPES[CR_F32]);
    const double slack = magnitude * (single ? 3e-6 : 1e-12);
    if (out->integer) {
        const double error = fabs(actual - clamped(wanted, out->lowest, out->highest));
        return error <
               (out->bytes == 1 ? 1 : 0.5) + (out->bytes == 1 && magnitude < 1e4 ? 0 : slack);
    }
    if (out == &TYPES[CR_F16] && isinf(actual))
        return wanted * copysign(1, actual) + slack > 65504;
    const double smallest_normal = out == &TYPES[CR_F16] ? 0x1p-14 : 0;
    const double rounding = fmax(fabs(wanted), smallest_normal) * out->spacing / 2;
    return isnan(wanted) ? isnan(actual) : fabs(actual - wanted) <= slack + rounding;
}

int64_t first_wrong(const Case *c, const Expected *expected, const char *scalar,
                    const char *actual) {
    const cr_type type = c->recipe.out_type;
    const size_t bytes = c->out_item_bytes;
    const bool same_bits = c->copies || bytes == 1 || c->kind == HALVING || c->kind == VOTE;
    for (int64_t i = 0; i < c->out_items; i++, scalar += bytes, actual += bytes) {
        if (same_bits && memcmp(scalar, actual, bytes))
            return i;
        if (!expected->values)
            continue;
        const double value = load_sample(type, actual, 0);
        /* Rounding after each pass can send a tie either way, and later passes add that up. */
        const double steps = c->recipe.rank * expected->magnitude / TYPES[type].highest;
        if (c->recipe.stepwise ? fabs(value - load_sample(type, scalar, 0)) > steps
                               : !is_close(c, value, expected->values[i], expected->magnitude))
            return i;
    }
    return -1;
}

bool same_result(const Case *c, const char *first, const char *second) {
    const cr_type type = c->recipe.out_type;
    const size_t bytes = c->out_item_bytes;
    if (!memcmp(first, second, c->out_items * (bytes + !!c->mask)))
        return true;
    for (int64_t i = 0; i < c->out_items; i++, first += bytes, second += bytes)
        if (memcmp(first, second, bytes) &&
            !(TYPES[type].spacing && isnan(load_sample(type, first, 0)) &&
              isnan(load_sample(type, second, 0))))
            return false;
    return !c->mask || !memcmp(first, second, c->out_items);
}
