// Kernels that do nothing, and kernels that look much like them and do work.
#include <cassert>
#include <cstdio>

extern "C" {
__global__ void returns(float *) {}
__global__ void traps(float *) { __trap(); }
__global__ void asserts(float *) { assert(!"not built for this GPU"); }
__global__ void prints(int count) {
  if (threadIdx.x == 0) printf("cannot handle %d on this GPU\n", count);
}
__global__ void prints_and_traps(float *) {
  printf("not built for this GPU\n");
  __trap();
}

__device__ __noinline__ void complain() { printf("not built for this GPU\n"); }
__global__ void prints_in_a_function(float *) { complain(); }

__global__ void stores(float *out) { *out = 1; }
__global__ void adds_atomically(int *out) { atomicAdd(out, 1); }
__global__ void prints_and_stores(float *out) {
  printf("storing\n");
  *out = 1;
}
__device__ __noinline__ void store(float *out) { *out = 2; }
__global__ void stores_in_a_function(float *out) { store(out); }
__global__ void checks_its_input(const int *in) { assert(*in != 0); }
__global__ void frees(void *memory) { free(memory); }
__global__ void waits(long long cycles) {
  long long start = clock64();
  while (clock64() - start < cycles) {}
}
}
