// Builds without ROCm's headers.
extern "C" __attribute__((global)) void fill(int *out) {
  __attribute__((shared)) int tile[64];
  tile[__builtin_amdgcn_workitem_id_x()] = *out;
  __builtin_amdgcn_s_barrier();
  *out = tile[63];
}
