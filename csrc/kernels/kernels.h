/* What a tier offers the engine, and the packed weights that its kernels read.
 *
 * Kernels know nothing of filters, borders or conventions. They write exactly the samples asked
 * for. They may read past the end of a row as each one states, and the engine sees to it that
 * those bytes exist; their values reach no result. */
#ifndef CR_KERNELS_H
#define CR_KERNELS_H

#include "../base.h"
#include "vote.h"

/* How a pass forms bias + sum(weight * sample). In fixed point, CR_I16 samples hold the 8-bit
 * value minus its midpoint, with fraction bits, and the sum is shifted right before it is stored.
 */
typedef enum {
    ROUNDED,     /* int16 sums of products that are each rounded: fastest, for few taps */
    PAIRED,      /* exact int32 sums of int16 weights, two taps at a time */
    PAIRED_WIDE, /* the same, with weights in two int16 parts */
    FLOAT32,
    FLOAT64,
    UNFUSED32, /* without fused multiply-add, so that every tier gives the same bits */
    UNFUSED64,
    COPY, /* each output byte is one input byte */
} Arithmetic;

enum {
    MAX_PAIRED_WEIGHT = 0x7f7f, /* so that it also fits two signed bytes */
    WIDE_SHIFT = 12,            /* a wide weight is low + (high << WIDE_SHIFT) */
};

INLINE bool is_paired(Arithmetic a) { return a == PAIRED || a == PAIRED_WIDE; }
INLINE bool is_fixed(Arithmetic a) { return a <= PAIRED_WIDE; }

/* The type of the samples between passes. */
INLINE cr_type work_type(Arithmetic a) {
    return is_fixed(a)                      ? CR_I16
           : a == COPY                      ? CR_U8
           : a == FLOAT32 || a == UNFUSED32 ? CR_F32
                                            : CR_F64;
}

/* The size of one sum. */
INLINE int sum_bytes(Arithmetic a) { return is_paired(a) ? 4 : type_bytes(work_type(a)); }

typedef struct {
    Arithmetic arithmetic;
    cr_type from, to;
} Signature;

/* The usual integers, which passes in floating point can gather as they are. */
INLINE bool is_widened(Signature s) {
    return (s.arithmetic == FLOAT32 || s.arithmetic == FLOAT64) &&
           (s.from == CR_U8 || s.from == CR_U16 || s.from == CR_I16);
}

/* A weight, pair of weights or bias, ready to be copied to every element of a vector. */
typedef union {
    int16_t i16[4]; /* ROUNDED: twice. PAIRED: two weights. PAIRED_WIDE: two low, two high parts. */
    uint32_t u32[2];
    uint64_t u64;
    float f32;
    double f64;
} Weight;

/* Across rows: each output row is a weighted sum of whole input rows. */

enum { MAX_GROUP = 4 };

/* A row, or a pair of rows. The weights of a group's outputs follow it. */
typedef struct {
    int64_t row;
    int32_t partner;  /* from that row */
    uint32_t outputs; /* a bit for each that gives it a weight */
} Tap;

INLINE int weight_bytes(Arithmetic a) { return a == PAIRED_WIDE || sum_bytes(a) == 8 ? 8 : 4; }
INLINE int tap_bytes(Arithmetic a, int group) { return (int)sizeof(Tap) + group * weight_bytes(a); }

/* Neighbouring outputs, which share the loading and widening of the rows that they read. Taps come
 * in the order of their rows. */
typedef struct {
    char *taps, *end;
    Weight biases[MAX_GROUP];
} Group;

/* A load or store stage that a pass in floating point does in its registers, which spares the
 * samples a trip through a buffer. Rows hold whole pixels. */
typedef enum {
    NOT_FUSED,
    WEIGHS_BY_ALPHA,     /* begins a Blend of bytes */
    PAIRS_WITH_PRESENCE, /* begins a Blend that omits NaN, with no lift or scale */
    FINISHES_ALPHA,      /* these finish a Blend of bytes */
    FINISHES_LIGHT,
    NARROWS_TO_U16, /* these convert float32 */
    NARROWS_TO_I16,
    NARROWS_TO_F16,
    SPLITS_PLANES, /* scales three channels of float32, and stores each in a plane */
} Fusion;

enum { SHORTEST_FUSED_ROW = 64 }; /* samples */

typedef struct {
    const Group *groups;
    int shift;
    Span outputs; /* starts on a group */
    Address from, to;
    ptrdiff_t from_step, to_step; /* between rows */
    int64_t length;               /* samples in a row; one shorter than a vector is read as one */
    ptrdiff_t ahead, to_ahead;    /* how far to prefetch the input and the output, or 0 */
    const double *bounds;         /* NULL, or a low and a high one for floats */
    ptrdiff_t plane_step;         /* the rest is for SPLITS_PLANES */
    float gains[3], offsets[3];
} AcrossJob;

/* Along rows, by gathering: the elements of a vector are neighbouring outputs of one row.
 *
 * A part serves those elements whose first taps lie in one window of the input (one per lane, if
 * split). It is a vector of byte indices into the window, then the weights of each step. A step
 * moves the window on by one tap, a pair or a quad, so the indices stay the same.
 *
 * Weights too wide for one multiplication come as several digits, a vector for each, lowest first.
 * Quads multiply bytes by bytes; their sums are those of pairs, for half of the shuffles. */

enum { MAX_VECTOR_BYTES = 64, NO_BYTE = 0x80, GATHER_ROWS = 4, MAX_DIGITS = 3 };

INLINE int weight_digits(Arithmetic a, bool quads) {
    return a == COPY ? 0 : 1 + (a == PAIRED_WIDE) + quads;
}
INLINE int digit_bits(bool quads) { return quads ? 8 : WIDE_SHIFT; }

typedef struct {
    const int64_t *first_part; /* per vector of sums, and one more; vectors come in twos */
    const int64_t *windows;    /* per part, the byte offset of each of its windows */
    const char *parts;
    const char *biases;
    ptrdiff_t bias_step; /* per vector of sums; 0 if all are the same */
    int steps, step_bytes;
    /* Narrowing alternates between the lanes of two vectors. In fixed point, a split table deals
     * out its elements to match. */
    bool split;
    bool quads;
    bool single; /* every vector has one part */
} Gather;

typedef struct {
    const Gather *gather;
    int shift;
    Span samples; /* of the output rows, in whole pairs of vectors */
    /* GATHER_ROWS each. Reads reach steps * step_bytes and a window past the last tap. */
    const Address *from, *to;
} GatherJob;

/* Along rows, by transposing: sample i of each row of a band goes to the vector at i * step, so
 * that a pass across those vectors filters along the rows. */
typedef struct {
    const Address *rows; /* as many as a vector has elements of the work type */
    Span samples;        /* transposing reads and fills a multiple of 32 bytes of each row */
    char *columns;       /* the first of those samples */
    ptrdiff_t step;
    int shift; /* for int16 on its way back to bytes */
} TransposeJob;

/* For the load stage: unit i of the bytes of line k becomes unit k of row i. */
enum { MIN_TURNED_BYTES = MAX_VECTOR_BYTES / 2 };

typedef struct {
    const Address *lines, *rows;
    int64_t line_count;
    Span bytes; /* at least MIN_TURNED_BYTES */
    int unit;   /* 1, 2, 4 or 8 bytes */
} TurnJob;

/* Halving: each output pixel is the mean of two neighbours in each of 1, 2 or 4 rows. Pyramids
 * make it the commonest resize, and its arithmetic is so slight that buffers would cost more. The
 * result has the bits that passes along the outer axes first would give. */

enum { MAX_HALVED_ROWS = 4, MAX_HALVED_PIXEL_BYTES = 8 };

typedef struct {
    Address from[MAX_HALVED_ROWS], to; /* the outermost axis alternates fastest */
    int count, pixel_bytes;
    int64_t bytes; /* of an output row: at least a vector */
    int64_t lines; /* output rows */
    ptrdiff_t from_step, to_step, ahead;
} HalveJob;

typedef void (*AcrossKernel)(const AcrossJob *job);
typedef void (*GatherKernel)(const GatherJob *job);
typedef void (*TransposeKernel)(const TransposeJob *job);
typedef void (*HalveKernel)(const HalveJob *job);

/* Replaces each distance, given in units of 1 / width, by a built-in filter's weight. */
typedef void (*FilterKernel)(double *values, int64_t count, double width, const double *parameters);

/* Samples are averaged as light, or under weights of their own, or both. A weight is a pixel's last
 * channel: its alpha, or a 0 or 1 that is put beside each sample that may be missing.
 *
 *     in the passes:  (light(colour) + lift) * weight,  weight * weight_scale
 *
 * `lift` and `weight_scale` make those two the same number on a constant border. */
typedef struct {
    cr_type type;
    int channels; /* with the weight, or 0 if there is none */
    bool omits;
    bool bytes;   /* uint8 to uint8, as light or as RGBA; it loads uint16, and stores bytes */
    double white; /* the sample that stands for sRGB's 1, or 0 if samples are not sRGB */
    double lift, weight_scale;
    double least_weight; /* an output needs more, or else it is missing */
} Blend;

enum { MAX_BLENDED = 768 }; /* samples at a time, unless they are bytes */

/* In a Blend of bytes, the darkest levels are 16 apart. */
#define LIGHT_OF_WHITE (16 * 255 * 12.92)

/* `count` is that of the caller's samples. A mask may be NULL. */
typedef struct {
    void (*begin)(const Blend *blend, char *to, const char *from, int64_t count, const char *mask);
    void (*finish)(const Blend *blend, char *to, const char *from, int64_t count, char *mask);
} Blenders;

/* Each step of a shuffle reads a whole window and stores a whole window. */
typedef struct {
    char index[MAX_VECTOR_BYTES];
    ptrdiff_t from_step, to_step;
} Shuffle;

typedef struct {
    char *planes[4];
    int channels;                  /* 2 to 4 */
    int item_bytes;                /* 1, 2 or 4 */
    const double *gains, *offsets; /* NULL, or per plane for three of float32 that are split */
} Planes;

typedef struct {
    void (*shuffle)(const Shuffle *shuffle, char *to, Address from, int64_t steps);
    void (*split_planes)(const Planes *to, char *from, int64_t pixels);
    void (*merge_planes)(const Planes *from, char *to, int64_t pixels);
} Rearrangers;

/* Converts dense samples; one of the two types is CR_F32 or CR_F64. */
typedef struct {
    cr_type from, to;
    double low, high; /* for the result; whole and within range if that is an integer */
    uint64_t pivot;   /* 64-bit integers are this much more than the floats */
} Conversion;

typedef struct {
    void (*convert)(const Conversion *conversion, char *to, const char *from, int64_t count);
    void (*clamp_integers)(const Conversion *bounds, char *to, const char *from, int64_t count);
    void (*extend_bits)(cr_type type, int bits, char *to, const char *from, int64_t count);
    void (*scale)(cr_type type, char *to, const char *from, int64_t count, const char *gains,
                  const char *offsets);
    /* From int16 to bytes (see Requantisation). The gains and offsets fill two vectors at least. */
    void (*requantise)(cr_type type, int shift, char *to, const char *from, int64_t count,
                       const char *gains, const char *offsets);
    void (*round_doubles)(double *samples, int64_t count, double low, double high); /* half away */
    void (*swap_bytes)(int item_bytes, char *to, const char *from, int64_t count);
    void (*premultiply)(char *pixels, int64_t count);
    void (*unpremultiply)(char *pixels, int64_t count);
} Converters;

struct cr_tier {
    const char *name;
    int vector_bytes, window_bytes;
    int group; /* outputs in one */
    bool planar_pairs, quads;
    /* These return NULL for types that they do not take; the engine then converts first. */
    AcrossKernel (*across)(Signature signature);
    AcrossKernel (*fused_across)(Arithmetic arithmetic, Fusion fusion);
    GatherKernel (*gather)(Signature signature);
    TransposeKernel (*transpose)(cr_type type);
    TransposeKernel (*untranspose)(cr_type type);
    HalveKernel (*halve)(cr_type type);
    FilterKernel (*filter)(const char *name);
    void (*turn)(const TurnJob *job);
    const Blenders *blenders;
    const Rearrangers *rearrangers;
    const Converters *converters;
    const Voters *voters;
};

#endif
