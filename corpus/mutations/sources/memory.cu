#include "portable.h"

struct __attribute__((aligned(16))) Quad {
  float x, y, z, w;
};
struct __attribute__((aligned(4))) Bytes {
  u8 a, b, c, d;
};

KERNEL memory(const Quad *__restrict__ in, Quad *__restrict__ out, Bytes *bytes, double *wide) {
  __shared__ Quad staged[8];
  Quad quad = in[threadIdx.x];
  Bytes four = bytes[1];
  out[0] = {quad.y, quad.x + four.a, quad.w, 0};
  bytes[0] = {four.d, four.c, 1, four.b};
  u64 policy;
  asm volatile("createpolicy.fractional.L2::evict_last.b64 %0, 0.5;" : "=l"(policy));
  asm volatile("ld.global.L2::cache_hint.v2.f64 {%0, %1}, [%2+16], %3;"
               : "=d"(wide[0]), "=d"(wide[1])
               : "l"(in), "l"(policy));
  asm volatile("st.global.cs.u8 [%0+-1], %1;" ::"l"(bytes), "r"((u32)four.b));
  asm volatile("prefetch.global.L2 [%0];\n discard.global.L2 [%0], 128;" ::"l"(out));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;\n"
               "cp.async.ca.shared.global.L2::128B [%0+16], [%1], 4;\n"
               "cp.async.commit_group;\n cp.async.wait_group 0;" ::"r"(shared_address(staged)),
               "l"(in), "r"((u32)four.c));
}
