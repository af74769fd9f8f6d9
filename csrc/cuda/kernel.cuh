/* What all kernels share: their launch, and finding an item from its index.
 *
 * Kernels use no warp shuffles, textures or inline PTX, so that the tests can run them on a host.
 */
#ifndef CR_CUDA_KERNEL_CUH
#define CR_CUDA_KERNEL_CUH

#include <cuda_runtime.h>

#include "jobs.h"

#define DEVICE static __device__ __forceinline__
/* As many blocks to a multiprocessor as leave enough registers for values of this type. */
#define KERNEL(T) static __global__ __launch_bounds__(THREADS, sizeof(T) == 8 ? 2 : 3)

extern __shared__ uint4 shared_memory[];

template <class Job> static cudaError_t start(void (*kernel)(Job), const Job *job, Launch launch) {
    static_assert(sizeof(Job) <= 4096, "the limit on a kernel's parameters");
    void *arguments[] = {const_cast<Job *>(job)};
    return cudaLaunchKernel(kernel, dim3(launch.blocks), dim3(THREADS), arguments,
                            launch.shared_bytes, launch.stream);
}

template <class T> DEVICE T smaller(T a, T b) { return b < a ? b : a; }
/* NaN stays NaN. */
template <class T> DEVICE T clamped(T x, T low, T high) {
    return x < low ? low : x > high ? high : x;
}

DEVICE int64_t source_offset(const Dim &dim, int64_t position) {
    return (dim.map ? dim.map[position] : position) * dim.from;
}

/* Offsets in the source, the target and the scaling, and the position on the filtered axis. */
struct Place {
    int64_t from, to, channel, output;
};

DEVICE Place locate(const Space &space, uint64_t index) {
    Place place = {};
    for (int d = 0; d < space.count; d++) {
        const Dim &dim = space.dims[d];
        const uint64_t outer = d + 1 < space.count ? index / (uint64_t)dim.length : 0;
        const int64_t position = (int64_t)(index - outer * (uint64_t)dim.length);
        index = outer;
        place.to += position * dim.to;
        place.channel += position * dim.channel;
        if (dim.filtered)
            place.output = position;
        else
            place.from += source_offset(dim, position);
    }
    return place;
}

/* Shares a space among the threads of a grid of any size. */
template <class Visit> DEVICE void for_each_place(const Space &space, Visit visit) {
    const int64_t step = (int64_t)gridDim.x * THREADS;
    for (int64_t i = (int64_t)blockIdx.x * THREADS + threadIdx.x; i < space.size; i += step)
        visit(locate(space, (uint64_t)i));
}

#endif
