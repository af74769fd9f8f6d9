/* From a recipe's axes to the plan's: what is only addressing, and what needs a pass. */
#include "plan.h"

enum { SMALL_PIXEL_BYTES = 8, STEEP_RATIO = 16, WINDOW_SAMPLES = 1 << 18, LONG_RUN = 16 };

static bool only_picks(const Table *table) {
    for (const Row *row = table->rows; row < table->rows + table->length; row++)
        if (row->count != 1 || row->weights[0] != 1 || row->bias != 0)
            return false;
    return true;
}

/* Takes positions that may lie outside the input, by whole periods. */
cr_status set_map(cr_plan *plan, Axis *axis, int64_t *map, int64_t extent) {
    int64_t jumps = 0;
    for (int64_t i = 0; i < extent; i++) {
        if (map[i] < 0 || map[i] >= axis->in_length)
            map[i] = modulo(map[i], axis->in_length);
        jumps += i && map[i] != map[i - 1] + 1;
    }
    axis->extent = extent;
    axis->offset = jumps ? 0 : map[0];
    axis->map = jumps ? map : NULL;
    axis->run_ends = NULL;
    if (!jumps || jumps * LONG_RUN >= extent)
        return CR_OK;
    int64_t *ends;
    TAKE(&plan->arena, ends, extent);
    for (int64_t i = extent - 1; i >= 0; i--)
        ends[i] = i + 1 < extent && map[i + 1] == map[i] + 1 ? ends[i + 1] : i + 1;
    axis->run_ends = ends;
    return CR_OK;
}

/* Counts inputs from the first that is read, and finds what each output may read. */
cr_status survey(cr_plan *plan, Axis *axis, Draft *draft) {
    const int64_t length = draft->table.length;
    Row *rows = draft->table.rows;
    TAKE(&plan->arena, draft->reads, length);
    Span *reads = draft->reads;

    int64_t first = INT64_MAX, stop = 0, total = 0;
    for (int64_t o = length - 1; o >= 0; o--)
        reads[o].lo = first = min_int(first, rows[o].start);
    draft->widest = draft->used = 0;
    for (int64_t o = 0; o < length; o++) {
        rows[o].start -= first;
        reads[o] = (Span){reads[o].lo - first, max_int(stop, rows[o].start + rows[o].count)};
        draft->used += reads[o].hi - max_int(stop, reads[o].lo);
        draft->widest = max_int(draft->widest, rows[o].count);
        total += rows[o].count;
        stop = reads[o].hi;
    }
    draft->taps = (double)total / (double)length;

    axis->extent = stop, axis->offset = first, axis->map = NULL;
    if (first < 0 || first + stop > axis->in_length) {
        int64_t *map;
        TAKE(&plan->arena, map, stop);
        for (int64_t i = 0; i < stop; i++)
            map[i] = first + i;
        TRY(set_map(plan, axis, map, stop));
    }
    return CR_OK;
}

static cr_status draft_axis(cr_plan *plan, const cr_recipe *recipe, const cr_axis *given,
                            Arena *temporary, Axis *axis, Draft *draft) {
    if (!given->stage_count)
        return CR_OK;
    const double negligible = plan->float_type == CR_F32 ? 0x1p-25 : 0x1p-46;
    Table *table = &draft->table;
    TRY(table_build(temporary, given, negligible, table));
    if (recipe->transposed)
        TRY(table_transpose(temporary, table));
    axis->out_length = table->length;
    if (!only_picks(table)) {
        axis->pass = plan->pass_count++;
        return survey(plan, axis, draft);
    }
    int64_t *map;
    TAKE(&plan->arena, map, table->length);
    for (int64_t o = 0; o < table->length; o++)
        map[o] = table->rows[o].start;
    return set_map(plan, axis, map, table->length);
}

/* A map repeats samples before any pass. If the passes shrink as steeply, the work would grow with
 * the product of the input and the output. As a pass itself, the repeating can come last. */
static cr_status defer_repeats(cr_plan *plan, Arena *temporary, Draft *drafts) {
    double shrinking = 1, repeating = 1;
    for (const Axis *axis = plan->axes; axis < plan->axes + plan->rank; axis++)
        if (axis->pass >= 0)
            shrinking *= max_real((double)axis->extent / (double)axis->out_length, 1);
        else
            repeating *= max_real((double)axis->out_length / (double)axis->in_length, 1);
    for (int a = 0; a < plan->rank && min_real(shrinking, repeating) > STEEP_RATIO; a++) {
        Axis *axis = &plan->axes[a];
        if (axis->pass < 0 && axis->out_length > axis->in_length) {
            axis->pass = plan->pass_count++;
            TRY(map_into_table(plan, axis, temporary, &drafts[a]));
        }
    }
    return CR_OK;
}

/* A buffer holds whole pixels for all the inputs of a few outputs, so wide windows need small ones.
 */
static int most_pixel(const cr_plan *plan, const Draft *drafts) {
    int64_t widest = 1;
    for (int a = 0; a < plan->rank; a++)
        widest = max_int(widest, plan->axes[a].pass < 0 ? 1 : drafts[a].widest);
    return (int)clamp_int(WINDOW_SAMPLES / widest, max_int(plan->blend.channels, 1), MAX_PIXEL);
}

void choose_row_axis(cr_plan *plan) {
    plan->row_axis = plan->rank - 1;
    for (int64_t pixel = 1; plan->row_axis > 0; plan->row_axis--) {
        const Axis *axis = &plan->axes[plan->row_axis];
        const int64_t inputs =
            axis->pass < 0 ? axis->extent : max_int(axis->extent, axis->in_length);
        pixel *= min_int(max_int(inputs, axis->out_length), MAX_PIXEL + 1);
        if (pixel > plan->most_pixel)
            break;
    }
}

/* Within a pixel, inputs that go unread are cheaper to carry along than to leave as gaps. */
static void keep_every_input(Axis *axis, Draft *draft) {
    const int64_t length = draft->table.length;
    for (int64_t o = 0; o < length; o++) {
        draft->table.rows[o].start += axis->offset;
        draft->reads[o].lo += axis->offset, draft->reads[o].hi += axis->offset;
    }
    draft->reads[0].lo = 0, draft->reads[length - 1].hi = axis->in_length;
    axis->offset = 0, axis->extent = axis->in_length;
}

cr_status draft_axes(cr_plan *plan, const cr_recipe *recipe, Arena *temporary, Draft *drafts) {
    TAKE(&plan->arena, plan->axes, recipe->rank + 1);
    plan->lead_axis = -1;
    for (int i = 0; i < recipe->rank; i++) {
        const int64_t length = recipe->axes[i].length;
        Axis *axis = &plan->axes[plan->rank];
        *axis = (Axis){
            .index = i, .in_length = length, .out_length = length, .extent = length, .pass = -1};
        TRY(draft_axis(plan, recipe, &recipe->axes[i], temporary, axis, &drafts[plan->rank]));
        const bool matters = length > 1 || axis->out_length > 1 || axis->pass >= 0;
        if (matters && recipe->gains && i == recipe->channel_axis)
            plan->channel_axis = plan->rank;
        if (matters && i == recipe->lead - 1)
            plan->lead_axis = plan->rank;
        plan->rank += matters || (!plan->rank && i == recipe->rank - 1);
    }

    if (!recipe->ordered)
        TRY(defer_repeats(plan, temporary, drafts));
    plan_blend(plan, recipe, drafts);
    plan->most_pixel = most_pixel(plan, drafts);
    choose_row_axis(plan);

    for (int a = plan->row_axis + 1; a < plan->rank; a++)
        if (plan->axes[a].pass >= 0 && !plan->axes[a].map)
            keep_every_input(&plan->axes[a], &drafts[a]);

    /* Among other passes, a shuffle picks small pixels sooner than the load stage does. */
    int64_t pixel_bytes = (int64_t)plan->item_bytes;
    for (int a = plan->rank - 1; a > plan->row_axis; a--)
        pixel_bytes *= plan->axes[a].out_length;
    Axis *row = &plan->axes[plan->row_axis];
    if (plan->pass_count && row->pass < 0 && row->map && !row->run_ends &&
        pixel_bytes <= SMALL_PIXEL_BYTES) {
        row->pass = plan->pass_count++;
        return map_into_table(plan, row, temporary, &drafts[plan->row_axis]);
    }
    /* If the load stage is to pick pixels, it may as well leave out the rows that go unread. */
    for (int a = 0; row->pass < 0 && row->map && a < plan->row_axis; a++)
        if (plan->axes[a].pass >= 0 && drafts[a].used < plan->axes[a].extent)
            TRY(skip_unread_inputs(plan, &plan->axes[a], &drafts[a]));
    return CR_OK;
}

/* Closes the gaps between the outputs' inputs, so that earlier passes do no work for them. */
cr_status skip_unread_inputs(cr_plan *plan, Axis *axis, Draft *draft) {
    int64_t *map, count = 0, stop = 0;
    TAKE(&plan->arena, map, draft->used);
    for (int64_t o = 0; o < draft->table.length; o++) {
        Span *reads = &draft->reads[o];
        for (int64_t i = max_int(stop, reads->lo); i < reads->hi; i++)
            map[count++] = axis->map ? axis->map[i] : i + axis->offset;
        stop = reads->hi;
        const int64_t skipped = stop - count;
        draft->table.rows[o].start -= skipped;
        *reads = (Span){reads->lo - skipped, reads->hi - skipped};
    }
    return set_map(plan, axis, map, count);
}

/* The reverse of addressing: the axis's map becomes the work of a pass. */
cr_status map_into_table(cr_plan *plan, Axis *axis, Arena *temporary, Draft *draft) {
    double *ones;
    TAKE(temporary, ones, axis->extent);
    draft->table = (Table){axis->in_length, axis->extent, NULL};
    TAKE(temporary, draft->table.rows, axis->extent);
    for (int64_t o = 0; o < axis->extent; o++) {
        ones[o] = 1;
        draft->table.rows[o] = (Row){axis->map[o], 1, ones + o, 0};
    }
    return survey(plan, axis, draft);
}
