#include "copy.h"

enum { REVERSED_PIXELS = 256, LINE = 64, MOST_FORESEEN = 8 << 10 };

Span hull_of(const ptrdiff_t *offsets, int channels, int64_t item_bytes) {
    Span hull = {0, 0};
    for (int k = 0; k < channels; k++)
        hull = (Span){min_int(hull.lo, offsets[k]), max_int(hull.hi, offsets[k] + item_bytes)};
    return hull;
}

/* Prepares to make dense pixels of ones whose samples lie at `offsets`. */
static void plan_shuffle(Layout *l, const ptrdiff_t *offsets, ptrdiff_t step) {
    const int64_t item = (int64_t)l->item_bytes, pixel = item * l->channels;
    const int64_t window = l->tier->window_bytes;
    l->read_step = step;
    l->hull = hull_of(offsets, l->channels, item);
    if (!step || span_length(l->hull) > window)
        return;
    const int count =
        (int)min_int(window / pixel, (window - span_length(l->hull)) / llabs(step) + 1);
    if (count * (l->channels / l->together) < 3 && !l->planar)
        return;
    const int64_t start = step > 0 ? l->hull.lo : l->hull.hi - window;
    l->shuffled = count;
    l->shuffle = (Shuffle){.from_step = count * step, .to_step = count * pixel};
    char *index = l->shuffle.index;
    for (int p = 0; p < count; p++)
        for (int k = 0; k < l->channels; k++)
            for (int byte = 0; byte < item; byte++)
                *index++ = (char)(p * step + offsets[k] + byte - start);
}

/* A target without gaps is dense, if the source is read in the target's order. */
static void plan_inverse_shuffle(Layout *l) {
    const int64_t item = (int64_t)l->item_bytes, pixel = item * l->channels;
    const Span hull = hull_of(l->offsets, l->channels, item);
    ptrdiff_t inverse[MAX_PIXEL];
    if (llabs(l->step) != pixel || span_length(hull) != pixel)
        return;
    for (int k = 0; k < l->channels; k++)
        inverse[(l->offsets[k] - hull.lo) / item] = k * item;
    plan_shuffle(l, inverse, l->step);
}

void layout_of(const cr_plan *plan, const Span *region, const View *view, bool is_target,
               Layout *layout) {
    layout->tier = plan->tier;
    const int row = plan->row_axis;
    layout->step = view->strides[row];
    layout->map = map_of(view, row);
    layout->run_ends = layout->map ? view->maps[row].run_ends : NULL;
    const bool picks = layout->map && !layout->run_ends;
    layout->item_bytes = view->item_bytes;
    const int dense = (int)max_int(dense_from(view, plan->rank, region), row + 1);
    layout->packed = dense == row + 1;
    layout->together = (int)samples_from(plan->rank, region, dense);
    layout->offsets[0] = 0;
    layout->channels = 1;
    for (int a = plan->rank - 1; a > row; a--) {
        const int inner = layout->channels;
        for (int64_t i = 1; i < span_length(region[a]); i++)
            for (int k = 0; k < inner; k++)
                layout->offsets[layout->channels++] =
                    layout->offsets[k] + offset_of(view, a, i) - offset_of(view, a, 0);
    }
    const ptrdiff_t item = (ptrdiff_t)view->item_bytes;
    const bool gapless = layout->packed && layout->step == layout->channels * item;
    layout->dense = gapless && !layout->map;
    layout->planar = !picks && (layout->step == item || (is_target && layout->step == -item)) &&
                     layout->channels >= 2 && layout->channels <= 4 &&
                     (item == 1 || item == 2 || item == 4);
    layout->shuffled = 0;
    layout->gains = layout->gain_offsets = NULL;
    if (layout->planar && layout->step < 0) /* Its pixels are reversed before they are split. */
        plan_shuffle(layout, (ptrdiff_t[]){0, item, 2 * item, 3 * item}, -layout->channels * item);
    if (gapless || layout->planar || picks)
        return;
    if (is_target)
        plan_inverse_shuffle(layout);
    else
        plan_shuffle(layout, layout->offsets, layout->step);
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

/* These take one or two moves. */
#define USUAL_SIZES(X) X(1) X(2) X(3) X(4) X(6) X(8) X(12) X(16) X(24) X(32)

static void copy_items(size_t bytes, Address to, ptrdiff_t to_step, Address from,
                       ptrdiff_t from_step, const int64_t *map, int64_t count) {
#define COPY_CASE(size)                                                                            \
    case size: copy_each(size, to, to_step, from, from_step, map, count); break;
    switch (bytes) {
        USUAL_SIZES(COPY_CASE)
    default: copy_each(bytes, to, to_step, from, from_step, map, count);
    }
}

INLINE void pick_each(size_t bytes, const Layout *l, Address from, const int64_t *map,
                      int64_t count, char *restrict to) {
    const ptrdiff_t step = l->step, channels = l->channels, together = l->together;
    const size_t pixel_bytes = channels * l->item_bytes;
    for (int64_t i = 0; i < count; i++) {
        if (map && i && map[i] == map[i - 1]) {
            to = (char *)memcpy(to, to - pixel_bytes, pixel_bytes) + pixel_bytes;
            continue;
        }
        const Address pixel = from + (map ? map[i] : i) * step;
        _Pragma("GCC unroll 4") for (ptrdiff_t k = 0; k < channels; k += together, to += bytes)
            memcpy(to, at(pixel, l->offsets[k]), bytes);
    }
}

/* Pixel by pixel. With many samples to a pixel, a sweep for each would read every line again. */
static void pick_samples(const Layout *l, Address from, const int64_t *map, int64_t count,
                         char *to) {
    const size_t bytes = l->together * l->item_bytes;
#define PICK_CASE(size)                                                                            \
    case size: pick_each(size, l, from, map, count, to); break;
    switch (bytes) {
        USUAL_SIZES(PICK_CASE)
    default: pick_each(bytes, l, from, map, count, to);
    }
}

/* Whole windows as far as they stay within the pixels; the rest through buffers. */
static void shuffle_pixels(const Layout *l, char *to, Address from, int64_t count) {
    const int64_t window = l->tier->window_bytes, step = l->read_step;
    const int64_t pixel = l->channels * (int64_t)l->item_bytes;
    const int64_t start = step > 0 ? l->hull.lo : l->hull.hi - window;
    const int64_t spanned = max_int(divide_up(window, pixel),
                                    divide_up(window - span_length(l->hull), llabs(step)) + 1);
    const int64_t steps = count < spanned ? 0 : (count - spanned) / l->shuffled + 1;
    l->tier->rearrangers->shuffle(&l->shuffle, to, from + start, steps);

    for (int64_t done = steps * l->shuffled; done < count; done += l->shuffled) {
        const int64_t left = min_int(l->shuffled, count - done);
        const int64_t bytes = (left - 1) * llabs(step) + span_length(l->hull);
        const int64_t skipped = step > 0 ? 0 : window - bytes;
        char read[MAX_VECTOR_BYTES], written[MAX_VECTOR_BYTES];
        memcpy(read + skipped, at(from, done * step + start + skipped), bytes);
        l->tier->rearrangers->shuffle(&l->shuffle, written, (Address)read, 1);
        memcpy(to + done * pixel, written, left * pixel);
    }
}

/* Filled in place: a copy of the record would wait for all the stores before it. */
static const Planes *planes_of(const Layout *l, Address pixel, Planes *p) {
    p->channels = l->channels, p->item_bytes = (int)l->item_bytes;
    p->gains = l->gains, p->offsets = l->gain_offsets;
    for (int k = 0; k < l->channels; k++)
        p->planes[k] = at(pixel, l->offsets[k]);
    return p;
}

/* Pixel i is map[i] or, without a map, i. */
static void read_some(const Layout *l, Address from, const int64_t *map, int64_t count, char *to) {
    const size_t item = l->item_bytes, pixel = item * l->channels;
    if (!map && l->packed && l->step == (ptrdiff_t)pixel) {
        memcpy(to, at(from, 0), count * pixel);
    } else if (l->shuffled) {
        shuffle_pixels(l, to, from, count);
    } else if (l->planar) {
        Planes planes;
        l->tier->rearrangers->merge_planes(planes_of(l, from, &planes), to, count);
    } else if (l->channels > 4 * l->together) {
        pick_samples(l, from, map, count, to);
    } else {
        for (int k = 0; k < l->channels; k += l->together)
            copy_items(l->together * item, (Address)to + k * item, (ptrdiff_t)pixel,
                       from + l->offsets[k], l->step, map, count);
    }
}

void read_pixels(const Layout *l, Address row, int64_t first, int64_t count, char *to) {
    if (!l->run_ends) {
        read_some(l, row + (l->map ? 0 : first * l->step), l->map ? l->map + first : NULL, count,
                  to);
        return;
    }
    for (int64_t start = first, stop; start < first + count; start = stop) {
        stop = min_int(l->run_ends[start], first + count);
        read_some(l, row + l->map[start] * l->step, NULL, stop - start,
                  to + (start - first) * l->channels * l->item_bytes);
    }
}

void write_pixels(const Layout *l, Address row, int64_t first, int64_t count, const char *from) {
    const size_t item = l->item_bytes, pixel = item * l->channels;
    const Address to = row + first * l->step;
    if (l->dense) {
        memcpy(at(to, 0), from, count * pixel);
    } else if (l->planar && l->step < 0) {
        _Alignas(64) char reversed[REVERSED_PIXELS * 16];
        for (int64_t done = 0, some; done < count; done += some) {
            some = min_int(REVERSED_PIXELS, count - done);
            shuffle_pixels(l, reversed, (Address)from + (done + some - 1) * pixel, some);
            Planes planes;
            l->tier->rearrangers->split_planes(
                planes_of(l, to + (done + some - 1) * l->step, &planes), reversed, some);
        }
    } else if (l->shuffled) {
        const int64_t lowest = l->step > 0 ? 0 : count - 1;
        const Span hull = hull_of(l->offsets, l->channels, (int64_t)item);
        shuffle_pixels(l, at(to, lowest * l->step + hull.lo), (Address)from + lowest * pixel,
                       count);
    } else if (l->planar) {
        Planes planes;
        l->tier->rearrangers->split_planes(planes_of(l, to, &planes), (char *)from, count);
    } else {
        for (int k = 0; k < l->channels; k += l->together)
            copy_items(l->together * item, to + l->offsets[k], l->step, (Address)from + k * item,
                       (ptrdiff_t)pixel, NULL, count);
    }
}

void foresee(Foresight *sight, const Layout *l, const Walk *walk, int side, Span pixels) {
    sight->more = false;
    if (!walk->views[side]->uncached)
        return;
    const int64_t count = span_length(pixels), middle = pixels.lo + count / 2;
    if (l->run_ends) /* The middle most likely lies in the main run. */
        pixels = (Span){l->map[middle] - count / 2, l->map[middle] - count / 2 + count};
    else if (l->map)
        pixels = (Span){l->map[pixels.lo], l->map[pixels.hi - 1] + 1};
    const int64_t first = min_int(pixels.lo * l->step, pixels.hi * l->step);
    const int64_t length = span_length(pixels) * llabs(l->step);
    /* Only if the row takes something from every line. */
    sight->more = length > 0 && length <= count * max_int(LINE, l->channels * l->item_bytes);
    sight->bytes = (Span){first, first + min_int(length, MOST_FORESEEN)};
    sight->layout = l, sight->side = side, sight->walk = *walk;
    for (int64_t bytes = 0; sight->more && bytes < LONG_ROW_BYTES;
         bytes += span_length(sight->bytes) + LINE)
        sight->more = walk_next(&sight->walk);
}

void prefetch_row(Foresight *sight) {
    if (!sight->more)
        return;
    const Layout *l = sight->layout;
    const Address row = sight->walk.rows[sight->side];
    for (int k = 0; k < (l->planar ? l->channels : 1); k++)
        for (int64_t i = sight->bytes.lo; i < sight->bytes.hi; i += LINE)
            __builtin_prefetch(at(row + l->offsets[k], i));
    sight->more = walk_next(&sight->walk);
}

void copy_pixel(const Layout *source, Address from, const Layout *target, Address to,
                int64_t pixel) {
    from += (source->map ? source->map[pixel] : pixel) * source->step;
    for (int k = 0; k < source->channels; k++)
        memcpy(at(to, pixel * target->step + target->offsets[k]), at(from, source->offsets[k]),
               source->item_bytes);
}
