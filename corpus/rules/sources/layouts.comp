#version 460
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_uniform_buffer_unsized_array : require
layout(scalar, binding = 0) buffer Relaxed { float a; vec3 b; } relaxed;
layout(std430, binding = 1) uniform Standard { float a[4]; } standard;
layout(scalar, binding = 2) buffer Scalar { vec3 a[2]; } packed;
layout(std140, binding = 3) uniform Unsized { vec4 a[]; } unsized;
layout(scalar) shared Shared { vec3 a[2]; } local;
void main() {
    local.a[0] = packed.a[1];
    relaxed.a = standard.a[1] + unsized.a[gl_LocalInvocationIndex].x + local.a[1].x;
}
