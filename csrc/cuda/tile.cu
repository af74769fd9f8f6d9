/* The kernels of tile.cuh, for one array. */
#include "tile.cuh"

template <class T, class Sum, bool DOWN_FIRST>
KERNEL(Sum) void tiles(const __grid_constant__ TileJob job) {
    if constexpr (DOWN_FIRST)
        down_first<T, Sum>(job, blockIdx.x);
    else
        along_first<T, Sum>(job, blockIdx.x);
}

using TileKernel = void (*)(TileJob);

static TileKernel find_kernel(cr_type source, cr_type sum, bool is_down_first) {
#define FIND(SOURCE, T, SUM, Sum)                                                                  \
    if (source == SOURCE && sum == SUM)                                                            \
        return is_down_first ? tiles<T, Sum, true> : tiles<T, Sum, false>;
    FOR_EACH_TILE_TYPE(FIND)
    return nullptr;
}

bool has_tile_kernel(cr_type source, cr_type sum) { return find_kernel(source, sum, true); }

cudaError_t launch_tiles(cr_type source, cr_type sum, bool is_down_first, const TileJob *job,
                         Launch launch) {
    return start(find_kernel(source, sum, is_down_first), job, launch);
}
