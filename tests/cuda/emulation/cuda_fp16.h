/* The 16-bit floats. halves.c converts them as the CPU's kernels do. */
#ifndef EMULATED_CUDA_FP16_H
#define EMULATED_CUDA_FP16_H

#include <stdint.h>

typedef struct {
    uint16_t bits;
} __half;
typedef struct {
    uint16_t bits;
} __nv_bfloat16;

#ifdef __cplusplus
extern "C" {
#endif

float __half2float(__half x);
__half __float2half_rn(float x);
float __bfloat162float(__nv_bfloat16 x);
__nv_bfloat16 __float2bfloat16_rn(float x);

#ifdef __cplusplus
}
#endif

#endif
