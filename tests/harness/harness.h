/* Checks the engine through its public interface, on cases that each follow from one seed. */
#ifndef HARNESS_H
#define HARNESS_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cyresample.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { MAX_AXES = 8, MAX_STAGES = 2, MAX_ITEMS = 120000, MAX_MATRIX = 1000000 };

/* Random numbers: SplitMix64. Draws stay in separate statements, or in operands that C orders, so
 * that a seed means the same case to every compiler. */

static inline uint64_t next_bits(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

/* The fuzzer's bytes. While there are any, they make the choices in place of the generator. */
extern struct Script {
    const uint8_t *next, *end;
} script;

static inline int64_t between(uint64_t *state, int64_t lowest, int64_t highest) {
    const uint64_t span = (uint64_t)(highest - lowest);
    uint64_t bits = script.next == script.end ? next_bits(state) : 0;
    for (uint64_t rest = span; rest && script.next != script.end; rest >>= 8)
        bits = bits << 8 | *script.next++;
    return lowest + (int64_t)(bits % (span + 1));
}

/* From 1 to `highest`, with each octave as likely as the next. */
static inline int64_t any_scale(uint64_t *state, int64_t highest) {
    const int64_t octave = (int64_t)1 << between(state, 0, ilogb((double)highest));
    return between(state, octave, 2 * octave - 1 < highest ? 2 * octave - 1 : highest);
}

static inline bool one_in(uint64_t *state, int n) { return between(state, 1, n) == 1; }
static inline double fraction(uint64_t *state) { return (next_bits(state) >> 11) * 0x1p-53; }

/* samples.c: single items, in this machine's byte order. */

typedef struct {
    const char *name;
    int bytes;
    bool integer;
    double lowest, highest; /* of an integer type, or of the floats that are drawn */
    double spacing;         /* of a float type, relative to its value */
} Type;

extern const Type TYPES[CR_BYTES + 1];

double load_sample(cr_type type, const char *item, int bits);

/* draw.c */

typedef enum { USUAL, EXTREME, HALVING, BLEND, VOTE } Kind;

typedef struct {
    Kind kind;
    cr_recipe recipe; /* of a vote, only the rank and the types */
    cr_vote_axis vote_axes[MAX_AXES];
    cr_axis axes[MAX_AXES];
    cr_stage stages[MAX_AXES][MAX_STAGES];
    int64_t shape[MAX_AXES], out_shape[MAX_AXES], items, out_items;
    size_t item_bytes, out_item_bytes;
    double low, high;
    bool copies, has_nans;
    char *input, *mask; /* in C order; few cases have a mask */
    void *owned[4 * MAX_AXES * MAX_STAGES];
    int owned_count;
} Case;

void draw_case(Case *c, uint64_t *state); /* a usual one */
void draw_kind(Case *c, Kind kind, uint64_t *state);
void *take(Case *c, size_t bytes); /* until the case is freed */
void print_case(const Case *c);
void free_case(Case *c);
void draw_samples(const Case *c, uint64_t *state); /* in samples.c */

/* Outputs that share the edges of their input, as `resample` lays them by default. */
cr_stage centred_stage(int64_t source, int64_t length, const char *kernel, double radius);

/* layout.c: arrays that touch a page which cannot be read or written. */

typedef struct {
    int rank;
    const int64_t *shape;
    size_t item_bytes;
    ptrdiff_t strides[MAX_AXES];
    bool swapped;
    char *pages, *data;
    size_t pages_bytes;
} Guarded;

typedef enum { AT_START, AT_END } Placement;

Guarded guarded_array(int rank, const int64_t *shape, size_t item_bytes, bool may_swap,
                      Placement placement, uint64_t *state);
static inline cr_array as_array(const Guarded *array) {
    return (cr_array){array->data, array->strides, array->swapped};
}
void fill_and_protect(const Guarded *array, const char *items);
/* Moves the items out, in C order. False if anything but the items had been written. */
bool drain(const Guarded *array, char *items);
void print_layout(const char *name, const Guarded *array);
void free_guarded(const Guarded *array);

/* expected.c: the result from dense matrices and doubles, and how far from it a tier may be. */

typedef struct {
    double *values;
    double magnitude; /* no sum can be larger */
} Expected;

Expected expected_result(const Case *c);
/* The index of the first wrong item, or -1. `scalar` is that tier's result. */
int64_t first_wrong(const Case *c, const Expected *expected, const char *scalar,
                    const char *actual);
/* The same bits, except that one NaN is as good as another. */
bool same_result(const Case *c, const char *first, const char *second);

/* specials.c: where the other kinds differ from a usual case. Shapes come with a bit for each axis
 * that is resized. */

unsigned draw_extreme_shapes(Case *c, uint64_t *state);
unsigned draw_halved_shapes(Case *c, uint64_t *state);
void distort_sampling(cr_stage *stage, uint64_t *state);
void draw_blend(Case *c, uint64_t *state);
void draw_vote(Case *c, uint64_t *state);

/* check.c */

/* Draws a case and runs it on every tier. A failure is reported under this title. */
bool check_case(const char *title, Kind kind, uint64_t *state);
void report_crash(const char *problem);
void print_counts(void);

/* stress.c: the case under harder conditions. It returns a problem, or NULL. */

const char *stress(const Case *c, const cr_tier *tier, const char *wanted, uint64_t *state);
cr_call call_for(const Case *c, cr_array input, cr_array output, int threads);
/* Makes the plan if there is none, and runs it or the vote. */
cr_status attempt(const Case *c, const cr_tier *tier, const cr_plan *plan, const cr_call *call);

/* allocations.c: what the engine asks of the allocator and of the system. */

size_t bytes_allocated(void); /* since it was last asked */
/* Until the next call of the second, the first request from a new site in the code is refused. */
void refuse_at_new_site(bool forget_sites);
bool was_refused(void);

/* windows.c: a part of the result, from only the inputs that it reads. */

const char *check_windows(const Case *c, const cr_tier *tier, char *wanted, uint64_t *state);

/* scratch.c */

bool scratch_is_bounded(const cr_tier *tier);

#endif
