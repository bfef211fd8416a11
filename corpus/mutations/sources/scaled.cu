#include "portable.h"

KERNEL scaled(float *f, u32 *w, u16 lane) {
  __shared__ u32 tile[128];
  u32 a, b;
  asm volatile("ldmatrix.sync.aligned.m8n16.x2.shared.b8x16.b4x16_p64 {%0, %1}, [%2];"
               : "=r"(a), "=r"(b)
               : "r"(shared_address(tile)));
  asm volatile("mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e3m2.e2m1.f32 "
               "{%0, %1, %2, %3}, {%4, %5, %4, %5}, {%4, %5}, {%0, %1, %2, %3};\n"
               "mma.sync.aligned.m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X"
               ".f32.e2m1.e2m1.f32.ue4m3 {%0, %1, %2, %3}, {%4, %5, %4, %5}, {%4, %5}, "
               "{%0, %1, %2, %3}, %6, {%7, %7}, %6, {0, 1};"
               : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3])
               : "r"(a), "r"(b), "r"(w[0]), "h"(lane));
}
