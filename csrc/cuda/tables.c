/* A plan's tables, laid out for the kernels. */
#include "host.h"

/* The weights of this many outputs alternate, so that a warp finds a tap's side by side. */
enum { SLICE = 32 };

Number number_of(double x) {
    return (Number){(int32_t)min_real(max_real(rint(x), INT32_MIN), INT32_MAX), (float)x, x};
}

static size_t reserve(cr_cuda_plan *packed, int64_t count, size_t item_bytes) {
    const size_t offset = packed->bytes;
    packed->bytes += (size_t)round_up(count * (int64_t)item_bytes, CHUNK);
    return offset;
}

/* Returns how many weights and biases the table takes. `windows` may be NULL. */
static int64_t lay_out_windows(const Table *table, int pitch, Window *windows) {
    int64_t total = 0;
    for (int64_t slice = 0; slice < table->length; slice += pitch) {
        int64_t widest = 0;
        for (int64_t o = slice; o < min_int(slice + pitch, table->length); o++) {
            const Row *row = &table->rows[o];
            widest = max_int(widest, row->count);
            if (windows)
                windows[o] =
                    (Window){row->start, (int32_t)row->count, (int32_t)(total + o - slice)};
        }
        total += (widest + 1) * pitch;
    }
    return total;
}

static void put(cr_type sum, void *values, int64_t index, double x) {
    if (sum == CR_I32)
        ((uint32_t *)values)[index] = (uint32_t)(int64_t)x;
    else if (sum == CR_F32)
        ((float *)values)[index] = (float)x;
    else
        ((double *)values)[index] = x;
}

/* The CPU recentres bytes, and for ROUNDED makes them the high half of an int16. These kernels take
 * bytes at their value, so the weights and the bias make up for that, exactly. */
static void pack_row(const Pass *pass, cr_type sum, const Row *row, void *weights, int64_t first,
                     int pitch) {
    const Signature s = pass->signature;
    const bool rounded = s.arithmetic == ROUNDED;
    const double scale = rounded && is_byte(s.from) ? 256 : 1;
    const double carried = rounded && s.from == CR_U8                   ? -1
                           : is_paired(s.arithmetic) && s.from == CR_I8 ? 128
                                                                        : 0;
    double bias = row->bias + 0; /* never -0 */
    for (int64_t k = 0; k < row->count; k++) {
        put(sum, weights, first + (k + 1) * pitch, row->weights[k] * scale);
        bias += carried * row->weights[k];
    }
    put(sum, weights, first, bias);
}

static void pack_pass(cr_cuda_plan *packed, int index) {
    const Pass *pass = &packed->plan->passes[index];
    const Table *table = &pass->table;
    PackedPass *place = &packed->passes[index];
    Window *windows = (Window *)(packed->tables + place->windows);
    lay_out_windows(table, place->pitch, windows);
    memcpy(packed->tables + place->reads, pass->reads, table->length * sizeof(Span));
    for (int64_t o = 0; o < table->length; o++) {
        pack_row(pass, packed->sum, &table->rows[o], packed->tables + place->weights,
                 windows[o].first, place->pitch);
        place->taps += (double)table->rows[o].count / (double)table->length;
    }
}

static int64_t scaled_channels(const cr_plan *plan) {
    return plan->gains ? channel_count(plan) : 0;
}

static cudaError_t reserve_tables(cr_cuda_plan *packed) {
    const cr_plan *plan = packed->plan;
    const size_t sum_size = (size_t)type_bytes(packed->sum);
    for (int p = 0; p < plan->pass_count; p++) {
        const Table *table = &plan->passes[p].table;
        PackedPass *place = &packed->passes[p];
        place->pitch = (int)min_int(SLICE, table->length);
        const int64_t weights = lay_out_windows(table, place->pitch, NULL);
        if (weights > INT32_MAX)
            return cudaErrorMemoryAllocation;
        place->windows = reserve(packed, table->length, sizeof(Window));
        place->reads = reserve(packed, table->length, sizeof(Span));
        place->weights = reserve(packed, weights, sum_size);
    }
    for (int a = 0; a < plan->rank; a++)
        packed->maps[a] =
            reserve(packed, plan->axes[a].map ? plan->axes[a].extent : 0, sizeof(int64_t));
    packed->scaling =
        reserve(packed, 2 * scaled_channels(plan), (size_t)type_bytes(packed->stored));
    return cudaSuccess;
}

cudaError_t pack_tables(cr_cuda_plan *packed) {
    const cr_plan *plan = packed->plan;
    const bool fixed = plan->pass_count && is_fixed(plan->passes[0].signature.arithmetic);
    packed->sum = fixed ? CR_I32 : plan->float_type;
    const bool converts =
        !plan->requantises && (plan->gains || plan->output.type != plan->out_type);
    packed->stored = converts ? plan->float_type : packed->sum;
    TRY_CUDA(reserve_tables(packed));
    packed->bytes = (size_t)max_int((int64_t)packed->bytes, CHUNK);
    if (!(packed->tables = aligned_alloc(CHUNK, packed->bytes)))
        return cudaErrorMemoryAllocation;
    memset(packed->tables, 0, packed->bytes);

    for (int p = 0; p < plan->pass_count; p++)
        pack_pass(packed, p);
    for (int a = 0; a < plan->rank; a++)
        if (plan->axes[a].map)
            memcpy(packed->tables + packed->maps[a], plan->axes[a].map,
                   plan->axes[a].extent * sizeof(int64_t));
    for (int64_t c = 0; c < scaled_channels(plan); c++) {
        put(packed->stored, packed->tables + packed->scaling, 2 * c, plan->gains[c]);
        put(packed->stored, packed->tables + packed->scaling, 2 * c + 1, plan->offsets[c]);
    }
    return cudaSuccess;
}

Filter filter_of(const cr_cuda_plan *packed, const char *tables, int index) {
    const cr_plan *plan = packed->plan;
    const Pass *pass = &plan->passes[index];
    const PackedPass *place = &packed->passes[index];
    const Signature s = pass->signature;
    /* Fixed point saturates about the midpoint. */
    const cr_type range = plan->rounds_each_pass ? plan->type : is_byte(s.to) ? CR_I8 : CR_I16;
    return (Filter){
        .windows = (const Window *)(tables + place->windows),
        .reads = (const Span *)(tables + place->reads),
        .weights = tables + place->weights,
        .pitch = place->pitch,
        .rounds_products =
            s.arithmetic == ROUNDED || s.arithmetic == UNFUSED32 || s.arithmetic == UNFUSED64,
        .rounds_sums = plan->rounds_each_pass,
        .shift = pass->shift,
        .midpoint = s.to == CR_U8 ? 128 : 0,
        .least = number_of(lowest(range, 8 * type_bytes(range))),
        .most = number_of(highest(range, 8 * type_bytes(range))),
    };
}
