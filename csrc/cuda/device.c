/* Devices, streams and the life of a plan's tables.
 *
 * Nothing here waits for the caller's stream. Tables go up on a stream of their own, and are
 * complete before any kernel is queued, so every stream may read them. They are freed on a second
 * stream, which is made to wait for each launch. */
#include <pthread.h>

#include "host.h"

typedef struct Device {
    struct Device *next;
    int index, processors;
    cudaStream_t uploading, freeing;
    cudaEvent_t launched;
} Device;

/* Guards the devices, their events, and every plan's uploads. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Device *devices;

int cr_cuda_device_count(int *count) { return cudaGetDeviceCount(count); }
const char *cr_cuda_error_name(int error) { return cudaGetErrorName(error); }
const char *cr_cuda_error_text(int error) { return cudaGetErrorString(error); }
bool cr_cuda_is_out_of_memory(int error) { return error == cudaErrorMemoryAllocation; }

static cudaError_t first_error(cudaError_t a, cudaError_t b) { return a != cudaSuccess ? a : b; }

/* The state of the calling thread, while it works on a device for us. */
typedef struct {
    int device, previous;
    enum cudaStreamCaptureMode mode;
} Visit;

/* While a graph is being captured, work on other streams is allowed only in the relaxed mode. */
static cudaError_t enter(Visit *visit, int device) {
    *visit = (Visit){device, device, cudaStreamCaptureModeRelaxed};
    TRY_CUDA(cudaGetDevice(&visit->previous));
    TRY_CUDA(cudaThreadExchangeStreamCaptureMode(&visit->mode));
    const cudaError_t error = visit->previous == device ? cudaSuccess : cudaSetDevice(device);
    if (error != cudaSuccess)
        cudaThreadExchangeStreamCaptureMode(&visit->mode);
    return error;
}

static cudaError_t leave(Visit *visit) {
    const cudaError_t error = cudaThreadExchangeStreamCaptureMode(&visit->mode);
    return visit->previous == visit->device ? error
                                            : first_error(error, cudaSetDevice(visit->previous));
}

/* What a failure leaves unmade, the next call makes. */
static cudaError_t find_device(int index, Device **found) {
    Device *device = devices;
    while (device && device->index != index)
        device = device->next;
    if (!device) {
        if (!(device = malloc(sizeof *device)))
            return cudaErrorMemoryAllocation;
        *device = (Device){.next = devices, .index = index};
        devices = device;
    }
    if (!device->processors)
        TRY_CUDA(
            cudaDeviceGetAttribute(&device->processors, cudaDevAttrMultiProcessorCount, index));
    if (!device->uploading)
        TRY_CUDA(cudaStreamCreateWithFlags(&device->uploading, cudaStreamNonBlocking));
    if (!device->freeing)
        TRY_CUDA(cudaStreamCreateWithFlags(&device->freeing, cudaStreamNonBlocking));
    if (!device->launched)
        TRY_CUDA(cudaEventCreateWithFlags(&device->launched, cudaEventDisableTiming));
    *found = device;
    return cudaSuccess;
}

static cudaError_t send_tables(const cr_cuda_plan *plan, const Device *device, void **tables) {
    const cudaStream_t stream = device->uploading;
    TRY_CUDA(cudaMallocAsync(tables, plan->bytes, stream));
    cudaError_t error =
        plan->batch ? lay_out_batch(plan, *tables, device->processors) : cudaSuccess;
    if (error == cudaSuccess)
        error = cudaMemcpyAsync(*tables, plan->tables, plan->bytes, cudaMemcpyHostToDevice, stream);
    error = first_error(error, cudaStreamSynchronize(stream));
    if (error != cudaSuccess)
        cudaFreeAsync(*tables, stream);
    return error;
}

static cudaError_t find_upload(cr_cuda_plan *plan, int index, Upload **found) {
    for (*found = plan->uploads; *found; *found = (*found)->next)
        if ((*found)->device->index == index)
            return cudaSuccess;
    Device *device;
    TRY_CUDA(find_device(index, &device));
    Upload *upload = malloc(sizeof *upload);
    void *tables;
    const cudaError_t error =
        upload ? send_tables(plan, device, &tables) : cudaErrorMemoryAllocation;
    if (error != cudaSuccess) {
        free(upload);
        return error;
    }
    *upload = (Upload){plan->uploads, device, tables, false};
    *found = plan->uploads = upload;
    return cudaSuccess;
}

/* Keeps the tables until what is now on `stream` has run. A wait holds on to the event as it was
 * then, so one event serves every launch. */
static cudaError_t free_after(const Upload *upload, cudaStream_t stream, bool *is_captured) {
    enum cudaStreamCaptureStatus status;
    TRY_CUDA(cudaStreamIsCapturing(stream, &status));
    if ((*is_captured = status != cudaStreamCaptureStatusNone))
        return cudaSuccess;
    TRY_CUDA(cudaEventRecord(upload->device->launched, stream));
    return cudaStreamWaitEvent(upload->device->freeing, upload->device->launched, 0);
}

static cudaError_t run_on_current_device(cr_cuda_plan *plan, const cr_cuda_call *call) {
    Upload *upload;
    pthread_mutex_lock(&lock);
    cudaError_t error = find_upload(plan, call->device, &upload);
    pthread_mutex_unlock(&lock);
    TRY_CUDA(error);

    /* Even if a launch fails, those before it are on their way. */
    error = plan->batch ? queue_batch(plan, upload->tables, call->stream)
                        : queue_kernels(plan, call, upload->tables, upload->device->processors);
    bool is_captured = false;
    pthread_mutex_lock(&lock);
    const cudaError_t ordering = free_after(upload, call->stream, &is_captured);
    upload->stays |= is_captured || ordering != cudaSuccess;
    pthread_mutex_unlock(&lock);
    return first_error(error, ordering);
}

int cr_cuda_run(cr_cuda_plan *plan, const cr_cuda_call *call) {
    if (!plan->batch && !cr_cuda_takes(plan, call))
        return cudaErrorNotSupported;
    Visit visit;
    TRY_CUDA(enter(&visit, call->device));
    const cudaError_t error = run_on_current_device(plan, call);
    return first_error(error, leave(&visit));
}

/* `memory` holds the input, the output and the scratch, at these offsets. */
static cudaError_t round_trip(cr_cuda_plan *plan, const cr_cuda_call *call, char *memory,
                              const size_t bytes[2], const size_t offsets[2]) {
    cr_cuda_call there = *call;
    there.input.data = memory, there.output.data = memory + offsets[0];
    there.scratch = memory + offsets[1], there.stream = cudaStreamPerThread;
    TRY_CUDA(cudaGetDevice(&there.device));
    TRY_CUDA(cudaMemcpyAsync(there.input.data, call->input.data, bytes[0], cudaMemcpyHostToDevice,
                             cudaStreamPerThread));
    TRY_CUDA(cr_cuda_run(plan, &there));
    return cudaMemcpyAsync(call->output.data, there.output.data, bytes[1], cudaMemcpyDeviceToHost,
                           cudaStreamPerThread);
}

int cr_cuda_run_from_host(cr_cuda_plan *plan, const cr_cuda_call *call, size_t input_bytes,
                          size_t output_bytes) {
    const size_t scratch = cr_cuda_scratch_bytes(plan, call), bytes[] = {input_bytes, output_bytes};
    const size_t offsets[] = {round_up(input_bytes, CHUNK),
                              round_up(input_bytes, CHUNK) + round_up(output_bytes, CHUNK)};
    if (scratch == SIZE_MAX)
        return cudaErrorMemoryAllocation;
    if (!output_bytes)
        return cudaSuccess;
    void *memory;
    TRY_CUDA(cudaMallocAsync(&memory, offsets[1] + scratch, cudaStreamPerThread));
    cudaError_t error = round_trip(plan, call, memory, bytes, offsets);
    error = first_error(error, cudaFreeAsync(memory, cudaStreamPerThread));
    return first_error(error, cudaStreamSynchronize(cudaStreamPerThread));
}

int cr_cuda_plan_create(const cr_plan *plan, cr_cuda_plan **created) {
    cr_cuda_plan *packed = calloc(1, sizeof *packed);
    if (!packed)
        return cudaErrorMemoryAllocation;
    packed->plan = plan;
    const cudaError_t error = pack_tables(packed);
    if (error != cudaSuccess)
        cr_cuda_plan_destroy(packed);
    *created = error == cudaSuccess ? packed : NULL;
    return error;
}

size_t cr_cuda_plan_bytes(const cr_cuda_plan *plan) { return sizeof *plan + plan->bytes; }

/* Errors have no one to go to. They arise at exit and after a fork, when the memory is gone anyway.
 */
void cr_cuda_plan_destroy(cr_cuda_plan *plan) {
    if (!plan)
        return;
    for (Upload *upload; (upload = plan->uploads); free(upload)) {
        plan->uploads = upload->next;
        Visit visit;
        if (!upload->stays && enter(&visit, upload->device->index) == cudaSuccess) {
            cudaFreeAsync(upload->tables, upload->device->freeing);
            leave(&visit);
        }
    }
    free(plan->tables);
    free(plan);
}
