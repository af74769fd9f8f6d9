#include "copy.h"

void layout_of(const cr_plan *plan, const Span *region, const View *view, Layout *layout) {
    const int row = plan->row_axis;
    layout->step = view->strides[row];
    layout->map = map_of(view, row);
    layout->in_runs = layout->map && view->maps[row].in_runs;
    layout->item_bytes = view->item_bytes;
    layout->packed = dense_from(view, plan->rank, region) <= row + 1;
    layout->offsets[0] = 0;
    layout->channels = 1;
    for (int a = plan->rank - 1; a > row; a--) {
        const int inner = layout->channels;
        for (int64_t i = 1; i < span_length(region[a]); i++)
            for (int k = 0; k < inner; k++)
                layout->offsets[layout->channels++] =
                    layout->offsets[k] + offset_of(view, a, i) - offset_of(view, a, 0);
    }
    layout->dense = layout->packed && !layout->map &&
                    layout->step == layout->channels * (ptrdiff_t)view->item_bytes;
}

INLINE void copy_each(size_t bytes, Address to, ptrdiff_t to_step, Address from,
                      ptrdiff_t from_step, const int64_t *map, int64_t count) {
    if (map) {
        _Pragma("GCC unroll 4") for (int64_t i = 0; i < count; i++)
            memcpy(at(to, i * to_step), at(from, map[i] * from_step), bytes);
    } else {
        _Pragma("GCC unroll 4") for (int64_t i = 0; i < count; i++)
            memcpy(at(to, i * to_step), at(from, i * from_step), bytes);
    }
}

/* The usual sizes are single moves. */
static void copy_items(size_t bytes, Address to, ptrdiff_t to_step, Address from,
                       ptrdiff_t from_step, const int64_t *map, int64_t count) {
#define COPY_CASE(size)                                                                            \
    case size: copy_each(size, to, to_step, from, from_step, map, count); break;
    switch (bytes) {
        COPY_CASE(1)
        COPY_CASE(2)
        COPY_CASE(3)
        COPY_CASE(4)
        COPY_CASE(6)
        COPY_CASE(8)
        COPY_CASE(12)
        COPY_CASE(16)
        COPY_CASE(24)
    default: copy_each(bytes, to, to_step, from, from_step, map, count);
    }
}

static void copy_runs(size_t bytes, Address to, Address from, const int64_t *map, int64_t count) {
    for (int64_t start = 0, stop; start < count; start = stop) {
        for (stop = start + 1; stop < count && map[stop] == map[stop - 1] + 1;)
            stop++;
        memcpy(at(to, start * bytes), at(from, map[start] * bytes), (stop - start) * bytes);
    }
}

void copy_pixels(Address to, const Layout *to_layout, int64_t to_pixel, Address from,
                 const Layout *from_layout, int64_t from_pixel, int64_t count) {
    const Layout *either = to_layout ? to_layout : from_layout;
    const size_t item = either->item_bytes, pixel = item * either->channels;
    const ptrdiff_t to_step = to_layout ? to_layout->step : (ptrdiff_t)pixel;
    const ptrdiff_t from_step = from_layout ? from_layout->step : (ptrdiff_t)pixel;
    const int64_t *map = from_layout && from_layout->map ? from_layout->map + from_pixel : NULL;
    to += to_pixel * to_step;
    from += map ? 0 : from_pixel * from_step;

    const bool packed = (!to_layout || to_layout->packed) && (!from_layout || from_layout->packed);
    const bool adjacent = packed && to_step == (ptrdiff_t)pixel && from_step == to_step;
    if (adjacent && !map)
        memcpy(at(to, 0), at(from, 0), count * pixel);
    else if (adjacent && from_layout->in_runs)
        copy_runs(pixel, to, from, map, count);
    else if (packed)
        copy_items(pixel, to, to_step, from, from_step, map, count);
    else
        for (int k = 0; k < either->channels; k++)
            copy_items(item, to + (to_layout ? (size_t)to_layout->offsets[k] : k * item), to_step,
                       from + (from_layout ? (size_t)from_layout->offsets[k] : k * item), from_step,
                       map, count);
}
