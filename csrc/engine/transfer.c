/* The load and store stages: whatever stands between an array as the caller holds it and the
 * dense, native samples of the kernels. A row goes through the steps in pieces that stay in the
 * first-level cache, and the last step writes to the target if that is dense. */
#include "copy.h"

enum { PIECE = MAX_BLENDED, MAX_STEPS = 8 };

typedef enum {
    SWAP_IN,
    EXTEND,
    BOUND,
    TO_FLOAT,
    BEGIN_BLEND,
    FINISH_BLEND,
    SCALE,
    REQUANTISE,
    FROM_FLOAT,
    SWAP_OUT
} Step;

typedef struct {
    int count;
    Step steps[MAX_STEPS];
    Conversion to_float, from_float;
} Route;

static bool clamps(const cr_call *call) { return call->low > -INFINITY || call->high < INFINITY; }

bool is_plain(const cr_call *call) {
    return !call->input.swapped && !call->output.swapped && !clamps(call);
}

bool loads_as_is(const cr_plan *plan, const cr_call *call) {
    return !call->input.swapped && !always_loads(plan);
}

static bool needs_no_conversion(const cr_plan *plan) {
    return !plan->gains && !plan->blends && !plan->rounds_each_pass &&
           plan->output.type == plan->out_type;
}

bool clamps_in_pass(const cr_plan *plan, const cr_call *call) {
    return clamps(call) && plan->pass_count && needs_no_conversion(plan) &&
           !is_integer(plan->out_type) && plan->passes[plan->pass_count - 1].strategy == ACROSS;
}

bool stores_as_is(const cr_plan *plan, const cr_call *call) {
    return !call->output.swapped && needs_no_conversion(plan) &&
           (!clamps(call) || clamps_in_pass(plan, call));
}

static bool is_float_32_or_64(cr_type type) { return type == CR_F32 || type == CR_F64; }

Conversion bounded(cr_type from, cr_type to, double low, double high, uint64_t pivot) {
    if (is_integer(to)) {
        const int bits = 8 * type_bytes(to);
        const double least = bits < 64 ? lowest(to, bits) : -INFINITY,
                     most = bits < 64 ? highest(to, bits) : INFINITY;
        const double origin = is_signed(to) ? (double)(int64_t)pivot : (double)pivot;
        low = min_real(max_real(rint(low), least), most) - origin;
        high = min_real(max_real(rint(high), least), most) - origin;
    }
    return (Conversion){from, to, low, high, pivot};
}

static Route find_route(const cr_plan *plan, const cr_call *call, int stages, const View *from,
                        const View *to) {
    const bool loads = stages & LOAD, stores = stages & STORE;
    const bool scales = stores && plan->gains, clamped = stores && clamps(call);
    const double floor = loads ? plan->floor : -INFINITY;
    const double low = stores ? call->low : -INFINITY, high = stores ? call->high : INFINITY;
    const uint64_t pivot = plan->takes_pivot ? call->pivot : 0;
    const bool requantises = stores && plan->requantises;
    const bool alike =
        requantises || plan->blend.bytes || (from->type == to->type && !scales && !plan->blends);
    Route route = {0};

    if (from->swapped)
        route.steps[route.count++] = SWAP_IN;
    if (loads && plan->bits)
        route.steps[route.count++] = EXTEND;
    if (requantises)
        route.steps[route.count++] = REQUANTISE;
    if (plan->blend.bytes)
        route.steps[route.count++] = loads ? BEGIN_BLEND : FINISH_BLEND;
    if (loads && plan->blend.bytes && to->type != CR_U16) {
        route.to_float = (Conversion){CR_U16, to->type, -INFINITY, INFINITY, 0};
        route.steps[route.count++] = TO_FLOAT;
    } else if (alike && is_integer(to->type) && (clamped || floor > -INFINITY)) {
        route.from_float =
            bounded(to->type, to->type, min_real(max_real(low, floor), high), high, 0);
        route.steps[route.count++] = BOUND;
    } else if (!alike || clamped || floor > -INFINITY) {
        const cr_type via = scales || plan->blends          ? plan->float_type
                            : is_float_32_or_64(from->type) ? from->type
                            : is_float_32_or_64(to->type)   ? to->type
                                                            : plan->float_type;
        route.to_float = (Conversion){from->type, via, floor, INFINITY, pivot};
        route.from_float = bounded(via, to->type, low, high, pivot);
        if (from->type != via || floor > -INFINITY)
            route.steps[route.count++] = TO_FLOAT;
        if (plan->blends)
            route.steps[route.count++] = loads ? BEGIN_BLEND : FINISH_BLEND;
        if (scales)
            route.steps[route.count++] = SCALE;
        if (to->type != via || clamped)
            route.steps[route.count++] = FROM_FLOAT;
    }
    if (to->swapped)
        route.steps[route.count++] = SWAP_OUT;
    return route;
}

/* A gain and an offset for each sample of a piece. */
typedef struct {
    int64_t key;
    _Alignas(64) union {
        int16_t i16[PIECE];
        float f32[PIECE];
        double f64[PIECE];
    } gains, offsets;
} Scaling;

static void fill_scaling(const cr_plan *plan, const Walk *walk, int64_t pixel, int channels,
                         int64_t count, Scaling *s) {
    const int axis = plan->channel_axis, row = plan->row_axis;
    const int64_t key = axis < 0 || axis > row ? 0 : axis == row ? pixel : walk->position[axis];
    if (key == s->key)
        return;
    s->key = key;
    int64_t period = 1; /* samples per index of the channel axis */
    for (int a = plan->rank - 1 - plan->blend.omits; a > axis && axis >= row; a--)
        period *= plan->axes[a].out_length;
    const int64_t filled =
        axis == row ? count * channels : min_int(PIECE, span_length(walk->region[row]) * channels);
    const int64_t cycle = axis < row ? 1 : axis == row ? filled : channels;
    for (int64_t i = 0, channel = key, held = 0; i < cycle; i++) {
        if (plan->requantises)
            s->gains.i16[i] = (int16_t)plan->gains[channel],
            s->offsets.i16[i] = (int16_t)plan->offsets[channel];
        else if (plan->float_type == CR_F32)
            s->gains.f32[i] = (float)plan->gains[channel],
            s->offsets.f32[i] = (float)plan->offsets[channel];
        else
            s->gains.f64[i] = plan->gains[channel], s->offsets.f64[i] = plan->offsets[channel];
        if (axis >= row && ++held == period)
            held = 0, channel = channel + 1 < plan->axes[axis].out_length ? channel + 1 : 0;
    }
    const int size = plan->requantises ? 2 : type_bytes(plan->float_type);
    for (int64_t done = cycle; done < filled; done *= 2) {
        const size_t bytes = (size_t)min_int(done, filled - done) * size;
        memcpy((char *)&s->gains + done * size, &s->gains, bytes);
        memcpy((char *)&s->offsets + done * size, &s->offsets, bytes);
    }
}

static void run_step(const cr_plan *plan, const Route *route, Step step, const Scaling *scaling,
                     char *mask, char *to, const char *from, int64_t count) {
    const Converters *tier = plan->tier->converters;
    switch (step) {
    case SWAP_IN: tier->swap_bytes((int)plan->item_bytes, to, from, count); break;
    case EXTEND: tier->extend_bits(plan->type, plan->bits, to, from, count); break;
    case BOUND: tier->clamp_integers(&route->from_float, to, from, count); break;
    case TO_FLOAT: tier->convert(&route->to_float, to, from, count); break;
    case BEGIN_BLEND: plan->tier->blenders->begin(&plan->blend, to, from, count, mask); break;
    case FINISH_BLEND: plan->tier->blenders->finish(&plan->blend, to, from, count, mask); break;
    case SCALE:
        tier->scale(plan->float_type, to, from, count, (const char *)&scaling->gains,
                    (const char *)&scaling->offsets);
        break;
    case REQUANTISE:
        tier->requantise(plan->out_type, plan->store_shift, to, from, count,
                         (const char *)&scaling->gains, (const char *)&scaling->offsets);
        break;
    case FROM_FLOAT: tier->convert(&route->from_float, to, from, count); break;
    case SWAP_OUT: tier->swap_bytes((int)plan->out_item_bytes, to, from, count); break;
    }
}

static Address row_of(const View *view, const Walk *walk, int rank, int row_axis) {
    Address row = view->base;
    for (int a = 0; a < rank; a++)
        row += a == row_axis ? 0 : offset_of(view, a, walk->position[a]);
    return row;
}

/* Writes only the samples that are marked. */
static void mend_pixels(const Layout *target, Address row, int64_t first, int64_t count,
                        const char *from, const char *marks) {
    const int64_t samples = count * target->channels;
    if (!memchr(marks, 0, samples)) {
        write_pixels(target, row, first, count, from);
        return;
    }
    for (const char *mark = marks; (mark = memchr(mark, 1, marks + samples - mark)); mark++) {
        const int i = (int)(mark - marks);
        memcpy(at(row, (first + i / target->channels) * target->step +
                           target->offsets[i % target->channels]),
               from + i * target->item_bytes, target->item_bytes);
    }
}

void transfer(const cr_plan *plan, const cr_call *call, int stages, const Span *region,
              const View *from, const View *to) {
    Route route = find_route(plan, call, stages, from, to);
    const Span pixels = region[plan->row_axis];
    /* The caller's arrays lack an axis that the plan has added. */
    Span callers[CR_MAX_RANK];
    memcpy(callers, region, plan->rank * sizeof *region);
    callers[plan->rank - 1].hi -= plan->blend.omits;
    Layout source, target, marks, old_marks;
    layout_of(plan, stages & LOAD ? callers : region, from, false, &source);
    layout_of(plan, stages & STORE ? callers : region, to, true, &target);
    const int channels = (int)min_int(source.channels, target.channels);
    const View *mask = from->mask ? from->mask : to->mask;
    const bool mends = to->mask && call->mends;
    char missing[PIECE], marked[PIECE];
    if (mask)
        layout_of(plan, callers, mask, mask == to->mask, &marks);
    if (mends)
        layout_of(plan, callers, mask, false, &old_marks);
    bool scales = stages & STORE && plan->gains;
    if (scales && route.steps[route.count - 1] == SCALE && to->type == CR_F32 && target.planar &&
        target.channels == 3 && plan->channel_axis == plan->rank - 1 &&
        plan->channel_axis > plan->row_axis) {
        target.gains = plan->gains, target.gain_offsets = plan->offsets;
        route.count--, scales = false;
    }
    /* Only what passes through a spare buffer is cut. */
    const bool whole = source.dense && !scales && (!plan->blends || plan->blend.bytes) &&
                       (!route.count || (route.count == 1 && target.dense));
    const int64_t piece =
        whole ? span_length(pixels) : PIECE / max_int(source.channels, target.channels);
    _Alignas(64) char spare[2][PIECE * sizeof(double)];
    Scaling scaling;
    scaling.key = -1;

    Walk walk;
    walk_start(&walk, plan->rank, region, plan->row_axis, plan->row_axis, from, to);
    Foresight reading, writing;
    foresee(&reading, &source, &walk, 0, pixels);
    foresee(&writing, &target, &walk, 1, pixels);
    do {
        prefetch_row(&reading), prefetch_row(&writing);
        if (!route.count && from->item_bytes > sizeof(double) && !source.dense && !target.dense) {
            for (int64_t pixel = pixels.lo; pixel < pixels.hi; pixel++)
                copy_pixel(&source, walk.rows[0], &target, walk.rows[1], pixel);
            continue;
        }
        if (!route.count && target.dense) {
            read_pixels(&source, walk.rows[0], pixels.lo, span_length(pixels),
                        at(walk.rows[1], pixels.lo * target.step));
            continue;
        }
        const Address mask_row = mask ? row_of(mask, &walk, plan->rank, plan->row_axis) : 0;
        for (int64_t pixel = pixels.lo; pixel < pixels.hi; pixel += piece) {
            const int64_t count = min_int(piece, pixels.hi - pixel);
            const char *samples = source.dense ? at(walk.rows[0], pixel * source.step) : spare[1];
            if (!source.dense)
                read_pixels(&source, walk.rows[0], pixel, count, spare[1]);
            if (from->mask)
                read_pixels(&marks, mask_row, pixel, count, missing);
            if (mends)
                read_pixels(&old_marks, mask_row, pixel, count, marked);
            if (scales)
                fill_scaling(plan, &walk, pixel, channels, count, &scaling);
            for (int i = 0; i < route.count; i++) {
                char *next = i == route.count - 1 && target.dense && !mends
                                 ? at(walk.rows[1], pixel * target.step)
                                 : spare[i % 2];
                run_step(plan, &route, route.steps[i], &scaling, mask ? missing : NULL, next,
                         samples, count * channels);
                samples = next;
            }
            if (mends) {
                mend_pixels(&target, walk.rows[1], pixel, count, samples, marked);
                for (int64_t i = 0; i < count * channels; i++)
                    missing[i] &= marked[i];
            } else if (!target.dense) {
                write_pixels(&target, walk.rows[1], pixel, count, samples);
            }
            if (to->mask)
                write_pixels(&marks, mask_row, pixel, count, missing);
        }
    } while (walk_next(&walk));
}

bool has_marks(const cr_plan *plan, const Span *region, const View *mask) {
    const int rank = plan->rank - plan->blend.omits, dense = dense_from(mask, rank, region);
    Walk walk;
    walk_start(&walk, rank, region, dense, -1, mask, mask);
    do {
        if (memchr(at(walk.rows[0], 0), 1, samples_from(rank, region, dense)))
            return true;
    } while (walk_next(&walk));
    return false;
}

void round_in_place(const cr_plan *plan, const Span *region, const View *view) {
    const int bits = 8 * type_bytes(plan->type), row = plan->row_axis;
    const double least = lowest(plan->type, bits), most = highest(plan->type, bits);
    const int64_t count = span_length(region[row]) * view->strides[row] / (ptrdiff_t)sizeof(double);
    Walk walk;
    walk_start(&walk, plan->rank, region, row, -1, view, view);
    do {
        plan->tier->converters->round_doubles((double *)walk.rows[0], count, least, most);
    } while (walk_next(&walk));
}
