#version 450
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_clustered : require
layout(binding = 0) buffer Sum { uint64_t total; } sum;
void main() { atomicAdd(sum.total, uint64_t(subgroupClusteredAdd(uint(gl_FragCoord.x), 4))); }
