// Kernels that differ in how they are launched.
struct alignas(64) Descriptor {
  char bytes[128];
};

extern "C" {
__global__ void mixed(char flag, double *out, short count, Descriptor descriptor, float scale) {
  *out = flag + count * scale + descriptor.bytes[count];
}

__global__ void __launch_bounds__(192) bounded(float *out) {
  __shared__ float tile[300];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[299 - threadIdx.x];
}

__global__ void dynamic(float *out) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  *out = tile[1];
}

#if __CUDA_ARCH__ >= 900
__global__ void __cluster_dims__(2, 2, 1) clustered(float *out) { *out = 1; }
#endif
}
