#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

extern "C" __global__ void halves(__half2 *h, __nv_bfloat162 *b, float2 *f, __nv_fp8x2_e4m3 *e) {
  h[0] = __hfma2(h[1], __hmax2(h[2], __floats2half2_rn(f[0].x, f[0].y)), __hneg2(h[3]));
  h[1] = __halves2half2(hexp2(h[4].x), __hlt(h[4].x, h[4].y) ? h[5].x : __int2half_rn(3));
  h[2] = __hgt2(h[6], __half2(e[1]));
  b[0] = __hadd2(__hmul2(b[1], b[2]), __float22bfloat162_rn(f[1]));
  f[2] = {__half2float(h[7].y), __bfloat162float(b[3].x)};
  e[0] = __nv_fp8x2_e4m3(f[3]);
}
