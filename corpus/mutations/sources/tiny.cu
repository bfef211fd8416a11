// Small enough to stay small with debug information and without optimisation.
#include "portable.h"

__device__ inline float squared(float value) { return value * value; }

KERNEL tiny(float *data, int count) {
  if (threadIdx.x < count) data[threadIdx.x] = squared(data[0]);
}
