/* Random recipes. Shapes lean towards those of images, where the most kernels apply. */
#include "harness.h"

struct Script script;

static const struct {
    const char *name;
    double radius, parameters[2];
} KERNELS[] = {
    {"nearest", 0.5, {0}},  {"linear", 1, {0}},           {"linear", 1, {0}},
    {"cubic", 2, {0, 0.5}}, {"cubic", 2, {0, 0.75}},      {"cubic", 2, {1 / 3.0, 1 / 3.0}},
    {"lanczos", 3, {3}},    {"hamming", 1, {0.54, 0.46}}, {"area", 1, {0}},
    {"box", 0.5, {0}},      {"bspline", 3, {5}},          {NULL, 1.5, {0}},
};

static bool parabola(double *values, int64_t count, const void *context) {
    (void)context;
    for (int64_t i = 0; i < count; i++)
        values[i] = fmax(2.25 - values[i] * values[i], 0);
    return true;
}

void *take(Case *c, size_t bytes) { return c->owned[c->owned_count++] = malloc(bytes); }

void free_case(Case *c) {
    while (c->owned_count)
        free(c->owned[--c->owned_count]);
}

cr_stage centred_stage(int64_t source, int64_t length, const char *kernel, double radius) {
    return (cr_stage){
        .source = source,
        .length = length,
        .kernel = kernel,
        .radius = radius,
        .origin = (double)(source - length),
        .step = 2.0 * source,
        .unit = 2.0 * length,
        .width = 2.0 * (source > length ? source : length),
    };
}

static cr_stage draw_sampling(Case *c, int64_t source, int64_t length, uint64_t *state) {
    if (c->kind == HALVING)
        return centred_stage(source, length, "area", 1);
    const int k = c->copies ? 0 : (int)between(state, 0, COUNT(KERNELS) - 1);
    cr_stage stage = centred_stage(source, length, KERNELS[k].name, KERNELS[k].radius);
    memcpy(stage.parameters, KERNELS[k].parameters, sizeof stage.parameters);
    stage.filter = parabola;
    if (one_in(state, 3))
        stage.width = stage.unit;
    if (one_in(state, 6)) { /* a box: the second half of the input */
        stage.step /= 2;
        stage.origin = (double)(source - 1) * length + stage.step / 2;
    } else if (one_in(state, 10)) { /* in any order */
        double *positions = take(c, length * sizeof *positions);
        for (int64_t o = 0; o < length; o++)
            positions[o] = (double)between(state, 0, (source - 1) * 2 * length);
        stage.positions = positions;
    }
    if (c->kind == EXTREME)
        distort_sampling(&stage, state);
    return stage;
}

/* Positive weights that sum to 1, with some zeros among them. */
static cr_stage draw_taps(Case *c, int64_t source, int64_t length, uint64_t *state) {
    cr_stage stage = {.source = source, .length = length, .taps = any_scale(state, 40)};
    const int64_t rows = one_in(state, 2) ? length : 1;
    double *weights = take(c, rows * stage.taps * sizeof *weights);
    for (double *row = weights; row < weights + rows * stage.taps; row += stage.taps) {
        double sum = 0;
        for (int64_t k = 0; k < stage.taps; k++)
            sum += row[k] = k != stage.taps / 2 && one_in(state, 5) ? 0 : 0.1 + fraction(state);
        for (int64_t k = 0; k < stage.taps; k++)
            row[k] /= sum;
    }
    stage.weights = weights, stage.weights_pitch = rows > 1 ? stage.taps : 0;
    stage.first = -stage.taps / 2, stage.stride = source / length;
    if (source % length) {
        int64_t *starts = take(c, length * sizeof *starts);
        for (int64_t o = 0; o < length; o++)
            starts[o] = stage.first + o * source / length;
        stage.starts = starts;
    }
    return stage;
}

static void draw_stages(Case *c, int a, uint64_t *state) {
    const bool back = c->recipe.transposed;
    const int64_t source = (back ? c->out_shape : c->shape)[a];
    const int64_t length = (back ? c->shape : c->out_shape)[a];
    /* Products lose their negligible tails, and with them the reach of a NaN. */
    const bool single = c->copies || c->kind == HALVING;
    const int count = !single && !c->has_nans && one_in(state, 8) ? 2 : 1;
    const cr_border border = one_in(state, 2) ? CR_RENORMALIZE : between(state, 0, CR_WRAP);
    for (int i = 0; i < count; i++) {
        const bool last = i == count - 1, taps = !last || (!single && one_in(state, 10));
        c->stages[a][i] =
            (taps ? draw_taps : draw_sampling)(c, source, last ? length : source, state);
        c->stages[a][i].border = border;
    }
    c->axes[a].stage_count = count;
}

static int64_t draw_new_length(int64_t length, int64_t highest, uint64_t *state) {
    const int64_t factor = between(state, 2, 4);
    const int64_t choices[] = {
        length / factor,
        length * factor,
        between(state, length / 4, length),
        between(state, length, 2 * length),
        any_scale(state, highest),
    };
    const int64_t drawn = choices[between(state, 0, COUNT(choices) - 1)];
    return drawn < 1 ? 1 : drawn > highest ? highest : drawn;
}

/* Fills both shapes, and returns a bit for each axis that is resized. */
static unsigned draw_shapes(Case *c, uint64_t *state) {
    static const int ranks[] = {1, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 5};
    const int rank = c->recipe.rank = ranks[between(state, 0, COUNT(ranks) - 1)];
    const bool has_channels = rank > 2 && !one_in(state, 3);
    unsigned resized;
    bool fits;
    do {
        resized = 0, fits = true, c->items = c->out_items = 1;
        for (int a = 0; a < rank; a++) {
            int64_t length = any_scale(state, rank > 3 ? 64 : 6000), new_length;
            if (has_channels && a == rank - 1) {
                new_length = length =
                    one_in(state, 3) ? any_scale(state, 70) : between(state, 1, 4);
            } else if (one_in(state, 5)) {
                new_length = length;
            } else {
                length = one_in(state, 2) ? length : between(state, 8, rank > 3 ? 24 : 200);
                new_length = draw_new_length(length, 6000, state);
                fits &= length * new_length <= MAX_MATRIX;
                resized |= 1u << a;
            }
            c->shape[a] = length, c->out_shape[a] = new_length;
            c->items *= length, c->out_items *= new_length;
        }
    } while (!fits || c->items > MAX_ITEMS || c->out_items > MAX_ITEMS);
    return resized;
}

static void draw_types(Case *c, uint64_t *state) {
    static const cr_type usual[] = {CR_U8, CR_U8, CR_U8, CR_I8, CR_F32};
    cr_recipe *r = &c->recipe;
    const bool converts = c->kind != VOTE && c->kind != HALVING;
    c->copies = c->kind <= EXTREME && one_in(state, 8);
    r->type = c->copies          ? between(state, 0, CR_BYTES)
              : !converts        ? between(state, CR_U8, c->kind == VOTE ? CR_I64 : CR_I16)
              : one_in(state, 2) ? usual[between(state, 0, COUNT(usual) - 1)]
                                 : between(state, 0, CR_F64);
    r->out_type = c->copies || !converts || !one_in(state, 3) ? r->type : between(state, 0, CR_F64);
    r->item_bytes = r->type == CR_BYTES ? any_scale(state, 40) : 0;
    c->item_bytes = r->item_bytes + TYPES[r->type].bytes;
    c->out_item_bytes = r->item_bytes + TYPES[r->out_type].bytes;
}

static double draw_value(cr_type type, uint64_t *state) {
    return TYPES[type].lowest + fraction(state) * (TYPES[type].highest - TYPES[type].lowest);
}

/* Gains take the range of the input's type to about that of the output's. */
static void draw_scaling(Case *c, uint64_t *state) {
    cr_recipe *r = &c->recipe;
    const double ratio = TYPES[r->out_type].highest / TYPES[r->type].highest;
    if (one_in(state, 8)) {
        r->channel_axis = (int)between(state, 0, r->rank - 1);
        const int64_t count = c->out_shape[r->channel_axis];
        double *values = take(c, 2 * count * sizeof *values);
        for (int64_t i = 0; i < count; i++) {
            values[i] = ratio * (2 * fraction(state) - 0.5);
            values[count + i] = draw_value(r->out_type, state) / 4;
        }
        r->gains = values, r->offsets = values + count;
    } else if (one_in(state, 6) || (r->type != r->out_type && one_in(state, 2))) {
        r->gain = ratio * (2 * fraction(state) - 0.5);
        r->offset = one_in(state, 2) ? 0 : draw_value(r->out_type, state) / 4;
    }
}

static void draw_options(Case *c, bool may_order, uint64_t *state) {
    cr_recipe *r = &c->recipe;
    const Type *type = &TYPES[r->type], *out_type = &TYPES[r->out_type];
    r->cval = one_in(state, 3) ? 0 : floor(draw_value(r->type, state));
    r->ordered = may_order && one_in(state, 6);
    if (may_order && type->integer && type->bytes < 8 && r->type == r->out_type &&
        one_in(state, 6)) {
        r->stepwise = between(state, CR_STEPS_22_BIT, CR_STEPS_OUTPUT);
        r->ordered = true;
        return;
    }
    r->transposed = one_in(state, 8);
    c->has_nans = !type->integer && !out_type->integer && one_in(state, 3);
    if (type->integer && one_in(state, 10))
        r->bits = (int)between(state, 1, 8 * type->bytes);
    if (type->integer && one_in(state, 10))
        r->floor = floor(draw_value(r->type, state));
    draw_scaling(c, state);
    if (one_in(state, 6)) {
        const double a = floor(draw_value(r->out_type, state));
        const double b = floor(draw_value(r->out_type, state));
        c->low = fmin(a, b), c->high = fmax(a, b);
    }
}

void draw_kind(Case *c, Kind kind, uint64_t *state) {
    *c = (Case){
        .kind = kind,
        .recipe = {.axes = c->axes, .gain = 1, .floor = -INFINITY},
        .low = -INFINITY,
        .high = INFINITY,
    };
    draw_types(c, state);
    const bool halves = kind == HALVING || (kind == VOTE && one_in(state, 2));
    const bool extreme = kind == EXTREME || (kind != USUAL && one_in(state, 4));
    const unsigned resized = (halves    ? draw_halved_shapes
                              : extreme ? draw_extreme_shapes
                                        : draw_shapes)(c, state);
    if (kind == VOTE) {
        draw_vote(c, state);
        return;
    }
    if (!c->copies && kind != HALVING && (kind != BLEND || one_in(state, 2)))
        draw_options(c, !extreme, state); /* There, a bad order takes minutes. */
    const int rank = c->recipe.rank, first = (int)between(state, 0, rank - 1);
    const bool falling = one_in(state, 2);
    for (int a = 0; a < rank; a++) {
        const int turn = (first + (falling ? rank - a : a)) % rank;
        c->axes[a] = (cr_axis){.length = c->shape[a], .stages = c->stages[a], .turn = turn};
        if (resized >> a & 1)
            draw_stages(c, a, state);
    }
    c->recipe.lead = one_in(state, 4) ? (int)between(state, 1, rank) : 0;
    c->input = take(c, c->items * c->item_bytes);
    draw_samples(c, state);
    if (kind == BLEND)
        draw_blend(c, state);
}

void draw_case(Case *c, uint64_t *state) { draw_kind(c, USUAL, state); }

void print_case(const Case *c) {
    const cr_recipe *r = &c->recipe;
    printf("  %s to %s, cval %g, gain %g, offset %g, per channel %d, floor %g, bits %d\n",
           TYPES[r->type].name, TYPES[r->out_type].name, r->cval, r->gain, r->offset, !!r->gains,
           r->floor, r->bits);
    printf("  stepwise %d, ordered %d, transposed %d, NaNs %d, clamp %g to %g\n", r->stepwise,
           r->ordered, r->transposed, c->has_nans, c->low, c->high);
    printf("  kind %d, alpha %d, white %g, missing %d, masked %d\n", c->kind, r->alpha, r->white,
           r->missing, !!c->mask);
    for (int a = 0; a < r->rank; a++) {
        printf("  axis %d: %lld to %lld", a, (long long)c->shape[a], (long long)c->out_shape[a]);
        for (const cr_stage *s = c->stages[a]; s < c->stages[a] + c->axes[a].stage_count; s++)
            if (s->weights)
                printf("; %d taps, border %d", (int)s->taps, s->border);
            else
                printf("; %s%s, stretched %g, border %d", s->kernel ? s->kernel : "own filter",
                       s->positions ? " at positions" : "", s->width / s->unit, s->border);
        printf("\n");
    }
}
