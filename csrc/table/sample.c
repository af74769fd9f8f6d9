/* Placing a kernel at each output's position. Positions and distances are kept as multiples of
 * the stage's unit, and divided last, so that whole numbers stay whole. */
#include "../kernels/kernels.h"
#include "table.h"

#define SLACK 1e-9    /* keeps a tap that rounding puts just beyond the radius */
#define FURTHEST 4e15 /* doubles stop counting in ones soon after */

static double position(const cr_stage *stage, int64_t output) {
    return stage->positions ? stage->positions[output]
                            : stage->origin + stage->step * (double)output;
}

static bool named(const cr_stage *stage, const char *name) {
    return stage->kernel && !strcmp(stage->kernel, name);
}

static cr_status sample_nearest(Arena *arena, const cr_stage *stage, Row *rows) {
    double *ones;
    TAKE(arena, ones, stage->length);
    for (int64_t o = 0; o < stage->length; o++) {
        const double x = (position(stage, o) + stage->unit / 2) / stage->unit;
        ones[o] = 1;
        rows[o] =
            (Row){(int64_t)min_real(max_real(x, 0), (double)(stage->source - 1)), 1, ones + o, 0};
    }
    return CR_OK;
}

static cr_status weigh(const cr_stage *stage, double *values, int64_t count, double width,
                       const double *parameters) {
    if (!stage->kernel) {
        for (int64_t i = 0; i < count; i++)
            values[i] /= width;
        return stage->filter(values, count, stage->context) ? CR_OK : CR_FILTER_FAILED;
    }
    const FilterKernel filter = cr_tier_at(0)->filter(stage->kernel);
    if (filter)
        filter(values, count, width, parameters);
    return filter ? CR_OK : CR_FILTER_FAILED;
}

static cr_status normalise(Row *row) {
    double sum = 0;
    for (int64_t k = 0; k < row->count; k++)
        sum += row->weights[k];
    const double scale = 1 / sum;
    if (!isfinite(sum) || !isfinite(scale))
        return CR_BAD_WEIGHTS;
    for (int64_t k = 0; k < row->count; k++)
        row->weights[k] *= scale;
    return CR_OK;
}

cr_status table_sample(Arena *arena, const cr_stage *stage, Table *table) {
    *table = (Table){stage->source, stage->length, NULL};
    TAKE(arena, table->rows, stage->length);
    if (named(stage, "nearest"))
        return sample_nearest(arena, stage, table->rows);

    const double unit = stage->unit;
    double width = stage->width, parameters[2] = {stage->parameters[0], stage->parameters[1]};
    if (named(stage, "area")) {
        const double cell = fabs(stage->step);
        width = (cell + unit) / 2;
        parameters[0] = min_real(cell, unit) / width;
    }
    const double reach = stage->radius * width / unit + SLACK;
    if (!((2 * reach + 1) * (double)stage->length <= (double)CR_MAX_WEIGHTS))
        return CR_TOO_LARGE;
    const int taps = (int)(2 * reach) + 1;

    double *values, *ramp;
    TAKE(arena, ramp, taps);
    for (int k = 0; k < taps; k++)
        ramp[k] = k * unit;
    TAKE(arena, values, stage->length * taps);
    for (int64_t o = 0; o < stage->length; o++) {
        const double x = position(stage, o), leftmost = x / unit - reach;
        if (!(fabs(leftmost) < FURTHEST))
            return CR_TOO_LARGE;
        const int64_t start = (int64_t)leftmost + ((double)(int64_t)leftmost < leftmost);
        const double first = (double)start * unit - x;
        double *restrict distances = values + o * taps;
        for (int k = 0; k < taps; k++)
            distances[k] = first + ramp[k];
        table->rows[o] = (Row){start, taps, distances, 0};
    }

    TRY(weigh(stage, values, stage->length * taps, width, parameters));
    for (int64_t o = 0; o < stage->length; o++)
        TRY(normalise(&table->rows[o]));
    return CR_OK;
}
