#include "portable.h"

struct __attribute__((aligned(64))) TensorMap {
  u64 words[16];
};

KERNEL bulk(const __attribute__((grid_constant)) TensorMap map, void *data, int x, u16 mask) {
  __shared__ __attribute__((aligned(128))) u8 tile[1024];
  __shared__ u64 barrier;
  u32 to = shared_address(tile), done = shared_address(&barrier);
  asm volatile("prefetch.tensormap [%1];\n"
               "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
               "[%0], [%1, {%2, %2}], [%3];\n"
               "cp.async.bulk.tensor.3d.shared::cluster.global.im2col.mbarrier::complete_tx::bytes"
               ".multicast::cluster [%0], [%1, {%2, %2, %2}], [%3], {%4}, %4;\n"
               "fence.proxy.async.shared::cta;\n"
               "cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.tile.bulk_group "
               "[%1, {%2}], [%0];" ::"r"(to),
               "l"(&map), "r"(x), "r"(done), "h"(mask));
  asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
               "[%0], [%1], 512, [%3];\n"
               "cp.async.bulk.global.shared::cta.bulk_group [%1], [%0], %2;\n"
               "cp.async.bulk.prefetch.L2.global [%1], 64;\n"
               "cp.async.bulk.commit_group;\n cp.async.bulk.wait_group.read 0;\n"
               "tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;\n"
               "tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%0], 1, %2;\n"
               "tensormap.replace.tile.swizzle_mode.shared::cta.b1024.b32 [%0], 2;\n"
               "fence.proxy.tensormap::generic.acquire.gpu [%1], 128;" ::"r"(to),
               "l"(data), "r"(x), "r"(done));
}
