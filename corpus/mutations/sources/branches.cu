#include "portable.h"

KERNEL __launch_bounds__(128, 2) branches(int *data, int count, bool flag) {
  int total = 0;
#pragma unroll 1
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    switch (data[i]) {
    case 0: total += 3; break;
    case 1: total *= i; break;
    case 2: data[0] = total; break;
    case 3: total ^= count; break;
    case 4: data[4] = i; continue;
    case 5: return;
    }
    if (flag && total > 1000) break;
  }
  data[gridDim.x] = total;
}
