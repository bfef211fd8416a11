#include <mma.h>
using namespace nvcuda::wmma;

template <class In, class Sum, int M, int N, int K>
__device__ void multiply(const In *in, Sum *out, unsigned stride) {
  fragment<matrix_a, M, N, K, In, row_major> a;
  fragment<matrix_b, M, N, K, In, col_major> b;
  fragment<accumulator, M, N, K, Sum> sum;
  load_matrix_sync(a, in, stride);
  load_matrix_sync(b, in, 32);
  load_matrix_sync(sum, out, stride, mem_row_major);
  mma_sync(sum, a, b, sum);
  store_matrix_sync(out, sum, stride, mem_col_major);
}

extern "C" __global__ void tiles(void *in, void *out, unsigned stride) {
  multiply<half, float, 16, 16, 16>((half *)in, (float *)out, stride);
  multiply<signed char, int, 32, 8, 16>((signed char *)in, (int *)out, stride);
  multiply<double, double, 8, 8, 4>((double *)in, (double *)out, stride);
}
