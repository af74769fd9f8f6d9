/* The C interface of the CUDA target: run a plan that was made without a tier on a device.
 * Functions that can fail return a cudaError_t, which is 0 on success. */
#ifndef CYRESAMPLE_CUDA_H
#define CYRESAMPLE_CUDA_H

#include "../include/cyresample.h"

typedef struct cr_cuda_plan cr_cuda_plan;

typedef struct {
    /* In native byte order. Numbers lie at multiples of their size. */
    cr_array input, output;
    double low, high; /* the clamp; infinite for none */

    /* scikit-image's clip: keep the result within the input's extremes times `gain`. That range
     * widens to `cval` if the result reaches it; NaN stands for no cval. */
    bool clips;
    double gain, cval;

    int device;
    void *stream;  /* a cudaStream_t of that device */
    void *scratch; /* cr_cuda_scratch_bytes of its memory, at a multiple of 16 */
} cr_cuda_call;

int cr_cuda_device_count(int *count);
const char *cr_cuda_error_name(int error);
const char *cr_cuda_error_text(int error);
bool cr_cuda_is_out_of_memory(int error);

/* `plan` must outlive the result, which threads may share. This does not touch a device. */
int cr_cuda_plan_create(const cr_plan *plan, cr_cuda_plan **created);
/* Does not wait: a device's tables are freed after the work that has been queued with them. */
void cr_cuda_plan_destroy(cr_cuda_plan *plan);
/* The size of the tables, on the host and again on each device that has run the plan. */
size_t cr_cuda_plan_bytes(const cr_cuda_plan *plan);

/* False if the call would compute with 64-bit integers, which can only be copied. */
bool cr_cuda_takes(const cr_cuda_plan *plan, const cr_cuda_call *call);
/* Depends on the strides and on `clips`. SIZE_MAX if no memory could hold it. */
size_t cr_cuda_scratch_bytes(const cr_cuda_plan *plan, const cr_cuda_call *call);

/* Queues the work on the call's stream. The first call on a device waits for the upload of the
 * tables, which has a stream of its own. */
int cr_cuda_run(cr_cuda_plan *plan, const cr_cuda_call *call);
/* For dense arrays of these sizes on the host: copies to the current device and back, and waits.
 * The call's device, stream and scratch are ignored. */
int cr_cuda_run_from_host(cr_cuda_plan *plan, const cr_cuda_call *call, size_t input_bytes,
                          size_t output_bytes);

typedef struct {
    const cr_cuda_plan *plan; /* of at most two passes, and with no 64-bit integers */
    const cr_cuda_call *call; /* only its arrays and its clamp count, and it does not clip */
} cr_cuda_job;

/* Queues one launch for all the jobs, whose outputs must not overlap. It needs no scratch memory,
 * and waits for the upload of their tables. Samples always pass through sums, so NaN may change
 * its bits. */
int cr_cuda_run_batch(const cr_cuda_job *jobs, int64_t count, int device, void *stream);

#endif
