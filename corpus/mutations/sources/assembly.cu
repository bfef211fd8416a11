// Inline assembly as people write it, with blocks, names and constants of its own.
#include "portable.h"

KERNEL assembly(u32 *w, float *f, u16 *h) {
  asm volatile("add.cc.u32 %0, %0, %2;\n madc.hi.cc.u32 %1, %1, %2, 0x10;\n subc.u32 %1, %1, 0;"
               : "+r"(w[0]), "+r"(w[1])
               : "r"(w[2]));
  asm volatile("lop3.b32 %0, %0, %1, 0xf0f0, (0xf0 & 0xcc) | 0xaa;\n bfi.b32 %0, %1, %0, 8, 4;\n"
               "bfe.s32 %0, %0, %1, 3;\n bmsk.clamp.b32 %0, %0, 2;\n fns.b32 %0, %0, %1, -1;\n"
               "vadd.u32.s32.u32.sat %0, %0.b1, %1.h0;\n vmad.s32.s32.u32 %0, %0.h1, -%1, %0;\n"
               "cvt.pack.sat.u8.s32.b32 %0, %0, %1, 0;\n set.lt.u32.s32 %0, %0, %1;"
               : "+r"(w[3])
               : "r"(w[4]));
  asm volatile("{\n .reg .pred low, high;\n .reg .v2 .f32 pair;\n .reg .u16 part<2>;\n"
               ".local .align 8 .f32 saved[2];\n"
               "again:\n setp.lt.and.f32 low|high, %0, 1.5, !high;\n"
               "mov.v2.f32 pair, {%0, %0};\n st.local.v2.f32 [saved], pair;\n"
               "@low add.f32 %0, pair.x, 0f3F800000;\n @!high bra again;\n"
               "testp.finite.f32 low, %0;\n xor.pred high, low, high;\n"
               "slct.f32.s32 %0, %0, pair.y, %2;\n mov.b32 {part0, part1}, %2;\n"
               "selp.u16 %1, part0, 7, high;\n ld.local.f32 %0, saved[1];\n }"
               : "+f"(f[0]), "=h"(h[0])
               : "r"(w[5]));
}
