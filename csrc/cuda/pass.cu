/* One pass or one copy, for any rank, strides and window. */
#include "sums.cuh"

template <class Sum> KERNEL(Sum) void pass(const __grid_constant__ PassJob job) {
    for_each_place(job.space, [&](const Place &place) {
        store(job.target, one_output<Sum>(job, place), place);
    });
}

cudaError_t launch_pass(cr_type sum, const PassJob *job, Launch launch) {
    const auto kernel = sum == CR_I32 ? pass<int32_t> : sum == CR_F32 ? pass<float> : pass<double>;
    return start(kernel, job, launch);
}

template <class Piece> DEVICE void copy_piece(char *to, const char *from) {
    *reinterpret_cast<Piece *>(to) = read<Piece>(from);
}

KERNEL(char) void copy(const __grid_constant__ CopyJob job) {
    for_each_place(job.space, [&](const Place &place) {
        char *to = job.to + place.to;
        const char *from = job.from + place.from;
        switch (job.bytes) {
        case 1: return copy_piece<uint8_t>(to, from);
        case 2: return copy_piece<uint16_t>(to, from);
        case 4: return copy_piece<uint32_t>(to, from);
        case 8: return copy_piece<uint64_t>(to, from);
        default: return copy_piece<uint4>(to, from);
        }
    });
}

cudaError_t launch_copy(const CopyJob *job, Launch launch) { return start(copy, job, launch); }
