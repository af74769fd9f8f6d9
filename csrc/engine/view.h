/* Regions of N-dimensional data, and the work that is done on them. A region is one Span per axis,
 * in the positions of the whole array, whichever buffer holds it. */
#ifndef CR_VIEW_H
#define CR_VIEW_H

#include "../plan/plan.h"

typedef struct View {
    Address base;
    const ptrdiff_t *strides;
    const Axis *maps; /* only for the caller's input */
    cr_type type;
    size_t item_bytes;
    bool swapped;
    bool padded;             /* rows have room for a gather's last block */
    bool fuses;              /* the pass that writes it does the store stage */
    bool uncached;           /* an array of a job that outgrows the caches */
    const struct View *mask; /* of missing samples, or NULL */
} View;

INLINE const int64_t *map_of(const View *view, int axis) {
    return view->maps ? view->maps[axis].map : NULL;
}

INLINE ptrdiff_t offset_of(const View *view, int axis, int64_t position) {
    const int64_t *map = map_of(view, axis);
    return (map ? map[position] : position) * view->strides[axis];
}

INLINE int64_t samples_from(int rank, const Span *region, int axis) {
    int64_t samples = 1;
    for (; axis < rank; axis++)
        samples *= span_length(region[axis]);
    return samples;
}

/* The first axis from which on a region is one unbroken run of items. */
static inline int dense_from(const View *view, int rank, const Span *region) {
    ptrdiff_t run = (ptrdiff_t)view->item_bytes;
    for (; rank > 0; rank--) {
        const int64_t length = span_length(region[rank - 1]);
        if (map_of(view, rank - 1) || (length > 1 && view->strides[rank - 1] != run))
            break;
        run *= length;
    }
    return rank;
}

enum { LONG_ROW_BYTES = 2048 };

/* How far ahead to prefetch in short rows: whole strides down, and at least `rows` of them. */
INLINE ptrdiff_t rows_ahead(ptrdiff_t stride, int64_t rows) {
    return stride * max_int(rows, 4096 / (llabs(stride) + 1));
}

/* The same for a kernel that reads only a few rows at once, long or short. */
INLINE ptrdiff_t stream_ahead(int64_t row_bytes, ptrdiff_t stride) {
    return row_bytes < LONG_ROW_BYTES ? rows_ahead(stride, 1) : 1024;
}

/* Visits each combination of positions on the axes before `stop`, bar `fixed`, in two views. The
 * addresses are those of the region's first item on the other axes, and of position 0 on `fixed`.
 */
typedef struct {
    const Span *region;
    const View *views[2];
    Address rows[2];
    int stop, fixed;
    int64_t position[CR_MAX_RANK];
} Walk;

INLINE void walk_start(Walk *walk, int rank, const Span *region, int stop, int fixed,
                       const View *from, const View *to) {
    walk->region = region, walk->stop = stop, walk->fixed = fixed;
    walk->views[0] = from, walk->views[1] = to;
    walk->rows[0] = from->base, walk->rows[1] = to->base;
    for (int a = 0; a < rank; a++) {
        walk->position[a] = region[a].lo;
        for (int v = 0; v < 2 && a != fixed; v++)
            walk->rows[v] += offset_of(walk->views[v], a, region[a].lo);
    }
}

INLINE bool walk_next(Walk *walk) {
    for (int a = walk->stop - 1; a >= 0; a--) {
        if (a == walk->fixed)
            continue;
        const int64_t was = walk->position[a],
                      now = was + 1 < walk->region[a].hi ? was + 1 : walk->region[a].lo;
        walk->position[a] = now;
        for (int v = 0; v < 2; v++)
            walk->rows[v] += offset_of(walk->views[v], a, now) - offset_of(walk->views[v], a, was);
        if (now > was)
            return true;
    }
    return false;
}

/* pass.c: runs a pass's kernels for a region of its output. Along rows, both views are dense from
 * the pass's axis on. Across rows, floats can be clamped to `bounds`. */
void run_pass(const cr_plan *plan, const Pass *pass, const Span *region, const View *from,
              const View *to, const double *bounds, char *columns);
/* How many bytes after the input's rows that may read. */
size_t pass_over_read(const cr_plan *plan, const Pass *pass, const Span *region, const View *from,
                      const View *to);

/* fusing.c: if the first pass has a loading kernel, or the last a storing one, whether it can take
 * this region of the caller's array. */
bool fits_fused_load(const cr_plan *plan, const View *input, const Span *region);
bool fits_fused_store(const cr_plan *plan, const cr_call *call, const View *output,
                      const Span *region);

/* halving.c: does all passes of a plan that halves, or returns false if the views do not suit. */
bool run_halving(const cr_plan *plan, const Span *region, const View *from, const View *to);

/* transfer.c: the load and store stages. A plan without passes does both at once. */
enum { LOAD = 1, STORE = 2 };
void transfer(const cr_plan *plan, const cr_call *call, int stages, const Span *region,
              const View *from, const View *to);
bool has_marks(const cr_plan *plan, const Span *region, const View *mask);
/* An integer's bounds are whole and within its type; those of 64 bits count from the pivot. */
Conversion bounded(cr_type from, cr_type to, double low, double high, uint64_t pivot);
bool is_plain(const cr_call *call); /* nothing is swapped or clamped */
bool loads_as_is(const cr_plan *plan, const cr_call *call);
bool clamps_in_pass(const cr_plan *plan, const cr_call *call);
bool stores_as_is(const cr_plan *plan, const cr_call *call);
/* Rounds float64 half away from zero and saturates it, in place, as if stored in the input's type.
 */
void round_in_place(const cr_plan *plan, const Span *region, const View *view);

/* turn.c: the axis along which the input is better read than along its rows' pixels, or -1; and
 * `transfer` for an input that has one. */
int turned_axis(const cr_plan *plan, const View *input);
void transfer_turned(const cr_plan *plan, const cr_call *call, int stages, const Span *region,
                     const View *from, const View *to);

#endif
