#include "portable.h"

KERNEL floats(float *single, double *wide, int *whole, float scale, double bias) {
  float a = single[threadIdx.x], b = single[1];
  double c = wide[0];
  single[2] = a * scale + b / a - 0.25f;
  single[3] = a > b || a != a ? -a : (float)c;
  wide[1] = c * bias + 1e-3 / c + b;
  wide[2] = c <= bias ? whole[0] : (double)(u64)a;
  whole[1] = (int)a + (u32)c + (short)b;
}
