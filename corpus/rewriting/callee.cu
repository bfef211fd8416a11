__device__ int offset = 2;
__device__ int twice_plus_offset(int x) { return 2 * x + offset; }
