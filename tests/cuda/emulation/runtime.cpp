/* Devices, streams, events and memory. cuda_runtime_api.h says how they behave. */
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "cuda_runtime.h"

Emulation emulation;

struct Stream {
    int device = 0;
    bool eager = false, capturing = false;
    std::deque<Work> pending;
    std::vector<Work> graph;
    size_t done = 0;

    size_t queued() const { return done + pending.size(); }

    void run_until(size_t count) {
        while (done < count) {
            pending.front()();
            pending.pop_front(), done++;
        }
    }

    void add(Work work) {
        if (capturing)
            return graph.push_back(work);
        pending.push_back(work);
        run_until(eager ? queued() : 0);
    }
};

struct Event {
    int device;
    Stream *stream;
    size_t count;
};

namespace {

enum { DEVICES = 2, MAX_THREADS = 1024, MAX_SHARED_BYTES = 48 << 10, GARBAGE = 0xff };

std::mutex lock;
std::map<void *, size_t> sizes;
std::deque<Stream> streams;
std::deque<Event> events;
Stream legacy[DEVICES], per_thread[DEVICES];
int captures;
__thread int current;
__thread cudaStreamCaptureMode mode;

Stream &find(cudaStream_t handle) {
    if ((uintptr_t)handle > 2)
        return *handle;
    Stream &stream = (handle == cudaStreamPerThread ? per_thread : legacy)[current];
    stream.device = current, stream.eager = handle != cudaStreamPerThread;
    return stream;
}

/* A call into the runtime, unless it is refused or is the one that is to fail. */
cudaError_t call(const Work &body, cudaError_t refusal = cudaSuccess) {
    const std::lock_guard<std::mutex> guard(lock);
    if (emulation.calls_until_error && !--emulation.calls_until_error)
        return (cudaError_t)emulation.error;
    if (refusal == cudaSuccess)
        body();
    return refusal;
}

cudaError_t if_foreign(cudaStream_t handle) {
    return (uintptr_t)handle <= 2 || handle->device == current ? cudaSuccess
                                                               : cudaErrorInvalidResourceHandle;
}

/* For the calls that a capture elsewhere forbids. */
cudaError_t if_unsafe(cudaStream_t handle) {
    return captures && mode != cudaStreamCaptureModeRelaxed ? cudaErrorStreamCaptureUnsupported
                                                            : if_foreign(handle);
}

} // namespace

const char *cudaGetErrorName(cudaError_t error) {
    thread_local std::string name;
    return (name = "cudaError" + std::to_string(error)).c_str();
}
const char *cudaGetErrorString(cudaError_t) { return "an emulated error"; }

cudaError_t cudaGetDeviceCount(int *count) {
    return call([&] { *count = DEVICES; });
}

cudaError_t cudaGetDevice(int *device) {
    return call([&] { *device = current; });
}

cudaError_t cudaSetDevice(int device) {
    return call([&] { current = device; },
                device >= 0 && device < DEVICES ? cudaSuccess : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int device) {
    return call([&] { *value = device ? 16 : 1; });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *other) {
    std::swap(mode, *other);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned) {
    return call([&] { (*stream = &streams.emplace_back())->device = current; });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status) {
    return call([&] { *status = (cudaStreamCaptureStatus)find(stream).capturing; });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return call([&] { find(stream).run_until(find(stream).queued()); }, if_unsafe(stream));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned) {
    return call([&] { *event = &events.emplace_back(Event{current, nullptr, 0}); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return call([&] { *event = {current, &find(stream), find(stream).queued()}; },
                event->device == current ? if_foreign(stream) : cudaErrorInvalidResourceHandle);
}

/* Waiting for a captured event would draw the stream into the capture, never to rejoin it. */
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
    return call([&] { find(stream).add([then = *event] { then.stream->run_until(then.count); }); },
                event->stream->capturing ? cudaErrorStreamCaptureUnsupported : cudaSuccess);
}

cudaError_t cudaMallocAsync(void **memory, size_t bytes, cudaStream_t stream) {
    const auto allocate = [&] {
        sizes[ *memory = memset(malloc(bytes), GARBAGE, bytes)] = bytes;
        emulation.allocations++, emulation.live_allocations++;
    };
    return call(allocate, if_unsafe(stream));
}

/* A later reader finds zeros, so it gives wrong values even without a sanitizer. */
cudaError_t cudaFreeAsync(void *memory, cudaStream_t stream) {
    const auto release = [&] {
        find(stream).run_until(find(stream).queued());
        explicit_bzero(memory, sizes.at(memory));
        sizes.erase(memory);
        free(memory);
        emulation.live_allocations--;
    };
    return call(release, if_unsafe(stream));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    const auto copy = [&] {
        /* Pageable memory is staged before the call returns, or filled before it does. */
        if (kind == cudaMemcpyHostToDevice) {
            const std::string staged(static_cast<const char *>(from), bytes);
            return find(stream).add([=] { memcpy(to, staged.data(), bytes); });
        }
        find(stream).run_until(find(stream).queued());
        memcpy(to, from, bytes);
    };
    return call(copy, if_foreign(stream));
}

cudaError_t queue_grid(Work kernel, dim3 grid, dim3 block, size_t shared_bytes,
                       cudaStream_t stream) {
    const bool fits = grid.x >= 1 && grid.x <= INT32_MAX && block.x >= 1 &&
                      block.x <= MAX_THREADS && shared_bytes <= MAX_SHARED_BYTES;
    return call([&] { find(stream).add([=] { run_grid(kernel, grid.x, block.x, shared_bytes); }); },
                fits ? if_foreign(stream) : cudaErrorInvalidConfiguration);
}

int emulated_pending(cudaStream_t stream) { return (int)stream->pending.size(); }

void emulated_capture(cudaStream_t stream, int on) {
    stream->capturing = on;
    captures += on ? 1 : -1;
}

void emulated_replay(cudaStream_t stream) {
    for (const Work &work : stream->graph)
        work();
}
