/* A window of an outline. It takes over the order, the arithmetic and its own rows of the tables,
 * and is otherwise a plan like any other, for arrays of its own size. */
#include "plan.h"

static int64_t input_at(const Axis *axis, int64_t position) {
    return axis->map ? axis->map[position] : position + axis->offset;
}

void cr_outline_reads(const cr_plan *outline, int index, int64_t *starts, int64_t *counts) {
    starts[0] = 0, counts[0] = 1; /* if the plan has left the axis out */
    for (const Axis *axis = outline->axes; axis < outline->axes + outline->rank; axis++)
        for (int64_t o = 0; axis->index == index && o < axis->out_length; o++) {
            const Row row = axis->pass < 0 ? (Row){.start = o, .count = 1}
                                           : outline->passes[axis->pass].table.rows[o];
            starts[o] = input_at(axis, row.start), counts[o] = row.count;
        }
}

int cr_outline_steps(const cr_plan *outline, cr_step *steps) {
    if (outline->blends || outline->takes_pivot || outline->rounds_each_pass)
        return 0;
    for (int p = 0; p < outline->pass_count; p++) {
        const Pass *pass = &outline->passes[p];
        steps[p] = (cr_step){outline->axes[pass->axis].index,
                             p < outline->pass_count - 1 ? pass->signature.to : outline->out_type};
    }
    return outline->pass_count;
}

/* Where the array holds an input. One that it lacks has no weight, so any place will do. */
static int64_t place_of(const cr_window_axis *window, int64_t input) {
    const int64_t guess = clamp_int(input - window->held[0], 0, window->held_count - 1);
    Span places = {window->held[guess] == input ? guess : 0, guess};
    while (places.lo < places.hi) {
        const int64_t middle = (places.lo + places.hi) / 2;
        if (window->held[middle] < input)
            places.lo = middle + 1;
        else
            places.hi = middle;
    }
    return places.lo;
}

/* `table` is NULL for an axis that only picks samples. */
static cr_status cut_axis(cr_plan *plan, Arena *temporary, const Axis *whole, const Table *table,
                          const cr_window_axis *window, Axis *axis, Draft *draft) {
    axis->in_length = whole->extent, axis->offset = window->start;
    if (table) {
        draft->table = (Table){window->held_count, window->count, NULL};
        TAKE(temporary, draft->table.rows, window->count);
        memcpy(draft->table.rows, table->rows + window->start, window->count * sizeof(Row));
        TRY(survey(plan, axis, draft));
        if (window->held_count < axis->extent && draft->used < axis->extent)
            TRY(skip_unread_inputs(plan, axis, draft));
    }
    /* So far the axis leads to the outline's positions. */
    int64_t *map;
    TAKE(&plan->arena, map, axis->extent);
    for (int64_t i = 0; i < axis->extent; i++)
        map[i] = place_of(window, input_at(whole, input_at(axis, i)));
    axis->in_length = window->held_count;
    return set_map(plan, axis, map, axis->extent);
}

/* Between steps, samples stay as one pass leaves them for the next. */
static void keep_one_step(cr_plan *plan, const cr_plan *outline, int step) {
    const Signature s = outline->passes[step].signature;
    plan->pass_count = 1, plan->halves = false;
    if (step > 0) {
        plan->type = s.from, plan->item_bytes = type_bytes(s.from);
        plan->bits = 0, plan->floor = -INFINITY;
    }
    if (step < outline->pass_count - 1) {
        plan->out_type = s.to, plan->out_item_bytes = type_bytes(s.to);
        plan->gains = plan->offsets = NULL, plan->requantises = false;
    }
}

static cr_status cut_plan(cr_plan *plan, Arena *temporary, const cr_plan *outline,
                          const cr_window_axis *windows, int step) {
    const int first = step < 0 ? 0 : step;
    if (step >= 0)
        keep_one_step(plan, outline, step);
    Draft *drafts;
    int order[CR_MAX_RANK];
    TAKE(temporary, drafts, plan->rank);
    TAKE(&plan->arena, plan->axes, plan->rank);
    TAKE(&plan->arena, plan->passes, max_int(plan->pass_count, 1));
    for (int a = 0; a < plan->rank; a++) {
        const Axis *whole = &outline->axes[a];
        const cr_window_axis window =
            whole->index < 0 ? (cr_window_axis){.count = whole->extent} : windows[whole->index];
        const int p = whole->pass - first;
        Axis *axis = &plan->axes[a];
        *axis = (Axis){.index = whole->index,
                       .in_length = window.count,
                       .out_length = window.count,
                       .extent = window.count,
                       .pass = p >= 0 && p < plan->pass_count ? p : -1};
        const Table *table = axis->pass < 0 ? NULL : &outline->passes[whole->pass].table;
        if (table)
            order[p] = a;
        if (window.held)
            TRY(cut_axis(plan, temporary, whole, table, &window, axis, &drafts[a]));
        if (a == plan->channel_axis && plan->gains)
            plan->gains += window.start, plan->offsets += window.start;
        plan->halves &= !axis->map;
    }
    choose_row_axis(plan);
    plan->halves &= plan->row_axis == outline->row_axis;

    for (int p = 0; p < plan->pass_count; p++) {
        const Pass *whole = &outline->passes[first + p];
        plan->passes[p] = (Pass){.axis = whole->axis, .shift = whole->shift};
        Setting setting = setting_of(plan, drafts, order, p, whole->signature.arithmetic);
        setting.signature = whole->signature;
        TRY(equip(plan, temporary, &plan->passes[p], &setting, &drafts[order[p]].table));
    }
    return finish_plan(plan, temporary, drafts);
}

cr_status cr_plan_window(const cr_plan *outline, const cr_window_axis *axes, int step,
                         cr_plan **created) {
    Arena own = {0}, temporary = {0};
    cr_plan *plan;
    TAKE(&own, plan, 1);
    *plan = *outline;
    plan->arena = own, plan->is_outline = false, plan->cycles = 0;
    const cr_status status = cut_plan(plan, &temporary, outline, axes, step);
    arena_free(&temporary);
    if (status != CR_OK)
        cr_plan_destroy(plan);
    *created = status == CR_OK ? plan : NULL;
    return status;
}
