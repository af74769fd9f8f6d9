/* The C interface of cyresample: compile a recipe into a plan, then run the plan on arrays.
 * src/cyresample/_model/_recipe.py defines what the fields of a stage and of a recipe mean. */
#ifndef CYRESAMPLE_H
#define CYRESAMPLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CR_MAX_RANK 64
#define CR_MAX_THREADS 1024
#define CR_MAX_WEIGHTS ((int64_t)1 << 29) /* per axis */

typedef enum {
    CR_OK,
    CR_NO_MEMORY,
    CR_TOO_LARGE,     /* an axis needs more than CR_MAX_WEIGHTS weights */
    CR_BAD_WEIGHTS,   /* an output's weights are not finite, or sum to zero */
    CR_FILTER_FAILED, /* the caller's filter returned false */
    CR_NOT_NUMBERS,   /* the recipe does arithmetic on CR_BYTES */
    CR_INTERRUPTED,
} cr_status;

typedef enum {
    CR_U8,
    CR_I8,
    CR_U16,
    CR_I16,
    CR_U32,
    CR_I32,
    CR_U64,
    CR_I64,
    CR_F16,
    CR_BF16,
    CR_F32,
    CR_F64,
    CR_BYTES, /* items that can only be copied */
} cr_type;

typedef enum {
    CR_RENORMALIZE,
    CR_EDGE,
    CR_CONSTANT,
    CR_REFLECT,
    CR_SYMMETRIC,
    CR_WRAP,
} cr_border;

typedef enum { CR_ROUND_ONCE, CR_STEPS_22_BIT, CR_STEPS_AXIS, CR_STEPS_OUTPUT } cr_stepwise;

typedef enum { CR_PROPAGATE, CR_OMIT_SIGNED, CR_OMIT_ABSOLUTE } cr_missing;

/* Replaces each of `count` distances by its weight. */
typedef bool (*cr_filter)(double *values, int64_t count, const void *context);

/* One linear map along an axis: explicit taps if `weights` is set, or else a sampled kernel. */
typedef struct {
    int64_t source, length;
    cr_border border;

    const char *kernel; /* a built-in name, or NULL for `filter` */
    double radius, parameters[2];
    cr_filter filter;
    const void *context;
    double origin, step, unit, width;
    const double *positions;

    const double *weights;
    int64_t taps, weights_pitch; /* a pitch of 0 gives every output the same weights */
    const int64_t *starts;       /* or NULL for first + stride * output */
    int64_t first, stride;
} cr_stage;

typedef struct {
    int64_t length; /* of the input */
    int stage_count;
    const cr_stage *stages;
    int turn; /* in an ordered recipe, passes run by rising turn */
} cr_axis;

typedef struct {
    int rank;
    const cr_axis *axes;
    cr_type type, out_type;
    size_t item_bytes; /* of CR_BYTES */
    double cval, gain, offset;
    int channel_axis;
    const double *gains, *offsets; /* per channel; both or neither; they replace the scalars */
    double floor;                  /* -INFINITY for none */
    int bits;
    cr_stepwise stepwise;
    bool ordered, transposed;
    bool alpha; /* These three are a Blend; all zero for none. */
    double white;
    cr_missing missing;
    int lead;                  /* 0, or see cr_plan_lead */
    bool wide;                 /* sums are float64 even where float32 would serve */
    bool (*interrupted)(void); /* as in a cr_call; a batch's recipes have none */
    int home;                  /* as in a cr_call */
} cr_recipe;

typedef struct {
    void *data;
    const ptrdiff_t *strides; /* in bytes */
    bool swapped;             /* in the other byte order */
} cr_array;

typedef struct {
    cr_array input, output;
    int threads;
    double low, high; /* the clamp; infinite for none */
    uint64_t pivot;   /* see cr_summary.takes_pivot */
    /* Optional. Asked on the calling thread a few times a second; true abandons the run. */
    bool (*interrupted)(void);
    /* Optional, for a plan that omits: a byte per sample, which is not 0 if that is missing. */
    cr_array input_mask, output_mask;
    bool mends;       /* computes only the outputs that output_mask marks already */
    bool *overflowed; /* Optional. Set to whether any float did, perhaps only in a spare lane. */
    int home; /* 0, but for the threads of a batch, which each keep their own scratch memory */
} cr_call;

typedef struct {
    size_t bytes;
    int useful_threads, passes;
    /* Doubles cannot hold every 64-bit integer. If the plan keeps a flat field, a run may work on
     * the differences from a value that the caller picks near the data. */
    bool takes_pivot;
    bool has_border;  /* a constant one, whose value counts from the pivot too */
    bool blends;      /* false if the recipe only picks samples, whatever its Blend */
    bool leaves_gaps; /* some outputs that have support may still come out missing */
} cr_summary;

typedef struct cr_tier cr_tier;
typedef struct cr_plan cr_plan;

/* The instruction sets that this processor runs, fastest first; NULL after the last. */
const cr_tier *cr_tier_at(int index);
const char *cr_tier_name(const cr_tier *tier);

/* A plan keeps no pointer into its recipe. It is never written again, so threads may share it.
 * With a NULL tier it holds only maps, tables and arithmetic, for another engine to run. */
cr_status cr_plan_create(const cr_recipe *recipe, const cr_tier *tier, cr_plan **plan);
void cr_plan_destroy(cr_plan *plan);
cr_summary cr_plan_summary(const cr_plan *plan);
void cr_plan_describe(const cr_plan *plan, int pass, char *text, size_t capacity);
/* A plan takes any strides, but its tiles suit C order. Unless this returns 0, the same recipe with
 * that `lead` gives the same bits sooner, as its tiles are long on axis `lead - 1`. */
int cr_plan_lead(const cr_plan *plan, const cr_array *input);
cr_status cr_plan_run(const cr_plan *plan, const cr_call *call);

/* An outline is a plan that cannot run. Each window of it is a plan for a part of its output, which
 * computes with the whole's weights, order and arithmetic. An outline must outlive its windows. */
cr_status cr_plan_outline(const cr_recipe *recipe, const cr_tier *tier, cr_plan **outline);
/* Output o of an axis reads counts[o] inputs from starts[o] on, modulo the input's length. */
void cr_outline_reads(const cr_plan *outline, int axis, int64_t *starts, int64_t *counts);

/* A pass as a job of its own, and the type that it stores. Axes that only pick samples go with the
 * first step. Returns how many there are: none if the passes cannot be parted. */
typedef struct {
    int axis;
    cr_type type;
} cr_step;
int cr_outline_steps(const cr_plan *outline, cr_step *steps);

/* The output array holds `count` outputs from `start` on. The input array holds the inputs `held`,
 * which rise and include all that those read; NULL is for an axis that passes through unchanged.
 * An axis of channels with alpha must be whole. */
typedef struct {
    int64_t start, count;
    const int64_t *held;
    int64_t held_count;
} cr_window_axis;
/* A `step` of -1 stands for all of them at once. */
cr_status cr_plan_window(const cr_plan *outline, const cr_window_axis *axes, int step,
                         cr_plan **plan);

/* A batch: the threads share its jobs, and `interrupted` is as in a cr_call. */
typedef struct {
    const cr_recipe *recipe;
    cr_plan *plan;
    cr_call call; /* the batch sets its `threads` and `interrupted` */
    cr_status status;
} cr_job;
/* Sets each job's plan and status from its recipe. The result is CR_OK or CR_INTERRUPTED. */
cr_status cr_batch_create(cr_job *jobs, int64_t count, const cr_tier *tier, int threads,
                          bool (*interrupted)(void));
cr_status cr_batch_run(cr_job *jobs, int64_t count, int threads, bool (*interrupted)(void));

/* Weighs the colours of 8-bit RGBA pixels by their alpha, or undoes that, in place. */
void cr_premultiply(const cr_tier *tier, bool undo, void *pixels, int64_t count);

/* One axis of a vote: `source` cells and `length` outputs span the same interval. The output array
 * holds `count` outputs from `start` on, and the input array the cells that those overlap. */
typedef struct {
    int64_t source, length, start, count;
} cr_vote_axis;

/* Gives each output the integer id that covers most of it, or the smallest of those that tie. It is
 * quickest if the axes are in memory order. The call's clamp and pivot are not used. */
cr_status cr_vote(const cr_tier *tier, cr_type type, int rank, const cr_vote_axis *axes,
                  const cr_call *call);

/* Adds the weights of an axis to a row-major (outputs, inputs) matrix. */
cr_status cr_axis_matrix(const cr_axis *axis, double *matrix);

#endif
