#include "portable.h"

KERNEL mma(u32 *w, float *f, double *d) {
  __shared__ u32 tile[256];
  u32 a, b, c, e, row = shared_address(tile + threadIdx.x);
  float x = f[0], y = f[1], z = 0, t = 0;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(e)
               : "r"(row));
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
               "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%4, %5}, {%0, %1, %2, %3};\n"
               "mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 "
               "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};\n"
               "mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
               "{%0, %1, %2, %3}, {%4, %5}, {%6, %7}, {%0, %1, %2, %3}, %7, 0x1;"
               : "+f"(x), "+f"(y), "+f"(z), "+f"(t)
               : "r"(a), "r"(b), "r"(c), "r"(e));
  asm volatile("mma.sync.aligned.m8n8k16.row.col.satfinite.s32.s8.u8.s32 "
               "{%0, %1}, {%2}, {%3}, {%0, %1};\n"
               "movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;\n"
               "stmatrix.sync.aligned.m8n8.x2.shared.b16 [%4], {%0, %1};"
               : "+r"(a), "+r"(b)
               : "r"(c), "r"(e), "r"(row));
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"
               : "+d"(d[0]), "+d"(d[1])
               : "d"(d[2]));
  asm volatile("cvt.rna.tf32.f32 %0, %1;" : "=r"(w[0]) : "f"(x + y + z + t));
}
