/* Arrays of different sizes and types in one launch. Each block finds the part that it is for. */
#include "tile.cuh"

/* Its loops are not unrolled: one lies within the other, for every type. */
template <class Sum> DEVICE void direct(const DirectJob &job, unsigned block, unsigned blocks) {
    const PassJob &first = job.first;
    const int64_t step = (int64_t)blocks * THREADS;
    for (int64_t i = (int64_t)block * THREADS + threadIdx.x; i < first.space.size; i += step) {
        const Place place = locate(first.space, (uint64_t)i);
        const auto fetch = [&](int64_t offset) {
            Place line = place;
            line.from += offset;
            return Lanes<Sum, 1>{{one_output<Sum, 1>(first, line)}};
        };
        Lanes<Sum, 1> value;
        if (job.second.windows) {
            const Window window = job.second.windows[i / job.inner % job.along.length];
            value = weigh<Sum, 1, 1>(job.second, window, [&](int k) {
                return fetch(source_offset(job.along, window.start + k));
            });
        } else {
            value = fetch(0);
        }
        store(first.target, value.at[0], place);
    }
}

KERNEL(double) void batch(const BatchJob job) {
    int64_t low = 0;
    for (int64_t high = job.count; high - low > 1;) {
        const int64_t middle = (low + high) / 2;
        if (job.parts[middle].first_block <= blockIdx.x)
            low = middle;
        else
            high = middle;
    }
    const Part &part = job.parts[low];
    const unsigned block = blockIdx.x - part.first_block;
    if (!part.has_tiles) {
        const auto run = [&](auto sum) { direct<decltype(sum)>(part.direct, block, part.blocks); };
        return part.sum == CR_I32   ? run(int32_t())
               : part.sum == CR_F32 ? run(float())
                                    : run(double());
    }
#define RUN(SOURCE, T, SUM, Sum)                                                                   \
    if (part.source == SOURCE && part.sum == SUM)                                                  \
        return part.down_first ? down_first<T, Sum>(part.tiles, block)                             \
                               : along_first<T, Sum>(part.tiles, block);
    FOR_EACH_BATCH_TYPE(RUN)
}

bool has_batch_tiles(cr_type source, cr_type sum) {
#define OR_IS(SOURCE, T, SUM, Sum) || (source == SOURCE && sum == SUM)
    return false FOR_EACH_BATCH_TYPE(OR_IS);
}

cudaError_t launch_batch(const BatchJob *job, Launch launch) { return start(batch, job, launch); }
