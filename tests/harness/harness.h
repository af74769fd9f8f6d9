/* Checks the engine through its public interface, on cases that each follow from one seed. */
#ifndef HARNESS_H
#define HARNESS_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cyresample.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { MAX_AXES = 5, MAX_STAGES = 2 };

/* Random numbers: SplitMix64. Draws stay in separate statements, or in operands that C orders, so
 * that a seed means the same case to every compiler. */

static inline uint64_t next_bits(uint64_t *state) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

static inline int64_t between(uint64_t *state, int64_t lowest, int64_t highest) {
    return lowest + (int64_t)(next_bits(state) % (uint64_t)(highest - lowest + 1));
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

typedef struct {
    cr_recipe recipe;
    cr_axis axes[MAX_AXES];
    cr_stage stages[MAX_AXES][MAX_STAGES];
    int64_t shape[MAX_AXES], out_shape[MAX_AXES], items, out_items;
    size_t item_bytes, out_item_bytes;
    double low, high;
    bool copies, has_nans;
    char *input; /* in C order */
    void *owned[4 * MAX_AXES * MAX_STAGES];
    int owned_count;
} Case;

void draw_case(Case *c, uint64_t *state);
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

/* specials.c */

bool special_case_agrees(uint64_t seed, int tiers);

/* scratch.c */

bool scratch_is_bounded(const cr_tier *tier);

#endif
