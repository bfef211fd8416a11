// Kernels for `cargo xtask opencl-check`. A line `// == NAME` starts each, and each is compiled
// alone. Together they use what OpenCL leaves optional.

// == plain
kernel void k(global int *out) { out[get_global_id(0)] = 1; }
// == math
kernel void k(global float4 *p) { *p = sin(*p) + vload4(1, (global float *)p); }
// == printf
kernel void k(int x) { printf("%d\n", x); }
// == double
kernel void k(global double *p) { *p = sqrt(*p); }
// == half
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half *p) { *p = sin(*p); }
// == half-buffer
kernel void k(global half *p, global float *q) { *q = vload_half(0, p); }
// == import
int missing(int);
kernel void k(global int *out) { *out = missing(1); }
// == import-variable
extern constant int missing;
kernel void k(global int *out) { *out = missing; }
// == global-variable
global int counter;
kernel void k(global int *out) { *out = counter++; }
// == recursion
int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
kernel void k(global int *p) { *p = fibonacci(*p); }
// == generic
__attribute__((noinline)) void set(int *p) { *p = 1; }
kernel void k(global int *p, local int *q) { set(p); set(q); }
// == image
kernel void k(read_only image2d_t i, sampler_t s, global float4 *p) {
  *p = read_imagef(i, s, (float2)(0));
}
// == image-1d-buffer
kernel void k(read_only image1d_buffer_t i, global float4 *p) { *p = read_imagef(i, 0); }
// == image-array
kernel void k(read_only image2d_array_t i, global float4 *p) { *p = read_imagef(i, (int4)(0)); }
// == image-read-write
kernel void k(read_write image2d_t i) { write_imagef(i, (int2)(0), read_imagef(i, (int2)(1))); }
// == image-3d-write
kernel void k(write_only image3d_t i) { write_imagef(i, (int4)(0), (float4)(0)); }
// == depth
kernel void k(read_only image2d_depth_t i, global float *p) { *p = read_imagef(i, (int2)(0)); }
// == depth-array
kernel void k(write_only image2d_array_depth_t i) { write_imagef(i, (int4)(0), 1.0f); }
// == multisampled
kernel void k(read_only image2d_msaa_t i, global float4 *p) { *p = read_imagef(i, (int2)(0), 1); }
// == mipmap-read
kernel void k(read_only image2d_t i, sampler_t s, global float4 *p) {
  *p = read_imagef(i, s, (float2)(0), 2.0f);
}
// == mipmap-gradient
kernel void k(read_only image2d_t i, sampler_t s, global float4 *p) {
  *p = read_imagef(i, s, (float2)(0), (float2)(1), (float2)(1));
}
// == mipmap-write
kernel void k(write_only image2d_t i) { write_imagef(i, (int2)(0), 2, (float4)(0)); }
// == mipmap-levels
kernel void k(read_only image2d_t i, global int *p) { *p = get_image_num_mip_levels(i); }
// == barrier
kernel void k(local int *p) { *p = 1; barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
// == fence-device
kernel void k() {
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
}
// == atomic-old
kernel void k(global int *p) { atomic_add(p, 1); }
// == atomic-sequential
kernel void k(global atomic_int *p) { atomic_fetch_add(p, 1); }
// == atomic-long
kernel void k(global atomic_long *p) { atomic_fetch_add(p, 1L); }
// == atomic-flag
kernel void k(global atomic_flag *p) { atomic_flag_clear(p); }
// == async-copy
kernel void k(local int *p, global int *q) {
  event_t copied = async_work_group_copy(p, q, 4, 0);
  wait_group_events(1, &copied);
}
// == work-group-reduce
kernel void k(global int *p) { *p = work_group_reduce_add(*p); }
// == work-group-all
kernel void k(global int *p) { *p = work_group_all(*p); }
// == sub-group-reduce
kernel void k(global float *p) { *p = sub_group_reduce_add(*p); }
// == sub-group-barrier
kernel void k() { sub_group_barrier(CLK_LOCAL_MEM_FENCE); }
// == sub-group-short
kernel void k(global short *p) { *p = sub_group_reduce_add(*p); }
// == sub-group-vector
kernel void k(global float4 *p) { *p = sub_group_broadcast(*p, 0); }
// == sub-group-shuffle
kernel void k(global int *p) { *p = sub_group_shuffle(*p, 1); }
// == sub-group-shuffle-up
kernel void k(global int *p) { *p = sub_group_shuffle_up(*p, 1); }
// == sub-group-ballot
kernel void k(global uint4 *p) { *p = sub_group_ballot(p->x); }
// == sub-group-elect
kernel void k(global int *p) { *p = sub_group_elect(); }
// == sub-group-non-uniform
kernel void k(global int *p) { *p = sub_group_non_uniform_reduce_mul(*p); }
// == sub-group-clustered
kernel void k(global int *p) { *p = sub_group_clustered_reduce_add(*p, 2); }
// == pipe
kernel void k(read_only pipe int in, global int *p) { read_pipe(in, p); }
// == enqueue
kernel void k(global int *p) { *p = is_valid_event(create_user_event()); }
// == required-size
__attribute__((reqd_work_group_size(8, 8, 1))) kernel void k(global int *p) { *p = 1; }
