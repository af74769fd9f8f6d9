/* Feeding a region to the kernels of one pass. */
#include "view.h"

enum { SHORT_BATCH = 4 * MAX_GROUP };

/* The first axis of the runs that a pass across rows treats as one row. */
static int run_axis(const cr_plan *plan, const Pass *pass, const Span *region, const View *from,
                    const View *to) {
    const int dense =
        (int)max_int(dense_from(from, plan->rank, region), dense_from(to, plan->rank, region));
    return (int)max_int(dense, pass->axis + 1);
}

size_t pass_over_read(const cr_plan *plan, const Pass *pass, const Span *region, const View *from,
                      const View *to) {
    if (pass->strategy != ACROSS)
        return pass->over_read;
    const int64_t run = samples_from(plan->rank, region, run_axis(plan, pass, region, from, to));
    return run < plan->tier->vector_bytes ? pass->over_read : 0;
}

/* Many rows are read at once, so a few lines ahead in each is enough. */
static ptrdiff_t across_ahead(const View *view, int axis, int64_t length, int64_t rows) {
    if (length * (int64_t)view->item_bytes < LONG_ROW_BYTES / (view->uncached ? 1 : 2))
        return rows_ahead(view->strides[axis], rows);
    return view->uncached ? 512 : 256;
}

static void run_across(const cr_plan *plan, const Pass *pass, const Span *region, const View *from,
                       const View *to, const double *bounds) {
    const int own = pass->axis, stop = run_axis(plan, pass, region, from, to);
    const int64_t length = samples_from(plan->rank, region, stop);
    const int vector_bytes = plan->tier->vector_bytes;
    AcrossJob job = {.groups = pass->groups,
                     .shift = pass->shift,
                     .outputs = region[own],
                     .from_step = from->strides[own],
                     .to_step = to->strides[own],
                     .bounds = bounds};
    /* Rows a multiple of 1 KB apart crowd each other out of the first-level cache. A line that two
     * loads share would be fetched twice, and so would one that is prefetched far ahead. */
    const bool crowded = from->maps && job.from_step % 1024 == 0 && pass->window > 6 &&
                         length * (int64_t)from->item_bytes >= 8 * vector_bytes;
    const int group = plan->tier->group;
    if (from->maps && (!crowded || from->uncached))
        job.ahead = across_ahead(from, own, length, (int64_t)(pass->slope * group) + 2);
    else if (crowded && from->item_bytes == 1)
        job.ahead = 2 * MAX_VECTOR_BYTES;
    if (to->uncached)
        job.to_ahead = across_ahead(to, own, length, group);
    Walk walk;
    walk_start(&walk, plan->rank, region, stop, own, from, to);
    do {
        job.from = walk.rows[0], job.to = walk.rows[1];
        const int64_t head = crowded ? (-job.from & (vector_bytes - 1)) / from->item_bytes : 0;
        if (head) {
            job.length = vector_bytes / from->item_bytes;
            pass->across(&job);
            job.from += head * from->item_bytes, job.to += head * to->item_bytes;
        }
        job.length = length - head;
        /* The kernel sweeps a row's last vectors on their own. Short rows should not wait long. */
        const int64_t batch = to->uncached && length * (int64_t)to->item_bytes < LONG_ROW_BYTES
                                  ? SHORT_BATCH
                                  : INT32_MAX;
        for (job.outputs.hi = region[own].lo; (job.outputs.lo = job.outputs.hi) < region[own].hi;) {
            job.outputs.hi = min_int(job.outputs.lo + batch, region[own].hi);
            pass->across(&job);
        }
        job.outputs = region[own];
    } while (walk_next(&walk));
}

/* The kernels that load or store take one row of the caller's array at a time. */
static void run_fused(const cr_plan *plan, const Pass *pass, const Span *region, const View *from,
                      const View *to) {
    const int own = pass->axis, group = plan->tier->group;
    AcrossJob job = {.groups = pass->groups,
                     .outputs = region[own],
                     .from_step = from->strides[own],
                     .to_step = to->strides[own],
                     .length = samples_from(plan->rank, region, plan->row_axis),
                     .plane_step = to->strides[plan->rank - 1]};
    for (int k = 0; k < 3; k++) {
        const bool scales = to->fuses && plan->gains;
        const int channel = plan->channel_axis < 0 ? 0 : k;
        job.gains[k] = scales ? (float)plan->gains[channel] : 1;
        job.offsets[k] = scales ? (float)plan->offsets[channel] : 0;
    }
    if (to->fuses)
        job.to_ahead = across_ahead(to, own, job.length / (to->type == CR_F32 ? 3 : 1), group);
    else
        job.ahead = across_ahead(from, own, job.length, (int64_t)(pass->slope * group) + 2);
    Walk walk;
    walk_start(&walk, plan->rank, region, plan->row_axis, own, from, to);
    do {
        job.from = walk.rows[0], job.to = walk.rows[1];
        (to->fuses ? pass->storing : pass->loading)(&job);
    } while (walk_next(&walk));
}

static Span in_samples(const Pass *pass, Span pixels) {
    return (Span){pixels.lo * pass->channels, pixels.hi * pass->channels};
}

/* The kernel stores whole blocks. A last, short one needs room, or goes through a buffer. */
static void run_gathered(const Pass *pass, Span outputs, const Address *from, const Address *to,
                         bool padded) {
    const Signature s = pass->signature;
    const Span samples = in_samples(pass, outputs);
    const int64_t block = pass->block;
    const int64_t rest = padded ? 0 : span_length(samples) & (block - 1), whole = samples.hi - rest;
    pass->gather_rows(&(GatherJob){&pass->gather, pass->shift, {samples.lo, whole}, from, to});
    if (!rest)
        return;
    const int size = type_bytes(s.to);
    _Alignas(64) char spill[GATHER_ROWS][2 * MAX_VECTOR_BYTES];
    Address spill_rows[GATHER_ROWS];
    for (int r = 0; r < GATHER_ROWS; r++)
        spill_rows[r] = (Address)spill[r] - whole * size;
    pass->gather_rows(
        &(GatherJob){&pass->gather, pass->shift, {whole, whole + block}, from, spill_rows});
    for (int r = 0; r < GATHER_ROWS; r++)
        memcpy(at(to[r], whole * size), spill[r], rest * size);
}

/* Chunk by chunk, so that the columns stay in the first-level cache. */
static void run_transposed(const cr_plan *plan, const Pass *pass, Span outputs, const Address *from,
                           const Address *to, int rows, char *columns) {
    const int vector_bytes = plan->tier->vector_bytes;
    const int per_vector = vector_bytes / type_bytes(work_type(pass->signature.arithmetic));
    const int depth = (int)divide_up(rows, per_vector);
    const ptrdiff_t step = depth * vector_bytes, pixel = step * pass->channels;
    /* Exact sums are shifted as they are narrowed, rounded ones as they become bytes. */
    const int late_shift = pass->signature.arithmetic == ROUNDED ? pass->shift : 0;
    AcrossJob job = {.groups = pass->groups,
                     .shift = pass->shift,
                     .from_step = pixel,
                     .to_step = pixel,
                     .length = pass->channels * depth * per_vector};

    for (Span chunk = {outputs.lo, outputs.lo}; (chunk.lo = chunk.hi) < outputs.hi;) {
        chunk.hi = min_int(chunk.lo + pass->chunk, outputs.hi);
        const Span inputs = inputs_of(pass, chunk);
        char *const filtered = columns + span_length(inputs) * pixel + 32 * step;
        for (int i = 0; i < depth; i++)
            pass->transpose(&(TransposeJob){from + i * per_vector, in_samples(pass, inputs),
                                            columns + i * vector_bytes, step, 0});
        job.outputs = chunk;
        job.from = (Address)columns - inputs.lo * pixel,
        job.to = (Address)filtered - chunk.lo * pixel;
        pass->across(&job);
        for (int i = 0; i < depth; i++)
            pass->untranspose(&(TransposeJob){to + i * per_vector, in_samples(pass, chunk),
                                              filtered + i * vector_bytes, step, late_shift});
    }
}

/* The processor does not foresee work on several short rows at once. Returns the bytes to prefetch,
 * from the address of a row. */
static Span look_ahead(const Pass *pass, const View *view, Span positions) {
    const int own = pass->axis;
    const Span bytes = {positions.lo * view->strides[own], positions.hi * view->strides[own]};
    if (!view->uncached || !own || span_length(bytes) >= LONG_ROW_BYTES)
        return (Span){0, 0};
    const ptrdiff_t ahead = rows_ahead(view->strides[own - 1], pass->band);
    return (Span){bytes.lo + ahead, bytes.hi + ahead};
}

static void prefetch_rows(Span bytes, const Address *rows, int count) {
    for (int r = 0; r < count && bytes.lo < bytes.hi; r++)
        for (int64_t i = bytes.lo; i < bytes.hi; i += 64)
            __builtin_prefetch(at(rows[r], i));
}

static void run_along(const cr_plan *plan, const Pass *pass, const Span *region, const View *from,
                      const View *to, char *columns) {
    const int own = pass->axis;
    const Span reading = look_ahead(pass, from, inputs_of(pass, region[own])),
               writing = look_ahead(pass, to, region[own]);
    Address sources[MAX_BAND], targets[MAX_BAND];
    Walk walk;
    walk_start(&walk, plan->rank, region, own, own, from, to);
    for (bool more = true; more;) {
        int rows = 0;
        for (; more && rows < pass->band; more = walk_next(&walk), rows++)
            sources[rows] = walk.rows[0], targets[rows] = walk.rows[1];
        for (int r = rows; r < pass->band; r++) /* A short band does its last row again. */
            sources[r] = sources[r - 1], targets[r] = targets[r - 1];
        prefetch_rows(reading, sources, rows);
        prefetch_rows(writing, targets, rows);
        if (pass->strategy == GATHERED)
            run_gathered(pass, region[own], sources, targets, to->padded);
        else
            run_transposed(plan, pass, region[own], sources, targets, rows, columns);
    }
}

void run_pass(const cr_plan *plan, const Pass *pass, const Span *region, const View *from,
              const View *to, const double *bounds, char *columns) {
    if (to->fuses || (from->maps && pass->loading))
        run_fused(plan, pass, region, from, to);
    else if (pass->strategy == ACROSS)
        run_across(plan, pass, region, from, to, bounds);
    else
        run_along(plan, pass, region, from, to, columns);
}
