/* Weighted sums, in the arithmetics of kernels/kernels.h. They run from the bias through the inputs
 * in rising order, as on the CPU, so 8-bit results have the same bits. */
#ifndef CR_CUDA_SUMS_CUH
#define CR_CUDA_SUMS_CUH

#include "samples.cuh"

template <bool ROUNDS, class Sum> DEVICE Sum add_product(Sum sum, Sum x, Sum weight) {
    if constexpr (IS_FIXED<Sum>) /* Sums wrap around. */
        return (Sum)((uint32_t)sum + (ROUNDS ? (uint32_t)rounded_product(x, weight)
                                             : (uint32_t)x * (uint32_t)weight));
    else if constexpr (ROUNDS)
        return add_unfused(sum, x, weight);
    else if constexpr (IS_DOUBLE<Sum>)
        return fma(x, weight, sum);
    else
        return fmaf(x, weight, sum);
}

template <bool ROUNDS, int UNROLL, class Sum, int N, class Fetch>
DEVICE void add_taps(Lanes<Sum, N> &sums, const Sum *weight, int pitch, int count, Fetch fetch) {
#pragma unroll UNROLL
    for (int k = 0; k < count; k++) {
        const Sum w = *(weight += pitch);
        const auto samples = fetch(k);
        for (int l = 0; l < N; l++)
            if (IS_FIXED<Sum> || w != 0) /* or NaN would spread */
                sums.at[l] = add_product<ROUNDS>(sums.at[l], widen<Sum>(samples.at[l]), w);
    }
}

template <class Sum> DEVICE Sum finish(const Filter &filter, Sum sum) {
    const Sum least = as<Sum>(filter.least), most = as<Sum>(filter.most);
    if constexpr (IS_FIXED<Sum>) {
        const Sum whole = filter.rounds_products ? (int16_t)sum : sum;
        return clamped(whole >> filter.shift, least, most) + filter.midpoint;
    } else if constexpr (IS_DOUBLE<Sum>) {
        return filter.rounds_sums ? clamped(round(sum), least, most) : sum;
    } else {
        return sum;
    }
}

/* N results of one window. `fetch(k)` gives the N samples of its tap k. */
template <class Sum, int N, int UNROLL = 4, class Fetch>
DEVICE Lanes<Sum, N> weigh(const Filter &filter, const Window &window, Fetch fetch) {
    const Sum *bias = static_cast<const Sum *>(filter.weights) + window.first;
    Lanes<Sum, N> sums;
    for (Sum &sum : sums.at)
        sum = *bias;
    if (filter.rounds_products)
        add_taps<true, UNROLL>(sums, bias, filter.pitch, window.count, fetch);
    else
        add_taps<false, UNROLL>(sums, bias, filter.pitch, window.count, fetch);
    for (Sum &sum : sums.at)
        sum = finish(filter, sum);
    return sums;
}

template <class Sum, int UNROLL, class T>
DEVICE Sum one_output_of(const PassJob &job, const Place &place) {
    if (!job.filter.windows)
        return load<Sum, T>(job.source, place.from);
    const Window window = job.filter.windows[place.output];
    const auto fetch = [&](int k) {
        const int64_t offset = place.from + source_offset(job.along, window.start + k);
        return Lanes<Sum, 1>{{load<Sum, T>(job.source, offset)}};
    };
    return weigh<Sum, 1, UNROLL>(job.filter, window, fetch).at[0];
}

template <class Sum, int UNROLL = 4> DEVICE Sum one_output(const PassJob &job, const Place &place) {
    Sum value = 0;
    with_type<Sum, true>(job.source.type, [&](auto example) {
        value = one_output_of<Sum, UNROLL, decltype(example)>(job, place);
    });
    return value;
}

#endif
