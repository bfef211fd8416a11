#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(constant_id = 0) const uint64_t length = 4;
layout(binding = 0) buffer Data { float a[uint(length * 2)]; } data;
void main() { data.a[0] = 1; }
