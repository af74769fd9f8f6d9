/* scikit-image's clip. Its bounds stay on the device, so that the host need not wait for them. */
#include "samples.cuh"

/* fmin and fmax pass over NaN, so it stands for "nothing yet". */
KERNEL(double) void extremes(const __grid_constant__ ExtremesJob job) {
    double least = NAN, most = NAN;
    with_type<double, true>(job.source.type, [&](auto example) {
        for_each_place(job.space, [&](const Place &place) {
            const double x = load<double, decltype(example)>(job.source, place.from);
            least = fmin(least, x), most = fmax(most, x);
        });
    });

    auto *found = reinterpret_cast<Lanes<double, 2> *>(shared_memory);
    for (unsigned half = THREADS / 2; half; half /= 2) {
        if (threadIdx.x >= half && threadIdx.x < 2 * half)
            found[threadIdx.x] = {{least, most}};
        __syncthreads();
        if (threadIdx.x < half) {
            const Lanes<double, 2> other = found[threadIdx.x + half];
            least = fmin(least, other.at[0]), most = fmax(most, other.at[1]);
        }
    }
    if (threadIdx.x == 0)
        job.found[2 * blockIdx.x] = least, job.found[2 * blockIdx.x + 1] = most;
}

cudaError_t launch_extremes(const ExtremesJob *job, Launch launch) {
    launch.shared_bytes = THREADS * sizeof(Lanes<double, 2>);
    return start(extremes, job, launch);
}

KERNEL(double) void clip(const __grid_constant__ ClipJob job) {
    double low = job.input[0] * job.gain, high = job.input[1] * job.gain;
    if (job.result && job.result[0] <= job.cval && job.cval <= job.result[1] && low == low)
        low = fmin(low, job.cval), high = fmax(high, job.cval);
    for_each_place(job.space, [&](const Place &place) {
        double x = 0;
        with_type<double, true>(job.target.type, [&](auto example) {
            x = widen<double>(read<decltype(example)>(job.target.data + place.to));
        });
        if (x < low || x > high)
            store(job.target, clamped(x, low, high), place);
    });
}

cudaError_t launch_clip(const ClipJob *job, Launch launch) { return start(clip, job, launch); }
