/* Running a grid. Each thread goes through the blocks in turn, and only __syncthreads orders it
 * against the others. Every block has its own shared memory, of the exact size and full of garbage.
 */
#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#include "cuda_runtime.h"

__thread dim3 threadIdx, blockIdx, gridDim;
__thread uint4 (*shared_block)[];

namespace {

__thread int barriers_met;

/* Starting hundreds of threads for each launch would take most of the time. */
struct Crew {
    pthread_barrier_t shift, block;
    std::vector<std::thread> threads;
    const Work *kernel = nullptr;
    std::vector<void *> shared;
    int barriers = 0;

    explicit Crew(unsigned size) {
        pthread_barrier_init(&shift, nullptr, size + 1);
        pthread_barrier_init(&block, nullptr, size);
        for (unsigned i = 0; i < size; i++)
            threads.emplace_back([this, i] { work(i); });
    }

    ~Crew() {
        kernel = nullptr;
        pthread_barrier_wait(&shift);
        for (std::thread &thread : threads)
            thread.join();
    }

    void work(unsigned index) {
        for (threadIdx = index; pthread_barrier_wait(&shift), kernel;
             pthread_barrier_wait(&shift)) {
            gridDim = (unsigned)shared.size();
            for (blockIdx = 0; blockIdx.x < gridDim.x; blockIdx.x++) {
                shared_block = static_cast<uint4(*)[]>(shared[blockIdx.x]);
                barriers_met = 0;
                (*kernel)();
            }
            if (index == 0)
                barriers = barriers_met;
        }
    }
} *crew;

} // namespace

void __syncthreads() {
    if (++barriers_met != emulation.skipped_barrier)
        pthread_barrier_wait(&crew->block);
}

void emulated_stop() {
    delete crew;
    crew = nullptr;
}

void run_grid(const Work &kernel, unsigned blocks, unsigned threads, size_t shared_bytes) {
    if (crew && crew->threads.size() != threads)
        emulated_stop();
    if (!crew)
        crew = new Crew(threads);
    crew->kernel = &kernel;
    crew->shared.assign(blocks, nullptr);
    for (void *&memory : crew->shared)
        memory = shared_bytes ? memset(malloc(shared_bytes), 0xff, shared_bytes) : nullptr;
    pthread_barrier_wait(&crew->shift);
    pthread_barrier_wait(&crew->shift);
    for (void *memory : crew->shared)
        free(memory);
    emulation.launches[std::min<int>(crew->barriers, EMULATED_MAX_BARRIERS)]++;
}
