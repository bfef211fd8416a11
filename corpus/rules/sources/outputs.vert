#version 460
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#extension GL_EXT_subgroup_uniform_control_flow : require
layout(location = 1) in mat3 basis;
layout(location = 4) in dvec4 wide;
layout(binding = 0) buffer Data { uint lane; } data;
out gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[3]; float gl_CullDistance[2]; };
layout(location = 2) out Block { vec4 a; vec2 b[2]; } block;
void main() [[subgroup_uniform_control_flow]] {
    gl_PointSize = subgroupBroadcast(basis[0].x, data.lane) + subgroupQuadBroadcast(1.0, data.lane);
    gl_ClipDistance[0] = subgroupClusteredRotate(1.0, 1, 4);
    gl_CullDistance[0] = subgroupBroadcastFirst(float16_t(wide.x));
    block.a = vec4(1);
}
