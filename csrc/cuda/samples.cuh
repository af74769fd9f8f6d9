/* The load and store stages: from samples of any type to sums, and back. */
#ifndef CR_CUDA_SAMPLES_CUH
#define CR_CUDA_SAMPLES_CUH

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <type_traits>

#include "kernel.cuh"

template <class Sum> constexpr bool IS_FIXED = std::is_same_v<Sum, int32_t>;
template <class Sum> constexpr bool IS_DOUBLE = std::is_same_v<Sum, double>;

/* Values side by side, aligned so that they move in as few loads as there can be. */
template <class T, int N = LANES>
struct alignas(N * sizeof(T) < CHUNK ? N * sizeof(T) : size_t{CHUNK}) Lanes {
    T at[N];
};

template <class T> DEVICE T read(const char *address) {
    return *reinterpret_cast<const T *>(address);
}

template <class Sum> DEVICE Sum as(const Number &number) {
    if constexpr (IS_FIXED<Sum>)
        return number.i32;
    else if constexpr (IS_DOUBLE<Sum>)
        return number.f64;
    else
        return number.f32;
}

template <class Sum, class T> DEVICE Sum widen(T x) {
    if constexpr (std::is_same_v<T, __half>)
        return __half2float(x);
    else if constexpr (std::is_same_v<T, __nv_bfloat16>)
        return __bfloat162float(x);
    else
        return (Sum)x;
}

/* For an integer type, `x` is within its range or NaN. Only the size of that type matters. */
template <class T, class Sum> DEVICE T narrow(Sum x) {
    if constexpr (std::is_same_v<T, __half>)
        return __float2half_rn((float)x);
    else if constexpr (std::is_same_v<T, __nv_bfloat16>)
        return __float2bfloat16_rn((float)x);
    else if constexpr (IS_FIXED<Sum> || std::is_floating_point_v<T>)
        return (T)x;
    else if constexpr (IS_DOUBLE<Sum>)
        return (T)(int64_t)rint(x == x ? x : 0);
    else
        return (T)(int32_t)rintf(x == x ? x : 0);
}

/* Calls `use` with a value of the C++ type for `type`, which is one that a Sum can hold. Where the
 * sign makes no difference, `SIGNS` is false and halves the code for integers. */
template <class Sum, bool SIGNS, class Use> DEVICE void with_type(cr_type type, Use use) {
    if (type == CR_U8 || (!SIGNS && type == CR_I8))
        return use(uint8_t());
    if (type == CR_I16 || (!SIGNS && type == CR_U16))
        return use(int16_t());
    if constexpr (SIGNS) {
        if (type == CR_I8)
            return use(int8_t());
        if (!IS_FIXED<Sum> && type == CR_U16)
            return use(uint16_t());
    }
    if constexpr (!IS_FIXED<Sum>) {
        if (type == CR_F32)
            return use(float());
        if (type == CR_F16)
            return use(__half());
        if (type == CR_BF16)
            return use(__nv_bfloat16());
    }
    if constexpr (IS_DOUBLE<Sum>) {
        if (type == CR_F64)
            return use(double());
        if (SIGNS && type == CR_I32)
            return use(int32_t());
        return use(uint32_t());
    }
}

template <class Sum, class T> DEVICE Sum load(const Source &source, int64_t offset) {
    T x = read<T>(source.data + offset);
    if constexpr (std::is_integral_v<T>) {
        using Word = std::conditional_t<std::is_signed_v<T>, int32_t, uint32_t>;
        if (source.bits)
            x = (T)((Word)((uint32_t)x << (32 - source.bits)) >> (32 - source.bits));
    }
    const Sum value = widen<Sum>(x), floor = as<Sum>(source.floor);
    return value < floor ? floor : value;
}

/* The compiler never fuses these. */
DEVICE float add_unfused(float sum, float a, float b) { return __fadd_rn(sum, __fmul_rn(a, b)); }
DEVICE double add_unfused(double sum, double a, double b) {
    return __dadd_rn(sum, __dmul_rn(a, b));
}

DEVICE int32_t rounded_product(int32_t a, int32_t b) { return (a * b + (1 << 14)) >> 15; }

/* `line` is a gain and an offset. The target's bounds saturate an integer result to a byte. */
template <class Sum> DEVICE Sum scaled(const Target &target, Sum x, Lanes<Sum, 2> line) {
    if constexpr (IS_FIXED<Sum>) {
        const Sum sum = (int16_t)rounded_product(x, line.at[0]) + line.at[1];
        const Sum midpoint = target.type == CR_U8 ? 128 : 0;
        return (clamped<Sum>(sum, INT16_MIN, INT16_MAX) >> target.shift) + midpoint;
    } else {
        return add_unfused(line.at[1], x, line.at[0]);
    }
}

/* Scales, clamps and writes the first `count` lanes. `place(lane)` says where each goes, and
 * `adjacent` that they follow each other. */
template <class Sum, int N, class Locate>
DEVICE void store(const Target &target, Lanes<Sum, N> values, int count, bool adjacent,
                  Locate place) {
    if constexpr (IS_FIXED<Sum>) {
        const auto store_as = [&](auto real) {
            Lanes<decltype(real), N> reals;
            for (int l = 0; l < N; l++)
                reals.at[l] = values.at[l];
            store(target, reals, count, adjacent, place);
        };
        if (target.via != CR_I32)
            return target.via == CR_F32 ? store_as(float()) : store_as(double());
    }
    if (const auto *scaling = static_cast<const Lanes<Sum, 2> *>(target.scaling))
        for (int l = 0; l < N; l++)
            if (l < count)
                values.at[l] = scaled(target, values.at[l], scaling[place(l).channel]);
    for (Sum &value : values.at)
        value = clamped(value, as<Sum>(target.low), as<Sum>(target.high));

    char *addresses[N];
    addresses[0] = target.data + place(0).to;
    for (int l = 1; l < N; l++)
        addresses[l] = adjacent || l >= count ? nullptr : target.data + place(l).to;
    with_type<Sum, false>(target.type, [&](auto example) {
        using T = decltype(example);
        Lanes<T, N> items;
        for (int l = 0; l < N; l++)
            items.at[l] = narrow<T>(values.at[l]);
        if (adjacent && count == N && (uintptr_t)addresses[0] % alignof(Lanes<T, N>) == 0) {
            *reinterpret_cast<Lanes<T, N> *>(addresses[0]) = items;
            return;
        }
        for (int l = 0; l < N; l++)
            if (l < count)
                *(adjacent ? (T *)addresses[0] + l : (T *)addresses[l]) = items.at[l];
    });
}

template <class Sum> DEVICE void store(const Target &target, Sum value, const Place &place) {
    store(target, Lanes<Sum, 1>{{value}}, 1, false, [&](int) { return place; });
}

#endif
