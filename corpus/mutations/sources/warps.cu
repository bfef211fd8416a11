extern "C" __global__ void warps(int *data, float *real, long long *time) {
  int value = data[threadIdx.x];
  unsigned mask = __ballot_sync(__activemask(), value > 0);
  int same;
  real[0] = __shfl_xor_sync(mask, real[1], 16) + __shfl_up_sync(~0u, value, 1);
  data[1] = __any_sync(mask, value == 2) + __match_all_sync(mask, time[1], &same) + same;
  __syncwarp();
  data[2] = __reduce_add_sync(mask, value) + __match_any_sync(mask, value);
  data[3] = __syncthreads_count(value) + __syncthreads_or(value & 4) + warpSize;
  __nanosleep(20);
  time[0] = clock64() + __isShared(data);
  asm volatile("mov.u32 %0, %%lanemask_lt;" : "=r"(data[4]));
  asm volatile("bar.arrive 1, 64;\n barrier.sync.aligned %0, 64;" ::"r"(value));
}
