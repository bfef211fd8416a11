#include "portable.h"

KERNEL __launch_bounds__(384, 1) wgmma(float *f, u32 *w, u64 left, u64 right) {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 232;\n wgmma.fence.sync.aligned;");
  asm volatile("{\n .reg .pred keep;\n setp.ne.b32 keep, %6, 0;\n"
               "wgmma.mma_async.sync.aligned.m64n8k16.f32.bf16.bf16 "
               "{%0, %1, %2, %3}, %4, %5, keep, 1, -1, 0, 1;\n"
               "wgmma.mma_async.sync.aligned.m64n8k8.f32.tf32.tf32 "
               "{%0, %1, %2, %3}, {%6, %6, %6, %6}, %5, 1, 1, 1;\n"
               "wgmma.mma_async.sp.sync.aligned.m64n8k64.f32.e4m3.e5m2 "
               "{%0, %1, %2, %3}, %4, %5, %6, 0, keep, 1, 1;\n }"
               : "+f"(f[0]), "+f"(f[1]), "+f"(f[2]), "+f"(f[3])
               : "l"(left), "l"(right), "r"(w[4]));
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%0, %1, %2, %3}, %4, %5, 0;\n"
               "wgmma.commit_group.sync.aligned;\n wgmma.wait_group.sync.aligned 0;"
               : "+r"(w[0]), "+r"(w[1]), "+r"(w[2]), "+r"(w[3])
               : "l"(left), "l"(right));
}
