/* CUDA C++ for a host compiler: a thread for each CUDA thread, and a barrier for __syncthreads. */
#ifndef EMULATED_CUDA_RUNTIME_H
#define EMULATED_CUDA_RUNTIME_H

#include <functional>

#include "cuda_runtime_api.h"

#define __global__
#define __device__
#define __forceinline__ inline
#define __grid_constant__
#define __launch_bounds__(...)

/* The kernels' `extern __shared__ uint4 shared_memory[]` then declares a pointer to a heap block.
 */
#define __shared__ __thread
#define shared_memory (*shared_block)

struct alignas(16) uint4 {
    unsigned x, y, z, w;
};
struct dim3 {
    unsigned x;
    constexpr dim3(unsigned count = 1) : x(count) {}
};

extern __thread dim3 threadIdx, blockIdx, gridDim;
void __syncthreads();

/* The tests compile without contraction. */
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dmul_rn(double a, double b) { return a * b; }

using Work = std::function<void()>;
void run_grid(const Work &kernel, unsigned blocks, unsigned threads, size_t shared_bytes);
cudaError_t queue_grid(Work kernel, dim3 grid, dim3 block, size_t shared_bytes,
                       cudaStream_t stream);

template <class Job>
cudaError_t cudaLaunchKernel(void (*kernel)(Job), dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
    const Job job = *static_cast<const Job *>(arguments[0]);
    return queue_grid([=] { kernel(job); }, grid, block, shared_bytes, stream);
}

#endif
