// A kernel that is built for every target, and does its work only from sm_89 on.
template <typename T> __global__ void scale(T *out) {
#if __CUDA_ARCH__ >= 890
  *out *= 2;
#endif
}

template __global__ void scale(float *);
template __global__ void scale(double *);

__global__ void fill(float *out) { *out = 1; }
