#include "portable.h"

#ifdef __clang__
#define __cluster_dims__(...) __attribute__((cluster_dims(__VA_ARGS__)))
#endif

KERNEL __cluster_dims__(2, 1, 1) clusters(u32 *out, u64 *state) {
  __shared__ u64 barrier;
  __shared__ u32 mail[4];
  u32 rank, remote, at = shared_address(&barrier);
  asm volatile("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  asm volatile("mbarrier.init.shared::cta.b64 [%0], 32;\n fence.mbarrier_init.release.cluster;\n"
               "barrier.cluster.arrive.relaxed;\n barrier.cluster.wait;" ::"r"(at));
  asm volatile("mapa.shared::cluster.u32 %0, %1, %2;"
               : "=r"(remote)
               : "r"(shared_address(mail)), "r"(rank ^ 1));
  asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2.b32 "
               "[%0], {%1, %1}, [%2];\n"
               "red.async.relaxed.cluster.shared::cluster.mbarrier::complete_tx::bytes.add.u32 "
               "[%0+8], %1, [%2];\n"
               "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%0];" ::"r"(remote),
               "r"(rank), "r"(at));
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 %0, [%1], 12;" : "=l"(*state) : "r"(at));
  asm volatile("{\n .reg .pred done;\n wait:\n"
               "mbarrier.try_wait.parity.shared::cta.b64 done, [%1], 0;\n @!done bra wait;\n"
               "elect.sync %0|done, 0xffffffff;\n @done mbarrier.inval.shared.b64 [%1];\n }"
               : "=r"(out[0])
               : "r"(at));
  asm volatile("getctarank.shared::cluster.u32 %0, %1;" : "=r"(out[1]) : "r"(remote));
  asm volatile("multimem.ld_reduce.relaxed.sys.global.add.u32 %0, [%1];\n"
               "multimem.st.global.b32 [%1], %0;\n griddepcontrol.launch_dependents;"
               : "=r"(out[2])
               : "l"(state));
}
