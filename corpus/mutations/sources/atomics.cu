extern "C" __global__ void atomics(int *i, unsigned long long *l, float4 *f, unsigned short *s) {
  __shared__ unsigned ticket;
  i[1] = atomicAdd(i, 1) + atomicMin_block(i + 2, i[3]) + atomicInc(&ticket, 31);
  l[1] = atomicCAS(l, l[2], 0) + atomicExch_system(l + 3, 5) + atomicXor(l + 4, l[5]);
  __threadfence();
  f[1] = atomicAdd(f, f[2]);
  s[1] = atomicCAS(s, s[2], s[3]);
  atomicAdd((double *)l, 2.0);
  asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(i), "r"(ticket));
  asm volatile("ld.acquire.sys.b32 %0, [%1];" : "=r"(i[4]) : "l"(i));
  asm volatile("st.relaxed.cta.b64 [%0+8], %1;" ::"l"(l), "l"(l[6]));
  asm volatile("fence.acq_rel.gpu;");
  asm volatile("{ .reg .b128 wide;\n mov.b128 wide, {%0, %1};\n"
               "atom.global.exch.b128 wide, [%2], wide;\n mov.b128 {%0, %1}, wide; }"
               : "+l"(l[7]), "+l"(l[8])
               : "l"(l));
}
