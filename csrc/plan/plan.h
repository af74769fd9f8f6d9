/* A plan: how to address the input, the passes in their order, and the tiles they work in.
 *
 *     input --load--> buffer --pass--> buffer --pass--> buffer --store--> output
 *
 * Load and store convert types and layouts, and are skipped where a kernel can use the caller's
 * array as it is. An axis that only picks samples needs no pass: it is a map in the addressing. */
#ifndef CR_PLAN_H
#define CR_PLAN_H

#include "../table/pack.h"

enum {
    MAX_PIXEL = 64, /* samples in the axes after the row axis */
    MAX_BAND = 64,  /* rows that a pass along rows takes at once */
};

typedef struct {
    int index; /* in the caller's arrays; the plan leaves out axes of length 1, and may add one (-1)
                */
    int64_t in_length, out_length;
    /* Until its pass, the axis has `extent` positions, and position i is input map[i] or, without
     * a map, input i + offset. Maps pick samples, unroll a wrap, or skip inputs that go unread. */
    int64_t extent, offset;
    const int64_t *map;
    const int64_t *run_ends; /* if most of the map is consecutive: where each position's run ends */
    int pass;                /* or -1 */
} Axis;

typedef enum { ACROSS, GATHERED, TRANSPOSED } Strategy;

/* A way to cut regions into tiles. Each array has one entry per axis. */
typedef struct {
    int64_t *size;
    int64_t *grain;  /* sizes are multiples of this */
    int64_t *wanted; /* smaller sizes waste work */
} Tiling;

typedef struct {
    cr_type type;
    size_t item_bytes;
    ptrdiff_t *strides;
    bool padded;   /* see View */
    size_t offset; /* in a thread's scratch memory */
} Buffer;

typedef struct {
    int axis;
    Strategy strategy;
    Signature signature;
    int shift;
    int64_t channels; /* samples in the axes after this one, unless the pass is across rows */

    /* Per output, the inputs that it may read; both ends rise. Any n outputs read at most
     * slope * (n - 1) + window of them. */
    Span *reads;
    double slope, window;
    int64_t grain;    /* its kernel starts on a multiple of this many outputs */
    int band;         /* rows that it takes at once */
    int64_t chunk;    /* outputs per transposition */
    size_t over_read; /* bytes after a row that its kernel may read */

    Table table; /* only in an outline, which has nothing of what follows */

    Group *groups;
    Gather gather;
    int block; /* samples that the gather stores at a time */
    AcrossKernel across;
    AcrossKernel loading, storing; /* NULL, or for the caller's arrays (see Fusion) */
    GatherKernel gather_rows;
    TransposeKernel transpose, untranspose;

    Tiling tiling; /* of its output */
    Buffer input;
    /* If set, tiles follow each other along the axis, and the input that they share is kept. */
    bool slides;
    bool sparse;             /* the first pass, if it leaves many inputs unread */
    int64_t capacity, batch; /* positions that the input holds, and that it gains at a time */
} Pass;

struct cr_plan {
    Arena arena;
    const cr_tier *tier;
    bool is_outline;    /* as is every plan without a tier */
    int rank, row_axis; /* a row runs along that axis; tiles never cut the axes after it */
    int lead_axis;      /* the one before it that the input is expected to run along, or -1 */
    int most_pixel;     /* samples in those axes */
    Axis *axes;
    int pass_count;
    Pass *passes;

    cr_type type, out_type, float_type;
    size_t item_bytes, out_item_bytes;
    double cval, floor; /* `cval` is as the passes see it */
    bool blends;
    Blend blend;
    int bits;
    bool rounds_each_pass; /* in floating point; fixed point does it by storing bytes */
    bool takes_pivot, has_border;
    bool halves; /* so its passes serve only for arrays that the short cut cannot take */
    bool outgrows_cache;
    /* What the store still has to apply: NULL, or one entry per index of the channel axis. */
    double *gains, *offsets;
    bool requantises; /* they are in fixed point, with `store_shift` (see Requantisation) */
    int store_shift;
    int channel_axis; /* -1 if they have one entry */

    Tiling tiling; /* of the output */
    Buffer output;
    size_t columns_offset, scratch_bytes;
    double cycles; /* a rough estimate */
};

INLINE int64_t channel_count(const cr_plan *plan) {
    return plan->channel_axis < 0 ? 1 : plan->axes[plan->channel_axis].out_length;
}

/* Whether the first pass reads a buffer, however the caller holds the input. */
INLINE bool always_loads(const cr_plan *plan) {
    return plan->bits || plan->blends || plan->floor > -INFINITY ||
           plan->passes[0].input.type != plan->type;
}

INLINE int64_t reach(const Pass *pass, int64_t outputs) {
    return (int64_t)(pass->slope * (double)(outputs - 1) + pass->window) + 1;
}

INLINE Span inputs_of(const Pass *pass, Span outputs) {
    return (Span){pass->reads[outputs.lo].lo, pass->reads[outputs.hi - 1].hi};
}

/* An axis's table while the plan is made. */
typedef struct {
    Table table;
    Span *reads;
    int64_t widest, used; /* the most inputs of one output; the inputs of all */
    double taps;          /* per output, on average */
} Draft;

/* axes.c: builds each table, and turns what it can into addressing. Drafts are per axis. */
cr_status draft_axes(cr_plan *plan, const cr_recipe *recipe, Arena *temporary, Draft *drafts);
void choose_row_axis(cr_plan *plan);
cr_status set_map(cr_plan *plan, Axis *axis, int64_t *map, int64_t extent);
cr_status survey(cr_plan *plan, Axis *axis, Draft *draft);
cr_status skip_unread_inputs(cr_plan *plan, Axis *axis, Draft *draft);
cr_status map_into_table(cr_plan *plan, Axis *axis, Arena *temporary, Draft *draft);

/* blending.c: may change the tables, and add an axis for the weights. */
void plan_blend(cr_plan *plan, const cr_recipe *recipe, Draft *drafts);
void settle_blend(cr_plan *plan); /* once the precision is known */

/* engine/fusing.c: finds kernels for the first and last pass that also load and store. */
void fuse_stages(cr_plan *plan);

/* engine/halving.c */
bool only_halves(const cr_plan *plan, const Draft *drafts);

/* strategy.c: the cost model. */
typedef struct {
    Strategy strategy;
    double cycles;
    GatherSize gather;
    const cr_tier *gatherer;
} Choice;

/* A pass amid the others. */
typedef struct {
    const Draft *draft;
    Signature signature;
    double rows, channels; /* the samples before and after its axis */
    bool may_run_along;
} Setting;

Choice choose_strategy(const Setting *setting, const cr_tier *tier);
bool may_round(const Setting *setting); /* the same answer on every tier */
GatherShape gather_shape(const Setting *setting, const cr_tier *tier);
Setting setting_of(const cr_plan *plan, const Draft *drafts, const int *order, int position,
                   Arithmetic family);
/* Sorts the axes that have a pass. */
void choose_order(const cr_plan *plan, const Draft *drafts, Arithmetic family, int *order);
bool skips_unread(const cr_plan *plan, const Draft *drafts, const int *order, int axis);
int band_vectors(Arithmetic arithmetic, int64_t channels);

/* plan.c: what is left to do for a pass, and for a plan, once the arithmetic is settled. */
cr_status equip(cr_plan *plan, Arena *temporary, Pass *pass, const Setting *setting,
                const Table *table);
cr_status finish_plan(cr_plan *plan, Arena *temporary, Draft *drafts);

/* tiling.c */
cr_status choose_tiles(cr_plan *plan);
/* Cuts `size`, which starts as the plan's tile, until the output has about `count` tiles. */
void tile_for_threads(const cr_plan *plan, int64_t count, int64_t *size);

#endif
