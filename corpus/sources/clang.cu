// Builds without CUDA's headers.
extern "C" __attribute__((global)) void scale(float *data, double factor, int n) {
  __attribute__((shared)) float tile[32];
  int lane = __nvvm_read_ptx_sreg_tid_x();
  tile[lane] = lane < n ? data[lane] * factor : 0;
  __syncthreads();
  data[lane] = __nvvm_shfl_sync_down_f32(-1, tile[31 - lane], 1, 31) / n;
}
