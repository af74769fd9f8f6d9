/* What the host code, which is C, hands to the kernels. A job is a kernel's only parameter. */
#ifndef CR_CUDA_JOBS_H
#define CR_CUDA_JOBS_H

#include <cuda_runtime_api.h>

#include "../base.h"

enum {
    THREADS = 256, /* in every block */
    LANES = 4,     /* sums that a thread of a tile forms with the same weights */
    CHUNK = 16,    /* bytes in the widest load */
    /* Every device grants this much without an opt-in, and more would leave it fewer blocks. */
    MAX_SHARED_BYTES = 48 << 10,
    MAX_TILE_ROWS = 64,
    MAX_TILE_SAMPLES = 1 << 14, /* in a row */
};

/* Sums are CR_I32, CR_F32 or CR_F64. A constant comes in each of these types. */
typedef struct {
    int32_t i32;
    float f32;
    double f64;
} Number;

/* One output of a pass. Its bias is weights[first], and its weights follow at the filter's pitch.
 */
typedef struct __attribute__((aligned(CHUNK))) {
    int64_t start;
    int32_t count, first;
} Window;

/* A pass: its table, and how it forms a sum and finishes it. */
typedef struct {
    const Window *windows;
    const Span *reads;
    const void *weights; /* of the sums' type */
    int pitch;
    bool rounds_products; /* integers to 15 bits fewer; floats by not fusing them with the sum */
    bool rounds_sums;     /* for doubles; integers always shift, saturate and gain the midpoint */
    int shift, midpoint;
    Number least, most;
} Filter;

typedef struct {
    const char *data;
    cr_type type;
    int bits;
    Number floor;
} Source;

typedef struct {
    char *data;
    cr_type type;
    cr_type via;         /* CR_F32 or CR_F64 turns integer sums into that type first */
    const void *scaling; /* NULL, or a gain and an offset per channel, of the sums' type by then */
    int shift;           /* of integer scaling: see Requantisation in table/fixed.h */
    Number low, high;
} Target;

/* An axis, or several that lie in memory as one. */
typedef struct {
    int64_t length;
    int64_t from, to, channel; /* the steps in the source, in the target and in the scaling */
    const int64_t *map;        /* from positions to the source's, or NULL */
    bool filtered;             /* positions in the source come from a window */
} Dim;

typedef struct {
    int64_t size;
    int count;
    Dim dims[CR_MAX_RANK + 1]; /* innermost first; a copy adds one for the pieces of an item */
} Space;

/* pass.cu: a thread for each output. If the filter has no windows, samples are only converted. */
typedef struct {
    Source source;
    Target target;
    Filter filter;
    Dim along;
    Space space;
} PassJob;

typedef struct {
    const char *from;
    char *to;
    int bytes; /* of a piece: a power of two, at most CHUNK */
    Space space;
} CopyJob;

/* tile.cuh: two passes, with a block for each tile of the output. The source's rows are dense, with
 * `extent` pixels of `channels`. */
typedef struct {
    const char *source;
    Target target;
    Filter down, along;
    Dim y, x, channels;
    int64_t extent;
    bool dense_target; /* its rows are dense too */
    int height, width; /* of a tile */
    unsigned tiles_down, tiles_along;
    Space images;
} TileJob;

/* batch.cu: up to two passes, with a thread for each output, which works out again the results of
 * the first pass that it needs. In the space, the second pass's axis does not move the source. */
typedef struct {
    PassJob first;
    Filter second; /* it has no windows, if there is none */
    Dim along;     /* its axis */
    int64_t inner; /* the size of the space within that axis */
} DirectJob;

typedef struct {
    unsigned first_block, blocks;
    cr_type source, sum;
    bool has_tiles, down_first;
    union {
        TileJob tiles;
        DirectJob direct;
    };
} Part;

typedef struct {
    const Part *parts; /* on the device, by rising blocks */
    int64_t count;
} BatchJob;

/* clip.cu. Block b writes the least and the greatest value that it saw to found[2b] and after. */
typedef struct {
    Source source;
    double *found;
    Space space;
} ExtremesJob;

typedef struct {
    Target target;
    const double *input, *result; /* their extremes; the second only if there is a cval */
    double gain, cval;
    Space space;
} ClipJob;

typedef struct {
    unsigned blocks;
    size_t shared_bytes;
    cudaStream_t stream;
} Launch;

#ifdef __cplusplus
extern "C" {
#endif

cudaError_t launch_pass(cr_type sum, const PassJob *job, Launch launch);
cudaError_t launch_copy(const CopyJob *job, Launch launch);
bool has_tile_kernel(cr_type source, cr_type sum);
cudaError_t launch_tiles(cr_type source, cr_type sum, bool down_first, const TileJob *job,
                         Launch launch);
bool has_batch_tiles(cr_type source, cr_type sum);
cudaError_t launch_batch(const BatchJob *job, Launch launch);
cudaError_t launch_extremes(const ExtremesJob *job, Launch launch);
cudaError_t launch_clip(const ClipJob *job, Launch launch);

#ifdef __cplusplus
}
#endif

#endif
