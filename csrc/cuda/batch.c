/* Many calls as one launch. Their parts and their plans' tables go to the device as one block. */
#include "host.h"

typedef struct Batch {
    const cr_cuda_job *jobs;
    int64_t count;
    Launch launch;
} Batch;

static size_t parts_bytes(int64_t count) {
    return (size_t)round_up(count * (int64_t)sizeof(Part), CHUNK);
}

static bool has_new_plan(const cr_cuda_job *jobs, int64_t index) {
    return !index || jobs[index].plan != jobs[index - 1].plan;
}

cudaError_t lay_out_batch(const cr_cuda_plan *whole, const char *tables, int processors) {
    Batch *batch = whole->batch;
    const int share = (int)divide_up(processors, batch->count);
    size_t offset = 0, end = parts_bytes(batch->count);
    int64_t blocks = 0, shared_bytes = 0;
    for (int64_t i = 0; i < batch->count; i++) {
        const cr_cuda_job *job = &batch->jobs[i];
        if (has_new_plan(batch->jobs, i)) {
            memcpy(whole->tables + end, job->plan->tables, job->plan->bytes);
            offset = end, end += job->plan->bytes;
        }
        Part *part = (Part *)whole->tables + i;
        const size_t needed = lay_out_part(job->plan, job->call, tables + offset, share, part);
        shared_bytes = max_int(shared_bytes, (int64_t)needed);
        part->first_block = (unsigned)blocks;
        if ((blocks += part->blocks) > INT32_MAX)
            return cudaErrorInvalidConfiguration;
    }
    batch->launch = (Launch){(unsigned)blocks, (size_t)shared_bytes, NULL};
    return cudaSuccess;
}

cudaError_t queue_batch(const cr_cuda_plan *whole, const char *tables, cudaStream_t stream) {
    Launch launch = whole->batch->launch;
    launch.stream = stream;
    return launch_batch(&(BatchJob){(const Part *)tables, whole->batch->count}, launch);
}

int cr_cuda_run_batch(const cr_cuda_job *jobs, int64_t count, int device, void *stream) {
    size_t bytes = parts_bytes(count);
    for (int64_t i = 0; i < count; i++) {
        if (!fits_in_a_part(jobs[i].plan->plan) || jobs[i].call->clips)
            return cudaErrorNotSupported;
        bytes += has_new_plan(jobs, i) ? jobs[i].plan->bytes : 0;
    }
    if (!count)
        return cudaSuccess;
    cr_cuda_plan *whole = malloc(sizeof *whole);
    if (!whole)
        return cudaErrorMemoryAllocation;
    Batch batch = {jobs, count, {0, 0, NULL}};
    *whole = (cr_cuda_plan){.tables = aligned_alloc(CHUNK, bytes), .bytes = bytes, .batch = &batch};
    const cr_cuda_call call = {.device = device, .stream = stream};
    const int error = whole->tables ? cr_cuda_run(whole, &call) : (int)cudaErrorMemoryAllocation;
    cr_cuda_plan_destroy(whole);
    return error;
}
