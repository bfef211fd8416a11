extern "C" __global__ void math(float *f, double *d, int *i, long long *l) {
  f[0] = __sinf(f[1]) + __expf(f[2]) + __log2f(f[3]) + rsqrtf(f[4]) + sqrtf(f[5]);
  f[1] = __fdividef(fabsf(f[6]), fminf(f[7], 2)) + __saturatef(f[8]) + floorf(f[9]);
  f[2] = __fmaf_rz(f[10], f[11], __frcp_rd(f[12])) + copysignf(f[13], f[14]);
  d[0] = __dadd_ru(sqrt(d[1]), rint(d[2])) + __hiloint2double(i[0], __double2hiint(d[3]));
  i[1] = __popcll(l[0]) + __clz(i[2]) + __brev(i[3]) + __ffs(i[4]) + __sad(i[5], i[6], 1);
  i[2] = __byte_perm(i[7], i[8], 0x3120) + __mul24(i[9], 5) + __dp4a(i[10], i[11], 0);
  i[3] = __funnelshift_l(i[12], i[13], i[14]) + __vabsdiffu4(i[15], i[16]) + __vadd2(i[1], 1);
  l[1] = __mul64hi(l[2], l[3]) + __float2ll_rn(f[15]);
}
