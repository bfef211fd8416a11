#include "portable.h"

KERNEL integers(int *words, u64 *wide, short *narrow, signed char *bytes, u32 n) {
  int a = words[threadIdx.x], b = words[blockIdx.y];
  u64 c = wide[0];
  words[1] = a / b + (a < b ? a : b) * (a < 0 ? -a : a);
  words[2] = (u32)a % n ^ (~b | a >> 3) ^ (n >> 5 & 63);
  words[3] = (u32)((u64)n * (u32)b >> 32) + (n << 7 | n >> 25);
  wide[1] = c / wide[2] + (long long)a * b - (c << n);
  narrow[1] = narrow[0] * bytes[a] + 3;
  bytes[0] = c > 100 && a != b ? bytes[1] : -7;
}
