// Two kernels and a device function, with a little of everything that PTX has syntax for.
#include <cuda_fp16.h>
#include <cstdio>

__constant__ float weights[4] = {0.5f, 1.5f, -2.0f, 4.0f};
__device__ int counter;
__device__ int *counter_address = &counter;
__managed__ int launches;

__device__ __noinline__ float twice(float x) { return x + x; }
__device__ __noinline__ float half_of(float x) { return x * 0.5f; }
__device__ float (*steps[2])(float) = {twice, half_of};

template <typename T> __global__ void __launch_bounds__(128, 2) reduce(const T *in, T *out, int n) {
  __shared__ T tile[128];
  tile[threadIdx.x] = threadIdx.x < n ? in[threadIdx.x] : T(0);
  __syncthreads();
  T sum = tile[threadIdx.x] + tile[127 - threadIdx.x];
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(~0u, sum, lanes);
  atomicAdd(out, sum);
}
template __global__ void reduce<float>(const float *, float *, int);

__global__ void sample(cudaTextureObject_t texture, __half *out, int which) {
  float texel = steps[which & 1](tex2D<float>(texture, threadIdx.x, threadIdx.y)) * weights[which & 3];
  out[threadIdx.x] = __float2half(texel);
  if (atomicAdd(counter_address, 1) == launches) printf("%f\n", texel);
}
