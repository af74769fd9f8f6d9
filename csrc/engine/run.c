/* Running a plan. The output is cut into tiles, which threads take in turn. A pass that is asked
 * for a region first asks the pass before it for the input, and so on down to the caller's array.
 */
#include <fenv.h>
#include <stdatomic.h>

#include "../system/system.h"
#include "view.h"

enum { TILES_PER_THREAD = 8, TILES_PER_LOOK = 16 };
enum { SKIPPED_BYTES = 1024, SKIPPED_RUN_BYTES = 128 }; /* in all, and at a stretch */

/* Consecutive tiles. A thread does its own, to reuse what they share, then helps with others'. */
typedef struct {
    _Alignas(64) atomic_int_fast64_t next;
    int64_t stop;
} Share;

typedef struct {
    const cr_plan *plan;
    const cr_call *call;
    View input, output;
    Address input_end;
    bool loads_as_is, stores_as_is, may_halve;
    __typeof__(transfer) *load;
    const double *bounds; /* if the last pass is to clamp */
    const int64_t *tile;
    int threads;
    Share *shares;
    char *callers_scratch;
    atomic_bool abandoned, overflowed;
} Run;

typedef struct {
    Run *run;
    char *scratch;
    Span *held;     /* per pass, the region in its input buffer */
    Watch watch;    /* only the calling thread has one */
    unsigned tiles; /* done so far */
} Worker;

static void produce(Worker *worker, int p, const Span *region, const View *to);

static bool abandoned(Worker *worker) {
    Run *run = worker->run;
    if (++worker->tiles % TILES_PER_LOOK == 0 && watch_fires(&worker->watch))
        atomic_store(&run->abandoned, true);
    return atomic_load_explicit(&run->abandoned, memory_order_relaxed);
}

static int64_t count_tiles(int rank, const Span *region, const int64_t *size) {
    int64_t count = 1;
    for (int a = 0; a < rank; a++)
        count *= span_length(region[a]) > size[a] ? divide_up(span_length(region[a]), size[a]) : 1;
    return count;
}

/* Tiles are numbered in memory order, except that a sliding axis counts fastest. */
static void find_tile(int rank, const Span *region, const int64_t *size, const Pass *pass,
                      int64_t index, Span *tile) {
    const int sliding = pass && pass->slides ? pass->axis : -1;
    for (int i = rank; i >= 0; i--) {
        const int a = i == rank ? sliding : i == sliding ? -1 : i;
        if (a < 0)
            continue;
        tile[a] = region[a];
        if (span_length(region[a]) > size[a]) {
            const int64_t count = divide_up(span_length(region[a]), size[a]);
            tile[a].lo += index % count * size[a];
            tile[a].hi = min_int(tile[a].lo + size[a], region[a].hi);
            index /= count;
        }
    }
}

static View buffer_view(const Worker *worker, const Buffer *buffer, const Span *region) {
    Address base = (Address)worker->scratch + buffer->offset;
    for (int a = 0; a < worker->run->plan->rank; a++)
        base -= region[a].lo * buffer->strides[a];
    return (View){.base = base,
                  .strides = buffer->strides,
                  .type = buffer->type,
                  .item_bytes = buffer->item_bytes,
                  .padded = buffer->padded};
}

/* Whether a pass can use a region of the caller's array where it lies. */
static bool suits(const cr_plan *plan, const Pass *pass, const View *view, const Span *region) {
    const int own = pass->axis, dense = dense_from(view, plan->rank, region);
    if (map_of(view, own))
        return false;
    if (pass->strategy == ACROSS)
        return dense <= max_int(own + 1, plan->row_axis);
    /* Kernels along rows count from position 0, even if the region is one position long. */
    return dense <= own && view->strides[own] == samples_from(plan->rank, region, own + 1) *
                                                     (ptrdiff_t)view->item_bytes;
}

static bool reads_directly(const Run *run, const Span *outputs, const Span *inputs,
                           const View *to) {
    const cr_plan *plan = run->plan;
    const View *input = &run->input;
    if (plan->passes->loading)
        return fits_fused_load(plan, input, inputs);
    if (!run->loads_as_is || !suits(plan, plan->passes, input, inputs))
        return false;
    const size_t over_read = pass_over_read(plan, plan->passes, outputs, input, to);
    if (!over_read)
        return true;
    Address end = input->base + input->item_bytes;
    for (int a = 0; a < plan->rank; a++) {
        ptrdiff_t furthest = offset_of(input, a, inputs[a].hi - 1);
        for (int64_t i = inputs[a].lo; i < (map_of(input, a) ? inputs[a].hi : inputs[a].lo + 1);
             i++)
            furthest = max_int(furthest, offset_of(input, a, i));
        end += furthest;
    }
    return end + over_read <= run->input_end;
}

static void fill(Worker *worker, int p, const Span *region, const View *to) {
    const Run *run = worker->run;
    if (p)
        produce(worker, p - 1, region, to);
    else
        run->load(run->plan, run->call, LOAD, region, &run->input, to);
}

/* Loads the inputs of a sparse first pass, but for gaps that are worth another call. */
static void fill_sparsely(Worker *worker, Span outputs, const Span *inputs, const View *to) {
    const Run *run = worker->run;
    const Pass *pass = run->plan->passes;
    const int own = pass->axis, rank = run->plan->rank;
    const int64_t bytes =
        samples_from(rank, inputs, 0) / span_length(inputs[own]) * (int64_t)to->item_bytes;
    const int64_t stretch = run->load == transfer_turned ? 1 : llabs(run->input.strides[own]) + 1;
    const int64_t least =
        max_int(divide_up(SKIPPED_BYTES, bytes), divide_up(SKIPPED_RUN_BYTES, stretch));
    Span part[CR_MAX_RANK];
    memcpy(part, inputs, rank * sizeof *inputs);
    for (int64_t o = outputs.lo; o < outputs.hi; o++) {
        const bool is_last = o == outputs.hi - 1;
        if (!is_last && pass->reads[o + 1].lo - pass->reads[o].hi < least)
            continue;
        part[own].hi = pass->reads[o].hi;
        fill(worker, 0, part, to);
        part[own].lo = is_last ? 0 : pass->reads[o + 1].lo;
    }
}

/* Makes a sliding pass's ring hold `wanted`, keeping the rows that it has. Position i lies in row
 * i modulo the capacity; the pass's taps count that way too. */
static View fill_ring(Worker *worker, int p, Span *wanted) {
    const cr_plan *plan = worker->run->plan;
    const Pass *pass = &plan->passes[p];
    const int own = pass->axis;
    const int64_t rows = pass->capacity;
    Span *held = worker->held + p * plan->rank;
    const Span needed = wanted[own];

    bool continues =
        max_int(held[own].lo, held[own].hi - rows) <= needed.lo && needed.lo < held[own].hi;
    for (int a = 0; continues && a < plan->rank; a++)
        continues = a == own || (held[a].lo == wanted[a].lo && held[a].hi == wanted[a].hi);
    if (!continues) {
        memcpy(held, wanted, plan->rank * sizeof *held);
        held[own].hi = needed.lo;
    }
    wanted[own].lo = 0;
    const View ring = buffer_view(worker, &pass->input, wanted);
    const int64_t stop = min_int(round_up(needed.hi, pass->batch), plan->axes[own].extent);
    for (int64_t start; (start = held[own].hi) < needed.hi;) {
        const int64_t lap = start / rows * rows;
        wanted[own] = (Span){start, held[own].hi = min_int(stop, lap + rows)};
        View part = ring;
        part.base -= lap * ring.strides[own];
        fill(worker, p, wanted, &part);
    }
    return ring;
}

/* Computes a region of pass p's output, unless that takes a buffer and `may_buffer` is false. */
static bool compute(Worker *worker, int p, const Span *region, const View *to, bool may_buffer) {
    const cr_plan *plan = worker->run->plan;
    const Pass *pass = &plan->passes[p];
    Span inputs[CR_MAX_RANK];
    memcpy(inputs, region, plan->rank * sizeof *region);
    inputs[pass->axis] = inputs_of(pass, region[pass->axis]);

    View from = worker->run->input;
    if (p || !reads_directly(worker->run, region, inputs, to)) {
        if (!may_buffer)
            return false;
        if (pass->slides) {
            from = fill_ring(worker, p, inputs);
        } else {
            from = buffer_view(worker, &pass->input, inputs);
            if (pass->sparse)
                fill_sparsely(worker, region[pass->axis], inputs, &from);
            else
                fill(worker, p, inputs, &from);
        }
    }
    run_pass(plan, pass, region, &from, to, p == plan->pass_count - 1 ? worker->run->bounds : NULL,
             worker->scratch + plan->columns_offset);
    if (plan->rounds_each_pass)
        round_in_place(plan, region, to);
    return true;
}

static void produce(Worker *worker, int p, const Span *region, const View *to) {
    const cr_plan *plan = worker->run->plan;
    const Pass *pass = &plan->passes[p];
    const int64_t count = count_tiles(plan->rank, region, pass->tiling.size);
    if (count == 1 || (p == 0 && count <= TILES_PER_LOOK)) { /* Only a buffer calls for tiles. */
        if (compute(worker, p, region, to, count == 1))
            return;
    }
    for (int64_t i = 0; i < count && !abandoned(worker); i++) {
        Span tile[CR_MAX_RANK];
        find_tile(plan->rank, region, pass->tiling.size, pass, i, tile);
        compute(worker, p, tile, to, true);
    }
}

static void finish_tile(Worker *worker, const Span *tile) {
    const Run *run = worker->run;
    const cr_plan *plan = run->plan;
    const int last = plan->pass_count - 1;
    if (run->call->mends && run->output.mask && !has_marks(plan, tile, run->output.mask))
        return;
    if (run->may_halve && run_halving(plan, tile, &run->input, &run->output))
        return;
    if (last < 0) {
        run->load(plan, run->call, LOAD | STORE, tile, &run->input, &run->output);
    } else if (run->stores_as_is && suits(plan, &plan->passes[last], &run->output, tile)) {
        compute(worker, last, tile, &run->output, true);
    } else if (plan->passes[last].storing &&
               fits_fused_store(plan, run->call, &run->output, tile)) {
        View output = run->output;
        output.fuses = true;
        compute(worker, last, tile, &output, true);
    } else {
        const View buffer = buffer_view(worker, &plan->output, tile);
        compute(worker, last, tile, &buffer, true);
        transfer(plan, run->call, STORE, tile, &buffer, &run->output);
    }
}

static size_t held_bytes(const cr_plan *plan) {
    return plan->pass_count * plan->rank * sizeof(Span);
}

static void whole_output(const cr_plan *plan, Span *region) {
    for (int a = 0; a < plan->rank; a++)
        region[a] = (Span){0, plan->axes[a].out_length};
}

/* One follows each buffer, and the output's comes first. */
static void raise_fences(const cr_plan *plan, const char *scratch) {
    if (!FENCE_BYTES || !plan->pass_count)
        return;
    for (int p = 0; p < plan->pass_count; p++)
        raise_fence(scratch + plan->passes[p].input.offset - FENCE_BYTES);
    raise_fence(scratch + plan->columns_offset - FENCE_BYTES);
    raise_fence(scratch + plan->scratch_bytes - FENCE_BYTES);
}

static void work(void *context, int index) {
    Run *run = context;
    const cr_plan *plan = run->plan;
    char *scratch = index ? scratch_borrow(index, plan->scratch_bytes + held_bytes(plan))
                          : run->callers_scratch;
    if (!scratch)
        return; /* The others will do its share. */
    raise_fences(plan, scratch);
    Worker worker = {run,
                     scratch,
                     memset(scratch + plan->scratch_bytes, 0, held_bytes(plan)),
                     {index ? NULL : run->call->interrupted, 0},
                     0};
    const Pass *last = plan->pass_count ? &plan->passes[plan->pass_count - 1] : NULL;
    Span whole[CR_MAX_RANK], tile[CR_MAX_RANK];
    whole_output(plan, whole);

    if (run->call->overflowed && fetestexcept(FE_OVERFLOW))
        feclearexcept(FE_OVERFLOW);
    for (int turn = 0; turn < run->threads; turn++) {
        Share *share = &run->shares[(index + turn) % run->threads];
        for (int64_t i;
             !abandoned(&worker) && (i = atomic_fetch_add(&share->next, 1)) < share->stop;) {
            find_tile(plan->rank, whole, run->tile, last, i, tile);
            finish_tile(&worker, tile);
        }
    }
    if (run->call->overflowed && fetestexcept(FE_OVERFLOW))
        run->overflowed = true;
    if (index)
        scratch_return(index, scratch);
}

static void idle(void *context) {
    Run *run = context;
    if (!run->abandoned && run->call->interrupted && run->call->interrupted())
        run->abandoned = true;
}

/* One of the caller's arrays, on the plan's axes. It fills `strides`. */
static View view_of(const cr_plan *plan, const cr_array *array, bool is_input, ptrdiff_t *strides) {
    View view = {.base = (Address)array->data,
                 .strides = strides,
                 .maps = is_input ? plan->axes : NULL,
                 .type = is_input ? plan->type : plan->out_type,
                 .item_bytes = is_input ? plan->item_bytes : plan->out_item_bytes,
                 .swapped = array->swapped,
                 .uncached = plan->outgrows_cache};
    for (int a = 0; a < plan->rank; a++) {
        const Axis *axis = &plan->axes[a];
        strides[a] = axis->index < 0 ? 0 : array->strides[axis->index];
        view.base += is_input ? axis->offset * strides[a] : 0;
    }
    return view;
}

int cr_plan_lead(const cr_plan *plan, const cr_array *input) {
    ptrdiff_t strides[CR_MAX_RANK];
    const View view = view_of(plan, input, true, strides);
    const int axis = turned_axis(plan, &view);
    return axis < 0 || axis == plan->row_axis ? 0 : 1 + plan->axes[axis].index;
}

cr_status cr_plan_run(const cr_plan *plan, const cr_call *call) {
    if (!plan->item_bytes)
        return CR_OK;
    ptrdiff_t strides[4][CR_MAX_RANK];
    int64_t tile[CR_MAX_RANK];
    Span whole[CR_MAX_RANK];
    const double bounds[2] = {call->low, call->high};
    Run run = {
        .plan = plan,
        .call = call,
        .input = view_of(plan, &call->input, true, strides[0]),
        .output = view_of(plan, &call->output, false, strides[1]),
        .input_end = (Address)call->input.data + plan->item_bytes,
        .loads_as_is = plan->pass_count && loads_as_is(plan, call),
        .stores_as_is = stores_as_is(plan, call),
        .may_halve = plan->halves && is_plain(call),
        .bounds = clamps_in_pass(plan, call) ? bounds : NULL,
        .tile = tile,
    };
    run.load = turned_axis(plan, &run.input) < 0 ? transfer : transfer_turned;
    View masks[2];
    for (int i = 0; i < 2 && plan->blend.omits; i++) {
        const cr_array *mask = i ? &call->output_mask : &call->input_mask;
        if (!mask->data)
            continue;
        masks[i] = view_of(plan, mask, !i, strides[2 + i]);
        masks[i].item_bytes = 1;
        (i ? &run.output : &run.input)->mask = &masks[i];
    }
    for (int a = 0; a < plan->rank; a++) {
        run.input_end += max_int((plan->axes[a].in_length - 1) * strides[0][a], 0);
        tile[a] = plan->tiling.size[a];
    }

    if (call->threads > 1)
        tile_for_threads(plan, (int64_t)call->threads * TILES_PER_THREAD, tile);
    whole_output(plan, whole);
    const int64_t tiles = count_tiles(plan->rank, whole, tile);
    run.threads = (int)clamp_int(call->threads, 1, min_int(tiles, CR_MAX_THREADS));

    const size_t shares_offset = round_up(plan->scratch_bytes + held_bytes(plan), sizeof(Share));
    run.callers_scratch = scratch_borrow(call->home, shares_offset + run.threads * sizeof(Share));
    if (!run.callers_scratch)
        return CR_NO_MEMORY;
    run.shares = (Share *)(run.callers_scratch + shares_offset);
    for (int i = 0; i < run.threads; i++) {
        atomic_init(&run.shares[i].next, tiles * i / run.threads);
        run.shares[i].stop = tiles * (i + 1) / run.threads;
    }
    pool_run(run.threads, work, idle, &run);
    scratch_return(call->home, run.callers_scratch);
    if (call->overflowed)
        *call->overflowed = run.overflowed;
    return atomic_load(&run.abandoned) ? CR_INTERRUPTED : CR_OK;
}
