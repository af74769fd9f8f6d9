/* What usual cases seldom or never reach: extremes, halvings, blends and votes. The Python tests
 * check the values of the last two; here they are compared with scalar's. */
#include "harness.h"

static int64_t at_most(int64_t a, int64_t b) { return a < b ? a : b; }

/* Any rank, and any axis may take up all the items of either array. */
unsigned draw_extreme_shapes(Case *c, uint64_t *state) {
    const int rank = c->recipe.rank = (int)any_scale(state, MAX_AXES);
    const int first = (int)between(state, 0, rank - 1);
    unsigned resized = 0;
    c->items = c->out_items = 1;
    for (int i = 0; i < rank; i++) {
        const int a = (first + i) % rank;
        const int64_t most = rank > 3 && !one_in(state, 4) ? 7 : MAX_ITEMS;
        const int64_t room = at_most(MAX_ITEMS / c->out_items, most);
        const int64_t length = any_scale(state, at_most(MAX_ITEMS / c->items, most));
        const bool kept = length <= room && one_in(state, 4);
        c->shape[a] = length;
        c->out_shape[a] = kept ? length : any_scale(state, at_most(room, MAX_MATRIX / length));
        c->items *= length, c->out_items *= c->out_shape[a];
        resized |= (unsigned)!kept << a;
    }
    return resized;
}

unsigned draw_halved_shapes(Case *c, uint64_t *state) {
    const int rank = c->recipe.rank = 4;
    unsigned resized = 0;
    c->items = c->out_items = 1;
    for (int a = 0; a < rank; a++) {
        const bool halved = a < rank - 1 && (a == rank - 2 || !one_in(state, 3));
        c->out_shape[a] = between(state, 1, a == rank - 2 ? 150 : 4);
        c->shape[a] = c->out_shape[a] << halved;
        c->items *= c->shape[a], c->out_items *= c->out_shape[a];
        resized |= (unsigned)halved << a;
    }
    return resized;
}

static bool is_named(const cr_stage *stage, const char *name) {
    return stage->kernel && !strcmp(stage->kernel, name);
}

void distort_sampling(cr_stage *stage, uint64_t *state) {
    if (one_in(state, 3)) { /* any box, down to a sliver */
        const double cells = (double)stage->source / (double)any_scale(state, 1 << 20);
        const double start = ((double)stage->source - cells) * (double)between(state, 0, 255) / 255;
        stage->step = 2 * cells;
        stage->origin = (2 * start - 1) * (double)stage->length + cells;
        stage->width = fmax(stage->step, stage->unit);
    }
    const double taps = 2 * stage->radius * stage->width / stage->unit;
    const int64_t room = (int64_t)fmax(MAX_MATRIX / (taps * (double)stage->length), 1);
    if (is_named(stage, "lanczos") && one_in(state, 2))
        stage->radius = stage->parameters[0] = 3 * (double)any_scale(state, at_most(room, 30));
    else if (is_named(stage, "cubic") && one_in(state, 2)) /* so sharp that fixed point gives way */
        stage->parameters[1] = (double)any_scale(state, 400) / 8;
    else if (one_in(state, 4)) /* wider than the array, perhaps many times */
        stage->width *= (double)any_scale(state, at_most(room, 300));
}

/* The options that `resample` lets a blend have. */
void draw_blend(Case *c, uint64_t *state) {
    cr_recipe *r = &c->recipe;
    const int last = r->rank - 1;
    const bool scales = r->gains || r->gain != 1 || r->offset != 0;
    if (r->transposed || r->stepwise)
        return;
    r->floor = -INFINITY;
    if (!scales && !c->axes[last].stage_count && c->shape[last] > 1 && c->shape[last] <= 64)
        r->alpha = !one_in(state, 4);
    if (!scales && !(TYPES[r->type].integer && TYPES[r->type].lowest) && one_in(state, 2))
        r->white = TYPES[r->type].highest;
    if (!r->alpha && (!r->white || one_in(state, 3)))
        r->missing = (cr_missing)between(state, CR_OMIT_SIGNED, CR_OMIT_ABSOLUTE);

    cr_plan *plan = NULL;
    if (r->missing && one_in(state, 2) && cr_plan_create(r, cr_tier_at(0), &plan) == CR_OK &&
        cr_plan_summary(plan).blends) {
        c->mask = take(c, c->items);
        for (int64_t i = 0; i < c->items; i++)
            c->mask[i] = next_bits(state) % 3 == 0;
    }
    cr_plan_destroy(plan);
}

/* Windows of the result, and runs of ids from a few that repeat to all different. */
void draw_vote(Case *c, uint64_t *state) {
    c->items = c->out_items = 1;
    for (int a = 0; a < c->recipe.rank; a++) {
        const int64_t n = c->shape[a], m = c->out_shape[a];
        const bool whole = !one_in(state, 4);
        const int64_t start = whole ? 0 : between(state, 0, m - 1);
        const int64_t stop = whole ? m : between(state, start + 1, m);
        c->vote_axes[a] = (cr_vote_axis){n, m, start, stop - start};
        c->items *= c->shape[a] = (stop * n + m - 1) / m - start * n / m;
        c->out_items *= c->out_shape[a] = stop - start;
    }
    const uint64_t ids = (uint64_t)any_scale(state, one_in(state, 2) ? 4 : MAX_ITEMS);
    const uint64_t run = (uint64_t)any_scale(state, 64);
    const uint64_t spacing = one_in(state, 2) ? next_bits(state) : 1;
    c->input = take(c, c->items * c->item_bytes);
    uint64_t id = 0;
    for (int64_t i = 0; i < c->items; i++) {
        id = next_bits(state) % run ? id : next_bits(state) % ids * spacing;
        memcpy(c->input + i * c->item_bytes, &id, c->item_bytes);
    }
}
