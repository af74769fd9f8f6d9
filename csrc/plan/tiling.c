/* Tile sizes and scratch memory. Each pass cuts the region that it is asked for into tiles whose
 * input fits its buffer, so memory does not grow with the array. */
#include "plan.h"

enum {
    CACHED_BYTES = 192 << 10, /* a buffer that stays in the second-level cache */
    LARGEST_BYTES = 8 << 20,  /* all buffers together, when wide windows need more */
    RUN_SAMPLES = 768,        /* shorter rows starve the prefetchers */
    LEAD_BYTES = 512,         /* of an input that runs across the rows, to read at a time */
    LINE = 64,
};

static double volume(int rank, const int64_t *size) {
    double product = 1;
    for (int a = 0; a < rank; a++)
        product *= (double)size[a];
    return product;
}

static bool is_sparse(const cr_plan *plan, const Pass *pass) {
    const Axis *axis = &plan->axes[pass->axis];
    int64_t unread = 0;
    for (int64_t o = 1; pass->window < 3 * pass->slope && o < axis->out_length; o++)
        unread += max_int(pass->reads[o].lo - pass->reads[o - 1].hi, 0);
    return pass->axis <= plan->row_axis && unread > axis->extent / 4;
}

static bool may_slide(const cr_plan *plan, int p, const int64_t *region) {
    const int own = plan->passes[p].axis;
    const bool loads = always_loads(plan) && !plan->passes->loading && !plan->passes->sparse;
    return (p || loads) && own < plan->row_axis && plan->axes[own].extent <= INT32_MAX &&
           volume(own, region) == 1;
}

/* Unless they slide, tiles repeat the inputs that their outputs share. */
static int64_t outweighing_overlap(const Pass *pass, double times) {
    return (int64_t)min_real(times * max_real(pass->window - pass->slope, 0) / pass->slope, 1e15);
}

/* What the passes up to `last` ask of a tile; they have brought their axes to output size. */
static void gather_wishes(const cr_plan *plan, int last, const int64_t *region, Tiling *tiling) {
    int64_t pixel = 1;
    for (int a = plan->rank - 1; a >= 0; a--) {
        tiling->grain[a] = 1;
        tiling->wanted[a] = a == plan->row_axis ? divide_up(RUN_SAMPLES, pixel) : 1;
        if (a > plan->row_axis) {
            tiling->grain[a] = region[a];
            pixel *= region[a];
        }
    }
    if (plan->lead_axis >= 0) {
        const int own = plan->axes[plan->lead_axis].pass;
        const double slope = own >= 0 && own <= last ? plan->passes[own].slope : 1;
        tiling->wanted[plan->lead_axis] =
            (int64_t)(LEAD_BYTES / (double)plan->item_bytes / slope) + 1;
    }
    for (int p = 0; p <= last; p++) {
        const Pass *pass = &plan->passes[p];
        const int own = pass->axis;
        if (own <= plan->row_axis)
            tiling->grain[own] = round_up(tiling->grain[own], pass->grain);
        if ((p || p == last) && !(p == last && may_slide(plan, p, region)))
            tiling->wanted[own] =
                max_int(tiling->wanted[own], outweighing_overlap(pass, p == last ? 3 : 6));
        /* A band's rows come from the axes before, until one that a later pass asks for itself. */
        for (int64_t a = own - 1, rows = pass->band; a >= 0 && rows > 1;
             rows = divide_up(rows, region[a--])) {
            if (plan->axes[a].pass > p && plan->axes[a].pass <= last)
                break;
            if (a == own - 1 && a <= plan->row_axis)
                tiling->grain[a] = round_up(tiling->grain[a], rows);
            tiling->wanted[a] = max_int(tiling->wanted[a], rows);
        }
    }
}

/* Halves a size, but not below `least`. False if it cannot shrink. */
static bool halve(int64_t *size, int64_t least, int64_t grain) {
    const int64_t half = round_up(max_int(divide_up(*size, 2), least), grain);
    const bool shrinks = half < *size;
    *size = min_int(*size, half);
    return shrinks;
}

static int64_t capacity_for(const cr_plan *plan, const Pass *pass, int64_t outputs) {
    return min_int(round_up(reach(pass, outputs) + pass->batch - 1, pass->batch),
                   plan->axes[pass->axis].extent);
}

/* The larger of a tile's input and, if it is the plan's last, its output. */
static double tile_bytes(const cr_plan *plan, int p, const int64_t *size) {
    const double samples = volume(plan->rank, size);
    const double output =
        p == plan->pass_count - 1
            ? samples * (double)(p < 0 ? plan->out_item_bytes : plan->output.item_bytes)
            : 0;
    if (p < 0)
        return output;
    const Pass *pass = &plan->passes[p];
    const double growth =
        (double)capacity_for(plan, pass, size[pass->axis]) / (double)size[pass->axis];
    return max_real(output, samples * growth * (double)pass->input.item_bytes);
}

/* The tiles of pass p, or of a plan without passes if p is -1. Outer axes give way first. */
static cr_status fit_tiles(cr_plan *plan, int p, const int64_t *region, Tiling *tiling) {
    TAKE(&plan->arena, tiling->size, 3 * plan->rank);
    tiling->grain = tiling->size + plan->rank, tiling->wanted = tiling->grain + plan->rank;
    memcpy(tiling->size, region, plan->rank * sizeof *region);
    gather_wishes(plan, p, region, tiling);

    /* Processors with the widest vectors have the largest caches, and bands gain from long rows. */
    const bool roomy =
        plan->tier->vector_bytes > 32 && p > 0 && plan->passes[p].strategy == TRANSPOSED;
    const double cached = CACHED_BYTES * (roomy ? 2 : 1);
    const double largest = (double)LARGEST_BYTES / (plan->pass_count + 1);
    for (int desperate = 0; desperate < 2; desperate++)
        for (int a = 0; a <= plan->row_axis; a++) {
            const int own = plan->axes[a].pass;
            if (desperate && tile_bytes(plan, p, tiling->size) > largest)
                tiling->grain[a] = own >= 0 && own <= p ? plan->passes[own].grain : 1;
            while (tile_bytes(plan, p, tiling->size) > (desperate ? largest : cached) &&
                   halve(&tiling->size[a], desperate ? 1 : tiling->wanted[a], tiling->grain[a]))
                ;
        }
    return CR_OK;
}

static cr_status reserve(cr_plan *plan, double bytes, size_t *offset) {
    if (!(bytes + (double)plan->scratch_bytes < (double)(PTRDIFF_MAX / 2)))
        return CR_NO_MEMORY;
    *offset = plan->scratch_bytes;
    plan->scratch_bytes += round_up((int64_t)bytes, LINE) + FENCE_BYTES;
    return CR_OK;
}

/* `writer` is the pass that fills the buffer, or -1. */
static cr_status lay_out(cr_plan *plan, const int64_t *size, size_t slack, int writer,
                         Buffer *buffer) {
    const Pass *pass = writer < 0 ? NULL : &plan->passes[writer];
    TAKE(&plan->arena, buffer->strides, plan->rank);
    double bytes = (double)buffer->item_bytes;
    for (int a = plan->rank - 1; a >= 0 && bytes < (double)(PTRDIFF_MAX / 2); a--) {
        buffer->strides[a] = (ptrdiff_t)bytes;
        bytes *= (double)size[a];
        /* With an odd number of lines to a row, rows do not compete for the same cache sets. */
        if (a == plan->row_axis && bytes >= 4 * LINE && bytes < 1e15) {
            buffer->padded = pass && pass->strategy == GATHERED && pass->axis == a;
            const int64_t row =
                round_up((int64_t)bytes, buffer->padded ? 2 * MAX_VECTOR_BYTES : LINE);
            bytes = (double)(row | LINE);
        }
    }
    return reserve(plan, bytes + (double)slack, &buffer->offset);
}

static double column_bytes(const cr_plan *plan, const Pass *pass) {
    if (pass->strategy != TRANSPOSED)
        return 0;
    const int64_t chunk = min_int(pass->chunk, plan->axes[pass->axis].out_length);
    const double samples = (double)(reach(pass, chunk) + chunk) * (double)pass->channels + 64;
    return samples * pass->band * type_bytes(work_type(pass->signature.arithmetic)) + LINE;
}

cr_status choose_tiles(cr_plan *plan) {
    int64_t region[CR_MAX_RANK];
    for (int a = 0; a < plan->rank; a++)
        region[a] = plan->axes[a].out_length;
    if (!plan->pass_count)
        return fit_tiles(plan, -1, region, &plan->tiling);

    plan->passes->sparse = is_sparse(plan, plan->passes);
    double columns = 0;
    for (int p = plan->pass_count - 1; p >= 0; p--) {
        Pass *pass = &plan->passes[p];
        const int own = pass->axis, next = own + 1 < plan->rank ? plan->axes[own + 1].pass : -1;
        pass->batch = next >= 0 && next < p && own <= plan->row_axis ? plan->passes[next].band : 1;
        if (own == plan->lead_axis)
            pass->batch = round_up(divide_up(MIN_TURNED_BYTES, plan->item_bytes), pass->batch);
        TRY(fit_tiles(plan, p, region, &pass->tiling));
        memcpy(region, pass->tiling.size, plan->rank * sizeof *region);
        if (p == plan->pass_count - 1) {
            plan->tiling = pass->tiling;
            TRY(lay_out(plan, region, 0, p, &plan->output));
        }
        region[own] = pass->capacity =
            own > plan->row_axis ? plan->axes[own].extent : capacity_for(plan, pass, region[own]);
        pass->slides = may_slide(plan, p, region);
        if (pass->slides)
            wrap_groups(pass->groups, divide_up(plan->axes[own].out_length, pass->grain),
                        tap_bytes(pass->signature.arithmetic, (int)pass->grain), pass->capacity);
        TRY(lay_out(plan, region, pass->over_read, p - 1, &pass->input));
        columns = max_real(columns, column_bytes(plan, pass));
    }
    return reserve(plan, columns, &plan->columns_offset);
}

void tile_for_threads(const cr_plan *plan, int64_t count, int64_t *size) {
    const Tiling *tiling = &plan->tiling;
    for (int a = 0; a <= plan->row_axis; a++)
        for (;;) {
            int64_t tiles = 1;
            for (int b = 0; b <= plan->row_axis; b++)
                tiles *= divide_up(plan->axes[b].out_length, size[b]);
            if (tiles >= count || !halve(&size[a], tiling->wanted[a], tiling->grain[a]))
                break;
        }
}
