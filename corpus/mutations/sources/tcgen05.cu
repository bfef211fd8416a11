#include "portable.h"

KERNEL tcgen05(u32 *w, u64 left, u64 right, u32 shape) {
  __shared__ u32 slot;
  __shared__ u64 barrier;
  asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 64;\n"
               "tcgen05.relinquish_alloc_permit.cta_group::1.sync.aligned;" ::"r"(
                   shared_address(&slot))
               : "memory");
  u32 columns = slot;
  asm volatile("{\n .reg .pred keep;\n setp.ne.u32 keep, %3, 0;\n"
               "tcgen05.cp.cta_group::1.128x256b [%0], %1;\n"
               "tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %2, %3, {%3, %3, %3, %3}, keep, 2;\n"
               "tcgen05.mma.cta_group::1.kind::mxf8f6f4.block_scale.scale_vec::1X "
               "[%0], [%0+16], %2, %3, [%0+32], [%0+48], keep;\n"
               "tcgen05.mma.ws.cta_group::1.kind::tf32 [%0], %1, %2, %3, 1;\n"
               "tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%4];\n"
               "tcgen05.fence::after_thread_sync;\n }" ::"r"(columns),
               "l"(left), "l"(right), "r"(shape), "r"(shared_address(&barrier)));
  asm volatile("tcgen05.ld.sync.aligned.32x32b.x2.b32 {%0, %1}, [%2];\n"
               "tcgen05.wait::ld.sync.aligned;\n"
               "tcgen05.st.sync.aligned.16x32bx2.x2.b32 [%2], 8, {%0, %1};\n"
               "tcgen05.shift.cta_group::1.down [%2];\n"
               "tcgen05.dealloc.cta_group::1.sync.aligned.b32 %2, 64;"
               : "=r"(w[0]), "=r"(w[1])
               : "r"(columns));
}
