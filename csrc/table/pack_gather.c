/* The layout for the gathering pass along rows (see Gather). */
#include "pack.h"

enum { MAX_ELEMENTS = 64, MAX_WINDOWS = 2, SAMPLED_VECTORS = 4 };

/* How the vectors of one gather are cut up. A group is the elements that one window may serve. */
typedef struct {
    int elements, windows;        /* per vector */
    int served;                   /* elements in a group */
    bool dealt, planar;           /* see Gather.split and PLANAR_PAIRS */
    int sample_bytes, slot_bytes; /* of an input sample, in the row and once gathered */
    int taps;                     /* per step */
    int64_t channels, tap_bytes;  /* between an output's taps */
    int64_t slack;                /* how far into a window an element's first tap may lie */
} Geometry;

static Geometry geometry(const GatherShape *shape, bool split, bool quads) {
    const Arithmetic arithmetic = shape->signature.arithmetic;
    const int sample_bytes = type_bytes(shape->signature.from);
    const int taps = quads ? 4 : is_paired(arithmetic) ? 2 : 1;
    const int elements = shape->vector_bytes / sum_bytes(arithmetic), windows = split ? 2 : 1;
    const int64_t tap_bytes = shape->channels * sample_bytes;
    return (Geometry){
        .elements = elements,
        .windows = windows,
        .served = elements / windows,
        .dealt = split && is_fixed(arithmetic),
        .planar = shape->planar_pairs && taps == 2,
        .sample_bytes = sample_bytes,
        .slot_bytes = sum_bytes(arithmetic) / taps,
        .taps = taps,
        .channels = shape->channels,
        .tap_bytes = tap_bytes,
        .slack = shape->window_bytes - sample_bytes - (taps - 1) * tap_bytes,
    };
}

/* The group of the output row that one window of a vector serves. */
INLINE int64_t group_of(const Geometry *g, int64_t vector, int window) {
    return g->dealt ? (vector & ~1) * 2 + window * 2 + (vector & 1) : vector * g->windows + window;
}

/* The byte offsets of the first taps of some elements, and their outputs. Past the end of the row,
 * the last element repeats. */
static void list_elements(const Table *table, const Geometry *g, int64_t first, int64_t count,
                          int64_t *restrict offsets, int32_t *restrict outputs) {
    const int64_t channels = g->channels, real = min_int(count, table->length * channels - first);
    int64_t e = 0;
    for (int64_t output = first / channels, channel = first % channels; e < real;
         output++, channel = 0) {
        const int64_t start = table->rows[output].start * g->tap_bytes;
        for (; channel < channels && e < real; channel++, e++)
            offsets[e] = start + channel * g->sample_bytes, outputs[e] = (int32_t)output;
    }
    for (; e < count; e++)
        offsets[e] = offsets[e - 1], outputs[e] = outputs[e - 1];
}

/* Each window of a group starts at the lowest offset that the ones before it do not reach. */
static int cover(const Geometry *g, const int64_t *offsets, int64_t *starts) {
    int64_t start = offsets[0], highest = offsets[0];
    for (int e = 1; e < g->served; e++)
        start = min_int(start, offsets[e]), highest = max_int(highest, offsets[e]);
    for (int count = 1;; count++) {
        const int64_t reached = (starts[(count - 1) * g->windows] = start) + g->slack;
        if (reached >= highest)
            return count;
        start = highest;
        for (int e = 0; e < g->served; e++)
            start = offsets[e] > reached ? min_int(start, offsets[e]) : start;
    }
}

/* Lists the windows of each part of a vector, and returns its number of parts. */
static int cover_vector(const Geometry *g, const int64_t *offsets, int64_t vector,
                        int64_t *starts) {
    int counts[MAX_WINDOWS], parts = 0;
    for (int w = 0; w < g->windows; w++) {
        counts[w] = cover(g, offsets + group_of(g, vector, w) * g->served, starts + w);
        parts = (int)max_int(parts, counts[w]);
    }
    for (int w = 0; w < g->windows; w++)
        for (int part = counts[w]; part < parts; part++)
            starts[part * g->windows + w] = starts[w];
    return parts;
}

static GatherSize sample_size(const Table *table, int64_t widest, const GatherShape *shape,
                              bool split, bool quads) {
    const Geometry g = geometry(shape, split, quads);
    GatherSize size = {INFINITY, (int)divide_up(widest, g.taps), split, quads};
    if (g.slack < 0)
        return size;
    const int64_t vectors = round_up(divide_up(table->length * g.channels, g.elements), 2);
    const int count = (int)min_int(vectors, SAMPLED_VECTORS);
    int64_t offsets[SAMPLED_VECTORS * MAX_ELEMENTS], starts[MAX_ELEMENTS];
    int32_t outputs[SAMPLED_VECTORS * MAX_ELEMENTS];
    list_elements(table, &g, (vectors - count) / 2 * g.elements, count * g.elements, offsets,
                  outputs);
    int parts = 0;
    for (int i = 0; i < count; i++)
        parts += cover_vector(&g, offsets, i, starts);
    size.parts = (double)parts / count;
    return size;
}

GatherSize size_gather(const Table *table, int64_t widest, const GatherShape *shape) {
    const Signature s = shape->signature;
    if (shape->window_bytes < shape->vector_bytes) {
        const GatherSize split = sample_size(table, widest, shape, true, false);
        if (split.parts > 1)
            return split;
        const GatherSize whole = sample_size(table, widest, shape, false, false);
        return whole.parts == 1 ? whole : split;
    }
    const bool may_quad = shape->quads && is_paired(s.arithmetic) && is_byte(s.from) && widest > 2;
    GatherSize quads = {.parts = INFINITY, .steps = 1};
    if (may_quad && (quads = sample_size(table, widest, shape, false, true)).parts == 1)
        return quads;
    const GatherSize pairs = sample_size(table, widest, shape, false, false);
    return 1.3 * quads.parts * quads.steps < pairs.parts * pairs.steps ? quads : pairs;
}

/* Writes an output's weights as an element holds them: one for each digit of each step. */
INLINE void encode_row(Arithmetic arithmetic, bool quads, int steps, const Row *row, char *to) {
    const int size = sum_bytes(arithmetic), digits = weight_digits(arithmetic, quads);
    const int taps = quads ? 4 : is_paired(arithmetic) ? 2 : 1;
    if (!quads) {
        for (int64_t k = 0; k < (int64_t)steps * taps; k += taps, to += digits * size) {
            const Weight w = encode_weight(arithmetic, k < row->count ? row->weights[k] : 0,
                                           k + 1 < row->count ? row->weights[k + 1] : 0);
            memcpy(to, &w, digits * size);
        }
        return;
    }
    const Row own = *row;
    for (int64_t k = 0; k < own.count; k++) {
        /* With half of its range added to each digit, none borrows from the next. */
        const uint32_t raised = ((uint32_t)(int32_t)own.weights[k] + 0x808080) ^ 0x808080;
        UNROLLED for (int d = 0; d < digits; d++) to[((k >> 2) * digits + d) * size + (k & 3)] =
            (char)(raised >> 8 * d);
    }
}

static void encode_rows(const Table *table, Arithmetic arithmetic, GatherSize size, int64_t pitch,
                        char *to) {
    memset(to, 0, table->length * pitch);
    for (const Row *row = table->rows; row < table->rows + table->length; row++, to += pitch)
        if (arithmetic == PAIRED && size.quads)
            encode_row(PAIRED, true, size.steps, row, to);
        else if (arithmetic == PAIRED)
            encode_row(PAIRED, false, size.steps, row, to);
        else if (arithmetic == FLOAT32)
            encode_row(FLOAT32, false, size.steps, row, to);
        else
            encode_row(arithmetic, size.quads, size.steps, row, to);
}

/* Puts element e in a vector. */
INLINE void place(int size, bool planar, int vector_bytes, char *vector, int e, const char *from) {
    if (planar) {
        memcpy(vector + 2 * e, from, 2);
        memcpy(vector + 2 * e + vector_bytes / 2, from + 2, 2);
    } else {
        memcpy(vector + e * size, from, size);
    }
}

/* All that the elements of a row need. */
typedef struct {
    const int64_t *offsets;
    const int32_t *outputs;
    const char *weights; /* of each output */
    int weight_vectors;
    /* An element's index is `pattern`, plus its place in the window for each byte in `ones`. */
    uint64_t pattern, ones;
} Elements;

static void find_pattern(const Geometry *g, Elements *all) {
    uint8_t pattern[8] = {0}, ones[8] = {0};
    for (int tap = 0, i = 0; tap < g->taps; tap++)
        for (int byte = 0; byte < g->slot_bytes; byte++, i++) {
            ones[i] = byte < g->sample_bytes;
            pattern[i] = (uint8_t)(ones[i] ? tap * g->tap_bytes + byte : NO_BYTE);
        }
    memcpy(&all->pattern, pattern, 8), memcpy(&all->ones, ones, 8);
}

INLINE void fill_vector(int size, bool planar, const Geometry *g, const Elements *all,
                        int64_t vector, const int64_t *windows, char *records) {
    const int vector_bytes = g->elements * size, weight_vectors = all->weight_vectors;
    const int64_t slack = g->slack;
    const uint64_t pattern = all->pattern, ones = all->ones;

    for (int w = 0, e = 0; w < g->windows; w++)
        for (int64_t i = group_of(g, vector, w) * g->served, stop = i + g->served; i < stop;
             i++, e++) {
            const int64_t *window = windows + w;
            char *record = records;
            for (; all->offsets[i] - *window > slack; window += g->windows)
                record += (1 + weight_vectors) * vector_bytes;
            const uint64_t index = pattern + ones * (uint64_t)(all->offsets[i] - *window);
            place(size, planar, vector_bytes, record, e, (const char *)&index);
            const char *weights = all->weights + (int64_t)all->outputs[i] * weight_vectors * size;
            for (int k = 0; k < weight_vectors; k++)
                place(size, planar, vector_bytes, record += vector_bytes, e, weights + k * size);
        }
}

static cr_status pack_biases(Arena *arena, const Table *table, Arithmetic arithmetic,
                             const Geometry *g, const int32_t *outputs, int64_t vectors,
                             Gather *gather) {
    bool uniform = true;
    for (int64_t o = 1; o < table->length; o++)
        uniform &= table->rows[o].bias == table->rows[0].bias;
    const int size = sum_bytes(arithmetic);
    char *biases;
    TAKE(arena, biases, (uniform ? 1 : vectors) * g->elements * size);
    gather->biases = biases;
    gather->bias_step = uniform ? 0 : g->elements * size;
    for (int64_t vector = 0; vector < (uniform ? 1 : vectors); vector++)
        for (int w = 0; w < g->windows; w++)
            for (int e = 0; e < g->served; e++, biases += size) {
                const Row *row = &table->rows[outputs[group_of(g, vector, w) * g->served + e]];
                const Weight bias = encode_bias(arithmetic, row->bias);
                memcpy(biases, &bias, size);
            }
    return CR_OK;
}

cr_status pack_gather(Arena *arena, Arena *temporary, const Table *table, const GatherShape *shape,
                      GatherSize size, Gather *gather) {
    const Arithmetic arithmetic = shape->signature.arithmetic;
    const Geometry g = geometry(shape, size.split, size.quads);
    const int64_t vectors = round_up(divide_up(table->length * g.channels, g.elements), 2);
    const int element_bytes = sum_bytes(arithmetic);
    const int weight_vectors = size.steps * weight_digits(arithmetic, size.quads);
    const int64_t record_bytes = (1 + (int64_t)weight_vectors) * shape->vector_bytes;
    int64_t *offsets, *first_part, *found, *windows;
    int32_t *outputs;
    char *weights, *records;

    TAKE(temporary, offsets, vectors * g.elements);
    TAKE(temporary, outputs, vectors * g.elements);
    TAKE(temporary, weights, table->length * weight_vectors * element_bytes + 1);
    list_elements(table, &g, 0, vectors * g.elements, offsets, outputs);
    if (weight_vectors)
        encode_rows(table, arithmetic, size, weight_vectors * element_bytes, weights);

    TAKE(arena, first_part, vectors + 1);
    TAKE(temporary, found, vectors * g.elements);
    int64_t parts = first_part[0] = 0;
    for (int64_t i = 0; i < vectors; i++)
        first_part[i + 1] = parts += cover_vector(&g, offsets, i, found + parts * g.windows);
    TAKE(arena, windows, parts * g.windows);
    memcpy(windows, found, parts * g.windows * sizeof *windows);
    TAKE(arena, records, parts * record_bytes);
    *gather = (Gather){
        .first_part = first_part,
        .windows = windows,
        .parts = records,
        .biases = records,
        .steps = size.steps,
        .step_bytes = (int)(g.taps * g.tap_bytes),
        .split = size.split,
        .quads = size.quads,
        .single = parts == vectors,
    };

    Elements all = {offsets, outputs, weights, weight_vectors, 0, 0};
    find_pattern(&g, &all);
    for (int64_t i = 0; i < vectors; i++) {
        const int64_t count = first_part[i + 1] - first_part[i];
        for (int part = 0; count > 1 && part < count;
             part++) { /* Each serves only some elements. */
            memset(records + part * record_bytes, 0, record_bytes);
            memset(records + part * record_bytes, NO_BYTE, shape->vector_bytes);
        }
        if (element_bytes == 4 && !g.planar)
            fill_vector(4, false, &g, &all, i, windows, records);
        else if (element_bytes == 1)
            fill_vector(1, false, &g, &all, i, windows, records);
        else
            fill_vector(element_bytes, g.planar, &g, &all, i, windows, records);
        windows += count * g.windows, records += count * record_bytes;
    }
    return weight_vectors ? pack_biases(arena, table, arithmetic, &g, outputs, vectors, gather)
                          : CR_OK;
}
