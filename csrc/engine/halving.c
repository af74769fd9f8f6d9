/* The short cut for plans that halve rows, and perhaps one or two axes before them. */
#include "view.h"

static bool halves(const Table *table) {
    for (int64_t o = 0; o < table->length; o++) {
        const Row *row = &table->rows[o];
        if (row->start != 2 * o || row->count != 2 || row->bias != 0 || row->weights[0] != 0.5 ||
            row->weights[1] != 0.5)
            return false;
    }
    return true;
}

bool only_halves(const cr_plan *plan, const Draft *drafts) {
    if (plan->axes[plan->row_axis].pass < 0 || 1 << plan->pass_count > 2 * MAX_HALVED_ROWS ||
        plan->type != plan->out_type || !plan->tier->halve(plan->type))
        return false;
    int64_t pixel_bytes = (int64_t)plan->item_bytes;
    for (int a = 0; a < plan->rank; a++) {
        const Axis *axis = &plan->axes[a];
        if (axis->map || (axis->pass >= 0 && (a > plan->row_axis || !halves(&drafts[a].table))))
            return false;
        pixel_bytes *= a > plan->row_axis ? axis->out_length : 1;
    }
    return pixel_bytes <= MAX_HALVED_PIXEL_BYTES;
}

bool run_halving(const cr_plan *plan, const Span *region, const View *from, const View *to) {
    const int rank = plan->rank, row = plan->row_axis, line = row ? row - 1 : 0;
    HalveJob job = {
        .count = 1,
        .pixel_bytes = (int)(samples_from(rank, region, row + 1) * plan->item_bytes),
        .bytes = samples_from(rank, region, row) * (int64_t)plan->item_bytes,
        .lines = row ? span_length(region[line]) : 1,
        .from_step = from->strides[line] * (1 + (plan->axes[line].pass >= 0)),
        .to_step = to->strides[line],
    };
    if (job.bytes < MAX_VECTOR_BYTES || dense_from(from, rank, region) > row ||
        dense_from(to, rank, region) > row)
        return false;

    /* The input, as seen from the positions of the output. */
    ptrdiff_t strides[CR_MAX_RANK], offsets[MAX_HALVED_ROWS] = {0};
    for (int a = 0; a < rank; a++) {
        const bool halved = plan->axes[a].pass >= 0;
        strides[a] = from->strides[a] * (1 + halved);
        for (int r = 0, count = job.count; halved && a < row && r < count; r++)
            offsets[job.count++] = offsets[r] + from->strides[a];
    }
    job.ahead = stream_ahead(2 * job.bytes, job.from_step);
    const View blocks = {.base = from->base, .strides = strides};
    Walk walk;
    walk_start(&walk, rank, region, line, -1, &blocks, to);
    do {
        for (int r = 0; r < job.count; r++)
            job.from[r] = walk.rows[0] + offsets[r];
        job.to = walk.rows[1];
        plan->tier->halve(plan->type)(&job);
    } while (walk_next(&walk));
    return true;
}
