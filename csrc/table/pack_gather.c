/* The layout for the gathering pass along rows (see Gather). */
#include "pack.h"

enum { MAX_ELEMENTS = 64, MAX_WINDOWS = 4, NO_BYTE = 0x80, SAMPLED_VECTORS = 7 };

/* How the vectors of one gather are cut up. */
typedef struct {
    int elements, windows;        /* per vector */
    int sample_bytes, slot_bytes; /* of an input sample, in the row and once gathered */
    int taps;                     /* per step */
    int64_t tap_bytes;            /* between an output's taps */
    int64_t slack;                /* how far into a window an element's first tap may lie */
} Geometry;

static Geometry geometry(const GatherShape *shape, bool split) {
    const Arithmetic arithmetic = shape->signature.arithmetic;
    const int sample_bytes = type_bytes(shape->signature.from),
              taps = is_paired(arithmetic) ? 2 : 1;
    const int64_t tap_bytes = shape->channels * sample_bytes;
    return (Geometry){
        .elements = shape->vector_bytes / sum_bytes(arithmetic),
        .windows = split ? shape->vector_bytes / shape->window_bytes : 1,
        .sample_bytes = sample_bytes,
        .slot_bytes = sum_bytes(arithmetic) / taps,
        .taps = taps,
        .tap_bytes = tap_bytes,
        .slack = shape->window_bytes - sample_bytes - (taps - 1) * tap_bytes,
    };
}

/* Walks the elements of the output row. Past its end it repeats the last. */
typedef struct {
    int64_t output, channel;
} Cursor;

/* One vector's elements, sorted into parts. */
typedef struct {
    int parts;
    int64_t outputs[MAX_ELEMENTS], offsets[MAX_ELEMENTS];
    uint8_t part[MAX_ELEMENTS];
    int64_t windows[MAX_ELEMENTS][MAX_WINDOWS];
} Vector;

static void sort_vector(const Table *table, int64_t channels, const Geometry *g, Cursor *cursor,
                        Vector *v) {
    for (int e = 0; e < g->elements; e++) {
        v->outputs[e] = cursor->output;
        v->offsets[e] =
            table->rows[cursor->output].start * g->tap_bytes + cursor->channel * g->sample_bytes;
        if (cursor->channel + 1 < channels)
            cursor->channel++;
        else if (cursor->output + 1 < table->length)
            *cursor = (Cursor){cursor->output + 1, 0};
    }
    const int served = g->elements / g->windows;
    int counts[MAX_WINDOWS];
    v->parts = 0;
    for (int w = 0; w < g->windows; w++) {
        /* Each window starts at the lowest offset that the ones before it do not reach. */
        int part = 0;
        for (int64_t reached = -1, left = served; left; part++) {
            int64_t start = INT64_MAX;
            for (int e = w * served; e < (w + 1) * served; e++)
                start = v->offsets[e] > reached ? min_int(start, v->offsets[e]) : start;
            reached = start + g->slack;
            for (int e = w * served; e < (w + 1) * served; e++)
                if (v->offsets[e] >= start && v->offsets[e] <= reached)
                    v->part[e] = (uint8_t)part, left--;
            v->windows[part][w] = start;
        }
        counts[w] = part;
        v->parts = (int)max_int(v->parts, part);
    }
    for (int w = 0; w < g->windows; w++)
        for (int part = counts[w]; part < v->parts; part++)
            v->windows[part][w] = v->windows[0][w];
}

static double sample_parts(const Table *table, const GatherShape *shape, bool split) {
    const Geometry g = geometry(shape, split);
    const int64_t middle = table->length * shape->channels / 2 / g.elements;
    const int64_t first = max_int(middle - SAMPLED_VECTORS / 2, 0) * g.elements;
    const int count = (int)clamp_int(2 * middle, 1, SAMPLED_VECTORS);
    Cursor cursor = {first / shape->channels, first % shape->channels};
    Vector v;
    int parts = 0;
    for (int i = 0; i < count; i++) {
        sort_vector(table, shape->channels, &g, &cursor, &v);
        parts += v.parts;
    }
    return (double)parts / count;
}

GatherSize size_gather(const Table *table, int64_t widest, const GatherShape *shape) {
    const Geometry g = geometry(shape, false);
    GatherSize size = {INFINITY, (int)divide_up(widest, g.taps),
                       shape->window_bytes < shape->vector_bytes};
    if (g.slack < 0)
        return size;
    size.parts = sample_parts(table, shape, size.split);
    if (size.split && size.parts == 1 && sample_parts(table, shape, false) == 1)
        size.split = false;
    return size;
}

/* Where tap `tap` of an element's step lies in the gathered vector, and so does its weight. */
INLINE int slot(const Geometry *g, bool planar, int element, int tap) {
    return (planar ? tap * g->elements + element : element * g->taps + tap) * g->slot_bytes;
}

INLINE void fill_element(Arithmetic arithmetic, const GatherShape *shape, const Geometry *g, int e,
                         const Row *row, int64_t position, char *record) {
    const bool planar = shape->planar_pairs;
    for (int tap = 0; tap < (is_paired(arithmetic) ? 2 : 1); tap++)
        for (int byte = 0; byte < g->sample_bytes; byte++)
            record[slot(g, planar, e, tap) + byte] = (char)(position + tap * g->tap_bytes + byte);
    char *const first = record + slot(g, planar, e, 0), *const second =
                                                            record + slot(g, planar, e, 1);
    const int pitch = shape->vector_bytes;
    int64_t offset = pitch;
    for (int64_t k = 0; arithmetic != COPY && k < row->count; k += is_paired(arithmetic) ? 2 : 1) {
        const Weight w = encode_weight(arithmetic, row->weights[k],
                                       k + 1 < row->count ? row->weights[k + 1] : 0);
        if (!is_paired(arithmetic)) {
            memcpy(first + offset, &w, g->slot_bytes);
            offset += pitch;
            continue;
        }
        for (int half = 0; half < (arithmetic == PAIRED_WIDE ? 4 : 2); half += 2, offset += pitch) {
            memcpy(first + offset, &w.i16[half], 2);
            memcpy(second + offset, &w.i16[half + 1], 2);
        }
    }
}

static cr_status pack_biases(Arena *arena, const Table *table, const GatherShape *shape,
                             int64_t vectors, Gather *gather) {
    const Arithmetic arithmetic = shape->signature.arithmetic;
    bool uniform = true;
    for (int64_t o = 1; o < table->length; o++)
        uniform &= table->rows[o].bias == table->rows[0].bias;
    const int size = sum_bytes(arithmetic);
    const int64_t count = (uniform ? 1 : vectors) * shape->vector_bytes / size;
    char *biases;
    TAKE(arena, biases, count * size);
    for (int64_t e = 0; e < count; e++) {
        const int64_t output = uniform ? 0 : min_int(e / shape->channels, table->length - 1);
        const Weight bias = encode_bias(arithmetic, table->rows[output].bias);
        memcpy(biases + e * size, &bias, size);
    }
    gather->biases = biases;
    gather->bias_step = uniform ? 0 : shape->vector_bytes;
    return CR_OK;
}

cr_status pack_gather(Arena *arena, const Table *table, const GatherShape *shape, GatherSize size,
                      Gather *gather) {
    const Arithmetic arithmetic = shape->signature.arithmetic;
    const Geometry g = geometry(shape, size.split);
    const int64_t vectors = round_up(divide_up(table->length * shape->channels, g.elements), 2);
    const int weight_vectors = arithmetic == COPY ? 0 : arithmetic == PAIRED_WIDE ? 2 : 1;
    const int64_t record_bytes = (1 + (int64_t)size.steps * weight_vectors) * shape->vector_bytes;
    int64_t *first_part, *windows;
    char *records;
    Vector v;

    TAKE(arena, first_part, vectors + 1);
    first_part[0] = 0;
    Cursor cursor = {0, 0};
    for (int64_t i = 0; i < vectors; i++) {
        sort_vector(table, shape->channels, &g, &cursor, &v);
        first_part[i + 1] = first_part[i] + v.parts;
    }
    TAKE(arena, windows, first_part[vectors] * g.windows);
    TAKE(arena, records, first_part[vectors] * record_bytes);
    memset(records, 0, first_part[vectors] * record_bytes);
    *gather = (Gather){
        first_part, windows, records, NULL, 0, size.steps, (int)(g.taps * g.tap_bytes), size.split};

    cursor = (Cursor){0, 0};
    const int served = g.elements / g.windows;
    for (int64_t i = 0; i < vectors; i++) {
        sort_vector(table, shape->channels, &g, &cursor, &v);
        for (int part = 0; part < v.parts; part++) {
            memset(records + part * record_bytes, NO_BYTE, shape->vector_bytes);
            for (int w = 0; w < g.windows; w++)
                *windows++ = v.windows[part][w];
        }
        for (int w = 0, e = 0; w < g.windows; w++)
            for (; e < (w + 1) * served; e++) {
                const Row *row = &table->rows[v.outputs[e]];
                const int64_t position = v.offsets[e] - v.windows[v.part[e]][w];
                char *record = records + v.part[e] * record_bytes;
                if (arithmetic == PAIRED)
                    fill_element(PAIRED, shape, &g, e, row, position, record);
                else
                    fill_element(arithmetic, shape, &g, e, row, position, record);
            }
        records += v.parts * record_bytes;
    }
    return arithmetic == COPY ? CR_OK : pack_biases(arena, table, shape, vectors, gather);
}
