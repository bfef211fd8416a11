#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_NV_shader_atomic_fp16_vector : require
layout(binding = 0) buffer Data { uint64_t wide; float real; f16vec2 pair; } data;
layout(binding = 1, r64ui) uniform u64image2D wide_image;
layout(binding = 2, r32f) uniform image2D real_image;
shared uint64_t wide;
shared float real;
void main() {
    atomicAdd(data.wide, 1ul);
    atomicAdd(wide, 1ul);
    imageAtomicAdd(wide_image, ivec2(0), 1ul);
    atomicAdd(data.real, 1.0);
    atomicExchange(real, 1.0);
    imageAtomicAdd(real_image, ivec2(0), 1.0);
    atomicAdd(data.pair, f16vec2(1));
}
