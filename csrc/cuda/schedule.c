/* From a plan and the strides of a call to launches: one copy, one launch of tiles, or one launch
 * per pass with the results between them in scratch memory. */
#include "host.h"

enum {
    BLOCKS_PER_PROCESSOR = 64, /* With more work than that, threads take several items each. */
    EXTREMES_BLOCKS = 1024,
    /* The extremes of each block, of the input and of the result. */
    CLIP_BYTES = (EXTREMES_BLOCKS + 2) * 2 * sizeof(double),
};

typedef struct {
    const cr_cuda_plan *packed;
    const cr_plan *plan;
    const cr_cuda_call *call;
    const char *tables;
    int processors;
    Source source;
    Target target;
    Dim dims[CR_MAX_RANK];  /* per axis: its extent, from the caller's input to its output */
    int order[CR_MAX_RANK]; /* the axes, as they lie in the input: innermost first */
} Schedule;

static Source plain_source(const void *data, cr_type type) {
    return (Source){data, type, 0, number_of(-INFINITY)};
}

static Target clamped_target(void *data, cr_type type, double low, double high) {
    const Conversion bounds = bounded(CR_F64, type, low, high, 0);
    return (Target){data, type, CR_I32, NULL, 0, number_of(bounds.low), number_of(bounds.high)};
}

/* A broadcast axis counts as outermost. */
static uint64_t coarseness(const Dim *dim) { return (uint64_t)llabs(dim->from) - 1; }

static void survey_call(Schedule *s, const cr_cuda_plan *packed, const cr_cuda_call *call,
                        const char *tables, int processors) {
    const cr_plan *plan = packed->plan;
    s->packed = packed, s->plan = plan, s->call = call, s->tables = tables,
    s->processors = processors;
    s->source = (Source){call->input.data, plan->type, plan->bits, number_of(plan->floor)};
    s->target = clamped_target(call->output.data, plan->out_type, call->low, call->high);
    s->target.scaling = plan->gains ? tables + packed->scaling : NULL;
    s->target.via = packed->stored;
    s->target.shift = plan->store_shift;
    for (int a = 0; a < plan->rank; a++) {
        const Axis *axis = &plan->axes[a];
        s->dims[a] = (Dim){
            .length = axis->extent,
            .from = call->input.strides[axis->index],
            .to = call->output.strides[axis->index],
            .channel = plan->gains && a == plan->channel_axis,
            .map = axis->map ? (const int64_t *)(tables + packed->maps[a]) : NULL,
        };
        s->source.data += axis->offset * s->dims[a].from;
        int k = a;
        for (; k && coarseness(&s->dims[s->order[k - 1]]) >= coarseness(&s->dims[a]); k--)
            s->order[k] = s->order[k - 1];
        s->order[k] = a;
    }
}

static void clear(Space *space) { space->size = 1, space->count = 0; }

/* Adds an outer axis, as part of the last one if it continues that. */
static void add_dim(Space *space, Dim dim) {
    space->size *= dim.length;
    if (dim.length == 1 && !dim.filtered)
        return;
    Dim *last = &space->dims[space->count ? space->count - 1 : 0];
    if (space->count && !last->map && !last->filtered && !dim.map && !dim.filtered &&
        dim.from == last->from * last->length && dim.to == last->to * last->length &&
        dim.channel == last->channel * last->length)
        last->length *= dim.length;
    else
        space->dims[space->count++] = dim;
}

static Dim pop_innermost(Space *space) {
    const Dim dim = space->dims[0];
    memmove(space->dims, space->dims + 1, --space->count * sizeof dim);
    space->size /= dim.length;
    return dim;
}

static Launch launch_over(const Schedule *s, const Space *space) {
    const int64_t blocks =
        min_int(divide_up(space->size, THREADS), BLOCKS_PER_PROCESSOR * s->processors);
    return (Launch){(unsigned)blocks, 0, s->call->stream};
}

static bool loads_plainly(const cr_plan *plan) { return !plan->bits && plan->floor == -INFINITY; }

/* Copies. */

static bool only_copies(const cr_plan *plan, const cr_cuda_call *call) {
    return !plan->pass_count && plan->type == plan->out_type && !plan->gains &&
           loads_plainly(plan) && call->low == -INFINITY && call->high == INFINITY;
}

/* Bytes that stay together move in the largest pieces that all addresses allow. */
static cudaError_t queue_copy(const Schedule *s) {
    CopyJob job = {.from = s->source.data, .to = s->target.data};
    Space *space = &job.space;
    clear(space);
    add_dim(space, (Dim){.length = (int64_t)s->plan->item_bytes, .from = 1, .to = 1});
    for (int k = 0; k < s->plan->rank; k++)
        add_dim(space, s->dims[s->order[k]]);

    Dim *run = &space->dims[0];
    job.bytes = 1;
    if (space->count && !run->map && run->from == 1 && run->to == 1) {
        uint64_t steps = CHUNK | (uintptr_t)job.from | (uintptr_t)job.to | (uint64_t)run->length;
        for (int d = 1; d < space->count; d++)
            steps |= (uint64_t)(space->dims[d].from | space->dims[d].to);
        run->from = run->to = job.bytes = (int)(steps & -steps);
        run->length /= job.bytes, space->size /= job.bytes;
    }
    return space->size ? launch_copy(&job, launch_over(s, space)) : cudaSuccess;
}

/* Tiles. */

/* Whether the call is two passes over dense rows, with tiles that fit. If so, this is its job. */
static bool lay_out_tiles(const Schedule *s, TileJob *job, Launch *launch, bool *down_first) {
    const cr_plan *plan = s->plan;
    if (plan->pass_count != 2 || !loads_plainly(plan) ||
        !has_tile_kernel(plan->type, s->packed->sum))
        return false;
    int x = -1, y = -1;
    clear(&job->images);
    for (int k = 0; k < plan->rank; k++) {
        const int a = s->order[k];
        if (plan->axes[a].pass < 0)
            add_dim(&job->images, s->dims[a]);
        else
            *(x < 0 ? &x : &y) = a;
    }
    job->x = s->dims[x], job->y = s->dims[y], job->extent = job->x.length;
    job->x.length = plan->axes[x].out_length, job->y.length = plan->axes[y].out_length;

    const int64_t item = (int64_t)plan->item_bytes, out_item = (int64_t)plan->out_item_bytes;
    job->channels = job->x.from != item && job->images.count
                        ? pop_innermost(&job->images)
                        : (Dim){.length = 1, .from = item, .to = out_item};
    const Dim *channels = &job->channels;
    if (job->x.map || channels->map || channels->from != item ||
        job->x.from != channels->length * item)
        return false;
    job->dense_target = channels->to == out_item && job->x.to == channels->length * out_item;
    job->source = s->source.data, job->target = s->target;
    job->down = filter_of(s->packed, s->tables, plan->axes[y].pass);
    job->along = filter_of(s->packed, s->tables, plan->axes[x].pass);
    launch->stream = s->call->stream;
    *down_first = plan->axes[y].pass == 0;
    return choose_cuda_tiles(s->packed, s->processors, *down_first, job, launch);
}

/* Pass by pass. */

static int64_t length_after(const cr_plan *plan, int axis, int pass) {
    return plan->axes[axis].pass <= pass ? plan->axes[axis].out_length : plan->axes[axis].extent;
}

/* Passes write to two buffers in turn. This is the size of one; a double cannot overflow. */
static double buffer_bytes(const cr_plan *plan, int buffer) {
    double most = 0;
    for (int p = buffer; p < plan->pass_count - 1; p += 2) {
        double bytes = type_bytes(plan->passes[p].signature.to);
        for (int a = 0; a < plan->rank; a++)
            bytes *= (double)length_after(plan, a, p);
        most = max_real(most, bytes);
    }
    return ceil(most / CHUNK) * CHUNK;
}

/* A plan without passes takes one launch too, which converts. */
static cudaError_t queue_passes(const Schedule *s) {
    const cr_plan *plan = s->plan;
    PassJob job = {.source = s->source};
    Dim dims[CR_MAX_RANK];
    memcpy(dims, s->dims, plan->rank * sizeof *dims);
    for (int p = 0; p < max_int(plan->pass_count, 1); p++) {
        const bool last = p >= plan->pass_count - 1;
        job.target = s->target;
        if (!last) {
            char *buffer = (char *)s->call->scratch + (p % 2 ? (size_t)buffer_bytes(plan, 0) : 0);
            job.target = clamped_target(buffer, plan->passes[p].signature.to, -INFINITY, INFINITY);
        }
        if (plan->pass_count)
            job.filter = filter_of(s->packed, s->tables, p);
        clear(&job.space);
        for (int k = 0; k < plan->rank; k++) {
            const int a = s->order[k];
            Dim dim = dims[a];
            dim.length = length_after(plan, a, p);
            if (!last)
                dim.to = job.space.size * type_bytes(job.target.type), dim.channel = 0;
            if ((dim.filtered = plan->axes[a].pass == p))
                job.along = dim;
            add_dim(&job.space, dim);
            dims[a].from = dim.to, dims[a].map = NULL;
        }
        TRY_CUDA(launch_pass(s->packed->sum, &job, launch_over(s, &job.space)));
        job.source = plain_source(job.target.data, job.target.type);
    }
    return cudaSuccess;
}

/* A part of a batch. */

static void lay_out_direct(const Schedule *s, DirectJob *job) {
    const cr_plan *plan = s->plan;
    PassJob *first = &job->first;
    *job = (DirectJob){.first = {.source = s->source, .target = s->target}};
    clear(&first->space);
    for (int k = 0; k < plan->rank; k++) {
        const Axis *axis = &plan->axes[s->order[k]];
        Dim dim = s->dims[s->order[k]];
        dim.length = axis->out_length;
        if ((dim.filtered = axis->pass == 0)) {
            first->filter = filter_of(s->packed, s->tables, 0), first->along = dim;
        } else if (axis->pass == 1) {
            job->second = filter_of(s->packed, s->tables, 1), job->along = dim;
            job->inner = first->space.size;
            dim.from = 0, dim.map = NULL;
        }
        add_dim(&first->space, dim);
    }
}

size_t lay_out_part(const cr_cuda_plan *packed, const cr_cuda_call *call, const char *tables,
                    int processors, Part *part) {
    Schedule s;
    survey_call(&s, packed, call, tables, processors);
    Launch launch;
    part->source = s.plan->type, part->sum = packed->sum;
    part->has_tiles = has_batch_tiles(part->source, part->sum) &&
                      lay_out_tiles(&s, &part->tiles, &launch, &part->down_first);
    if (!part->has_tiles) {
        lay_out_direct(&s, &part->direct);
        launch = launch_over(&s, &part->direct.first.space);
    }
    part->blocks = launch.blocks;
    return launch.shared_bytes;
}

/* Clipping. Its scratch memory is that of the passes, which have finished with it. */

static void whole_array(const Schedule *s, bool output, Space *space) {
    clear(space);
    for (int k = 0; k < s->plan->rank; k++) {
        const Axis *axis = &s->plan->axes[s->order[k]];
        const int64_t step = output ? s->dims[s->order[k]].to : s->dims[s->order[k]].from;
        add_dim(
            space,
            (Dim){.length = output ? axis->out_length : axis->in_length, .from = step, .to = step});
    }
}

/* The extremes of the blocks' extremes are those of the array. */
static cudaError_t queue_extremes(const Schedule *s, bool output, double *found) {
    double *of_blocks = (double *)s->call->scratch + 4;
    ExtremesJob job = {.source = s->source, .found = of_blocks};
    job.source.data = s->call->input.data;
    if (output)
        job.source = plain_source(s->target.data, s->target.type);
    whole_array(s, output, &job.space);
    Launch launch = launch_over(s, &job.space);
    launch.blocks = (unsigned)min_int(launch.blocks, EXTREMES_BLOCKS);
    TRY_CUDA(launch_extremes(&job, launch));

    job.source = plain_source(of_blocks, CR_F64), job.found = found;
    clear(&job.space);
    add_dim(&job.space, (Dim){.length = 2 * launch.blocks, .from = sizeof(double)});
    launch.blocks = 1;
    return launch_extremes(&job, launch);
}

static cudaError_t queue_clip(const Schedule *s) {
    double *input = s->call->scratch, *result = isnan(s->call->cval) ? NULL : input + 2;
    TRY_CUDA(queue_extremes(s, false, input));
    if (result)
        TRY_CUDA(queue_extremes(s, true, result));
    ClipJob job = {s->target, input, result, s->call->gain, s->call->cval, {0}};
    job.target.scaling = NULL;
    whole_array(s, true, &job.space);
    return launch_clip(&job, launch_over(s, &job.space));
}

/* The whole call. */

static bool has_arithmetic(cr_type type) {
    return type != CR_U64 && type != CR_I64 && type != CR_BYTES;
}

bool fits_in_a_part(const cr_plan *plan) {
    return plan->pass_count <= 2 && has_arithmetic(plan->type) && has_arithmetic(plan->out_type);
}

bool cr_cuda_takes(const cr_cuda_plan *packed, const cr_cuda_call *call) {
    const cr_plan *plan = packed->plan;
    return (only_copies(plan, call) && !call->clips) ||
           (has_arithmetic(plan->type) && has_arithmetic(plan->out_type));
}

size_t cr_cuda_scratch_bytes(const cr_cuda_plan *packed, const cr_cuda_call *call) {
    Schedule s;
    survey_call(&s, packed, call, packed->tables, 1);
    TileJob job;
    Launch launch;
    bool down_first;
    const double buffers = lay_out_tiles(&s, &job, &launch, &down_first)
                               ? 0
                               : buffer_bytes(s.plan, 0) + buffer_bytes(s.plan, 1);
    return buffers < 0x1p53 ? (size_t)max_real(buffers, call->clips ? CLIP_BYTES : 0) : SIZE_MAX;
}

cudaError_t queue_kernels(const cr_cuda_plan *packed, const cr_cuda_call *call, const char *tables,
                          int processors) {
    Schedule s;
    survey_call(&s, packed, call, tables, processors);
    TileJob job;
    Launch launch;
    bool down_first;
    if (only_copies(s.plan, call))
        TRY_CUDA(queue_copy(&s));
    else if (lay_out_tiles(&s, &job, &launch, &down_first))
        TRY_CUDA(launch_tiles(s.plan->type, packed->sum, down_first, &job, launch));
    else
        TRY_CUDA(queue_passes(&s));
    return call->clips ? queue_clip(&s) : cudaSuccess;
}
