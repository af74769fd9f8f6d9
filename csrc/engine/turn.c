/* Loading an array whose samples run across the rows: Fortran order, a rotated view, or many
 * channels that come first. Row by row, each sample would cost a cache line and a move of its own,
 * so blocks are transposed instead.
 *
 * Along the turned axis the source is a line of slots, one for each `unit` of bytes. A slot becomes
 * a row of the target, or is thrown away if the region does not hold it. */
#include "copy.h"

enum {
    MAX_SLOTS = 512,
    MAX_COLUMN_BYTES = 1024, /* of a row, at a time */
    MAX_SLOT_SPACING =
        32, /* bytes between the slots that are kept; beyond it, picking is quicker */
    STAGE_BYTES = 32 << 10,
    STAGED_LINE_BYTES = 192,
};

typedef struct {
    Layout layout;
    int axis, unit;
    int near, far; /* the units of a pixel that lie in one line, and the lines of a pixel */
    Span hull;     /* the bytes of a pixel within a line */
} Turn;

static bool is_unit(int64_t bytes) { return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8; }

/* The long axis whose samples lie closest. The row axis wins a tie. */
static int finest_axis(const cr_plan *plan, const ptrdiff_t *strides) {
    int finest = plan->row_axis;
    for (int a = finest - 1; a >= 0; a--) {
        const int64_t stride = llabs(strides[a]);
        if (stride < llabs(strides[finest]) &&
            stride * (plan->axes[a].in_length - 1) >= MIN_TURNED_BYTES)
            finest = a;
    }
    return finest;
}

static bool plan_turn(const cr_plan *plan, const Span *region, const View *from, Turn *turn) {
    const int64_t item = (int64_t)from->item_bytes;
    const Layout *l = &turn->layout;
    turn->axis = finest_axis(plan, from->strides);
    const Axis *axis = &plan->axes[turn->axis];
    const int64_t stride = llabs(from->strides[turn->axis]);
    const bool along_rows = turn->axis == plan->row_axis;
    if (!is_unit(item) || stride * (axis->in_length - 1) < MIN_TURNED_BYTES ||
        (along_rows && stride != item))
        return false;

    layout_of(plan, region, from, false, &turn->layout);
    if (along_rows && (l->channels < 4 || l->planar))
        return false;
    const Span pixel = hull_of(l->offsets, l->channels, item);
    const bool whole = l->packed && is_unit(item * l->channels);
    const bool near = !whole && span_length(pixel) <= stride;
    turn->unit = (int)(whole ? item * l->channels : item);
    turn->near = near ? l->channels : 1;
    turn->far = near || whole ? 1 : l->channels;
    turn->hull = near ? pixel : (Span){0, turn->unit};
    for (int k = 0; k < turn->near; k++)
        if (l->offsets[k] % turn->unit)
            return false;
    const double skip = axis->map ? (double)axis->in_length / (double)axis->extent : 1;
    return turn->near <= 4 && stride % turn->unit == 0 &&
           (double)stride * max_real(skip, 1) <= MAX_SLOT_SPACING * turn->near;
}

/* The caller's arrays lack an axis that the plan has added. */
static void callers_region(const cr_plan *plan, const Span *region, Span *callers) {
    memcpy(callers, region, plan->rank * sizeof *region);
    callers[plan->rank - 1].hi -= plan->blend.omits;
}

int turned_axis(const cr_plan *plan, const View *input) {
    Span whole[CR_MAX_RANK], callers[CR_MAX_RANK];
    for (int a = 0; a < plan->rank; a++)
        whole[a] = (Span){0, plan->axes[a].extent};
    callers_region(plan, whole, callers);
    Turn turn;
    return plan_turn(plan, callers, input, &turn) ? turn.axis : -1;
}

/* The bytes of a line that hold the first of `positions`, which it cuts to as many as fit. They are
 * widened within the array to the least that the kernel takes. */
static Span next_slots(const Turn *turn, const View *from, Span *positions) {
    const Axis *axis = &from->maps[turn->axis];
    const int64_t stride = from->strides[turn->axis];
    const int64_t most = (MAX_SLOTS * turn->unit - span_length(turn->hull)) / llabs(stride);
    int64_t low = positions->lo, high = min_int(positions->hi - 1, low + most), stop = high + 1;
    if (axis->map) {
        low = high = axis->map[low];
        for (stop = positions->lo + 1; stop < positions->hi; stop++) {
            const int64_t index = axis->map[stop];
            if (max_int(high, index) - min_int(low, index) > most)
                break;
            low = min_int(low, index), high = max_int(high, index);
        }
    }
    positions->hi = stop;
    const int64_t least = divide_up(MIN_TURNED_BYTES, llabs(stride));
    low = max_int(-axis->offset, min_int(low, high - least)), high = max_int(high, low + least);
    return (Span){min_int(low * stride, high * stride) + turn->hull.lo,
                  max_int(low * stride, high * stride) + turn->hull.hi};
}

/* Turns the lines of `job` into the rows for some positions. `plane` parts a pixel's near units. */
static void turn_lines(const Turn *turn, TurnJob job, Span positions, const View *from, Address to,
                       ptrdiff_t step, ptrdiff_t plane) {
    _Alignas(64) char sink[MAX_COLUMN_BYTES];
    Address rows[MAX_SLOTS];
    const int shift = __builtin_ctz(turn->unit);
    const int64_t *map = map_of(from, turn->axis), stride = from->strides[turn->axis] >> shift;
    job.rows = rows;
    for (Span some = positions; some.lo < positions.hi; some = (Span){some.hi, positions.hi}) {
        job.bytes = next_slots(turn, from, &some);
        for (int64_t slot = 0; slot < span_length(job.bytes) >> shift; slot++)
            rows[slot] = (Address)sink;
        for (int k = 0; k < turn->near; k++) {
            const int64_t first = (turn->layout.offsets[k] - job.bytes.lo) >> shift;
            for (int64_t i = some.lo; i < some.hi; i++)
                rows[first + (map ? map[i] : i) * stride] = to + k * plane + i * step;
        }
        turn->layout.tier->turn(&job);

        /* A map, or channels that are broadcast, may have asked for a slot twice. */
        for (int k = 0; (map || turn->near > 1) && k < turn->near; k++) {
            const int64_t first = (turn->layout.offsets[k] - job.bytes.lo) >> shift;
            for (int64_t i = some.lo; i < some.hi; i++) {
                const Address row = rows[first + (map ? map[i] : i) * stride];
                if (row != to + k * plane + i * step)
                    memcpy(at(to, k * plane + i * step), at(row, 0), job.line_count << shift);
            }
        }
    }
}

/* The target's rows are dense, except that near units go to planes. */
static void turn_region(const cr_plan *plan, const Turn *turn, const Span *region, const View *from,
                        const View *to, ptrdiff_t plane) {
    const int row = plan->row_axis;
    const Span pixels = turn->axis == row ? (Span){0, 1} : region[row];
    const int64_t pixel_bytes = turn->far * turn->unit;
    const int64_t most = MAX_COLUMN_BYTES / pixel_bytes;
    const int64_t chunk = most > 64 ? most / 64 * 64 : most;
    const int64_t *map = map_of(from, row), step = from->strides[row], far = turn->far;
    Address lines[MAX_COLUMN_BYTES];
    Walk walk;
    walk_start(&walk, plan->rank, region, row, turn->axis, from, to);
    do {
        for (int64_t first = pixels.lo; first < pixels.hi; first += chunk) {
            const int64_t count = min_int(chunk, pixels.hi - first);
            for (int k = 0; k < far; k++) {
                const Address start =
                    walk.rows[0] - offset_of(from, row, pixels.lo) + turn->layout.offsets[k];
                for (int64_t x = 0; x < count; x++)
                    lines[x * far + k] = start + (map ? map[first + x] : first + x) * step;
            }
            const TurnJob job = {.lines = lines, .line_count = count * far, .unit = turn->unit};
            turn_lines(turn, job, region[turn->axis], from,
                       walk.rows[1] + (first - pixels.lo) * pixel_bytes, to->strides[turn->axis],
                       plane);
        }
    } while (walk_next(&walk));
}

/* Turns a block into a buffer, from which the usual stages take it. */
static void stage_block(const cr_plan *plan, const cr_call *call, int stages, const Turn *turn,
                        const Span *block, const View *from, const View *to) {
    _Alignas(64) char stage[STAGE_BYTES];
    ptrdiff_t strides[CR_MAX_RANK] = {0};
    Span callers[CR_MAX_RANK];
    callers_region(plan, block, callers);
    const int row = plan->row_axis;
    const ptrdiff_t item = (ptrdiff_t)from->item_bytes, plane = span_length(block[row]) * item;

    ptrdiff_t bytes = turn->near > 1 ? plane : item;
    for (int a = plan->rank - 1; a > row; bytes *= span_length(callers[a--]))
        strides[a] = bytes;
    strides[row] = turn->near > 1 ? item : bytes;
    if (turn->axis != row)
        strides[turn->axis] = turn->layout.channels * plane;

    View staged = *from;
    staged.base = (Address)stage, staged.strides = strides, staged.maps = NULL;
    staged.uncached = false;
    for (int a = 0; a <= row; a++)
        staged.base -= block[a].lo * strides[a];
    turn_region(plan, turn, callers, from, &staged, plane);
    transfer(plan, call, stages, block, &staged, to);
}

void transfer_turned(const cr_plan *plan, const cr_call *call, int stages, const Span *region,
                     const View *from, const View *to) {
    Span block[CR_MAX_RANK];
    callers_region(plan, region, block);
    Turn turn;
    plan_turn(plan, block, from, &turn);
    if (stages == LOAD && turn.near == 1 && loads_as_is(plan, call)) {
        turn_region(plan, &turn, region, from, to, 0);
        return;
    }
    const int row = plan->row_axis, own = turn.axis;
    const int64_t pixels = STAGE_BYTES / (turn.layout.channels * (int64_t)from->item_bytes);
    const int64_t height =
        own == row ? 1 : min_int(STAGED_LINE_BYTES / (turn.near * turn.unit), pixels);
    const int64_t width = (int64_t)1 << (63 - __builtin_clzll(pixels / height));
    memcpy(block, region, plan->rank * sizeof *region);
    Walk walk;
    walk_start(&walk, plan->rank, region, row, own, from, to);
    do {
        for (int a = 0; a < row; a++)
            block[a] = (Span){walk.position[a], walk.position[a] + 1};
        const Span lines = own == row ? (Span){0, 1} : region[own];
        for (int64_t x = region[row].lo; x < region[row].hi; x += width)
            for (int64_t y = lines.lo; y < lines.hi; y += height) {
                block[own] = (Span){y, min_int(y + height, lines.hi)};
                block[row] = (Span){x, min_int(x + width, region[row].hi)};
                stage_block(plan, call, stages, &turn, block, from, to);
            }
    } while (walk_next(&walk));
}
