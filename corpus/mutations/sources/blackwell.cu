#include "portable.h"

KERNEL blackwell(u64 *l, float *f, u32 *w, u16 *h) {
  __shared__ __attribute__((aligned(16))) u64 answer[4];
  u32 at = shared_address(answer);
  asm volatile("fma.rn.f32x2 %0, %0, %1, %1;\n ld.global.v4.b64 {%0, _, _, _}, [%2];"
               : "+l"(l[0])
               : "l"(l[1]), "l"(l));
  asm volatile("max.f32 %0, %0, %1, 0f00000000;\n add.f32.bf16 %0, %2, %0;\n"
               "redux.sync.min.abs.f32 %0, %0, -1;"
               : "+f"(f[0])
               : "f"(f[1]), "h"(h[0]));
  asm volatile("{\n .reg .b8 pair;\n cvt.rn.satfinite.e2m1x2.f32 pair, %2, %2;\n"
               "cvt.rn.f16x2.e2m1x2 %0, pair;\n cvt.rz.satfinite.ue8m0x2.f32 %1, %2, %2;\n"
               "cvt.rs.satfinite.e4m3x4.f32 %0, {%2, %2, %2, %2}, %0;\n }"
               : "=r"(w[0]), "=h"(h[1])
               : "f"(f[2]));
  asm volatile("{\n .reg .b128 reply;\n .reg .pred won;\n st.bulk.weak.shared::cta [%1], 32, 0;\n"
               "clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes"
               ".b128 [%1], [%1+16];\n ld.shared.b128 reply, [%1];\n"
               "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 won, reply;\n"
               "@won clusterlaunchcontrol.query_cancel.get_first_ctaid::x.b32.b128 %0, reply;\n }"
               : "=r"(w[1])
               : "r"(at));
}
