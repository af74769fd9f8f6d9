/* The part of the CUDA runtime that csrc/cuda uses, emulated on the host for the tests.
 *
 * There are two devices, of 1 and of 16 multiprocessors. Work on a stream is put off until
 * something waits for it, and memory is freed as early as its stream allows, so a missing
 * dependency gives a wrong result. Only the legacy stream runs its work at once. */
#ifndef EMULATED_CUDA_RUNTIME_API_H
#define EMULATED_CUDA_RUNTIME_API_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    cudaSuccess = 0,
    cudaErrorMemoryAllocation = 2,
    cudaErrorInvalidConfiguration = 9,
    cudaErrorInvalidDevice = 101,
    cudaErrorInvalidResourceHandle = 400,
    cudaErrorNotSupported = 801,
    cudaErrorStreamCaptureUnsupported = 900,
    cudaErrorUnknown = 999,
} cudaError_t;

enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaStreamCaptureMode { cudaStreamCaptureModeGlobal, cudaStreamCaptureModeRelaxed };
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive };
enum { cudaStreamNonBlocking = 1, cudaEventDisableTiming = 2 };

typedef struct Stream *cudaStream_t;
typedef struct Event *cudaEvent_t;
#define cudaStreamPerThread ((cudaStream_t)2)

const char *cudaGetErrorName(cudaError_t error);
const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device);
cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags);
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaMallocAsync(void **memory, size_t bytes, cudaStream_t stream);
cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream);

/* What tests can see and set. */

enum { EMULATED_MAX_BARRIERS = 15 };

typedef struct {
    int calls_until_error; /* That call fails, once; 0 for none. */
    int error;
    int skipped_barrier; /* counted from 1 in each block; 0 for none */
    int allocations, live_allocations;
    int launches[EMULATED_MAX_BARRIERS + 1]; /* that have run, by the barriers in a block */
} Emulation;

extern Emulation emulation;

int emulated_pending(cudaStream_t stream);
/* While a stream captures, its launches go to a graph. Replaying that runs them at once. */
void emulated_capture(cudaStream_t stream, int on);
void emulated_replay(cudaStream_t stream);
/* Ends the threads of the blocks; the next launch starts others. */
void emulated_stop(void);

#ifdef __cplusplus
}
#endif

#endif
