#include "portable.h"

typedef float (*Step)(float, int);

__device__ float twice(float value, int) { return value + value; }
__device__ float shifted(float value, int by) { return value + by; }
__device__ Step steps[2] = {twice, shifted};

KERNEL pointers(float *data, int which, Step *chosen) {
  data[0] = steps[which](data[0], 4);
  *chosen = twice;
}
