#include "../../../csrc/simd/sample.h"
#include "cuda_fp16.h"

float __half2float(__half x) { return f16_to_f32(x.bits); }
__half __float2half_rn(float x) { return (__half){f32_to_f16(x)}; }
float __bfloat162float(__nv_bfloat16 x) { return f32_from_bits((uint32_t)x.bits << 16); }
__nv_bfloat16 __float2bfloat16_rn(float x) { return (__nv_bfloat16){f32_to_bf16(x)}; }
