/* The host's side of the CUDA target. */
#ifndef CR_CUDA_HOST_H
#define CR_CUDA_HOST_H

#include "../engine/view.h"
#include "cyresample_cuda.h"
#include "jobs.h"

#define TRY_CUDA(call)                                                                             \
    do {                                                                                           \
        const cudaError_t error_ = (call);                                                         \
        if (error_ != cudaSuccess)                                                                 \
            return error_;                                                                         \
    } while (0)

/* Where a pass's table lies among the plan's. */
typedef struct {
    size_t windows, reads, weights;
    int pitch;
    double taps; /* per output, on average */
} PackedPass;

/* The plan's tables on one device. */
typedef struct Upload {
    struct Upload *next;
    struct Device *device;
    char *tables;
    bool stays; /* for good: a CUDA graph may read them at any time */
} Upload;

struct cr_cuda_plan {
    const cr_plan *plan;
    cr_type sum;    /* CR_I32, CR_F32 or CR_F64 */
    cr_type stored; /* the same, unless bytes that were rounded stepwise are scaled or converted */
    /* All tables, in one block that goes to a device as it is. The rest are offsets into it. */
    char *tables;
    size_t bytes, scaling, maps[CR_MAX_RANK];
    PackedPass passes[CR_MAX_RANK];
    Upload *uploads;
    /* A batch passes for a plan that runs once. It has only this, its tables and its uploads. */
    struct Batch *batch;
};

/* tables.c */
cudaError_t pack_tables(cr_cuda_plan *packed);
Filter filter_of(const cr_cuda_plan *packed, const char *tables, int pass);
Number number_of(double x);

/* tiling.c: sets the tiles of a job whose axes are set, and the launch's blocks and shared memory.
 * False if no tile fits, which does not depend on the count of multiprocessors. */
bool choose_cuda_tiles(const cr_cuda_plan *packed, int processors, bool down_first, TileJob *job,
                       Launch *launch);

/* schedule.c: queues a call's kernels. `tables` are those on its device, which is current. */
cudaError_t queue_kernels(const cr_cuda_plan *packed, const cr_cuda_call *call, const char *tables,
                          int processors);
/* Sets all of a part but its first block, and returns the shared memory that it needs. */
size_t lay_out_part(const cr_cuda_plan *packed, const cr_cuda_call *call, const char *tables,
                    int processors, Part *part);
bool fits_in_a_part(const cr_plan *plan);

/* batch.c: fills the host's copy of a batch's tables, once it is known where they will lie. */
cudaError_t lay_out_batch(const cr_cuda_plan *whole, const char *tables, int processors);
cudaError_t queue_batch(const cr_cuda_plan *whole, const char *tables, cudaStream_t stream);

#endif
