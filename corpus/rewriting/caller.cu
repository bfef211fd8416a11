// Launches a kernel that uses a function and a variable of callee.cu, and checks the result.
#include <cstdio>
extern __device__ int twice_plus_offset(int);
__global__ void call(int *out) { *out = twice_plus_offset(20); }

int main() {
  int *out, result = 0;
  cudaMalloc(&out, sizeof(int));
  call<<<1, 1>>>(out);
  cudaError_t error = cudaGetLastError();
  cudaMemcpy(&result, out, sizeof(int), cudaMemcpyDeviceToHost);
  puts(error ? cudaGetErrorName(error) : result == 42 ? "right" : "wrong");
}
