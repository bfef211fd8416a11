#version 460
#extension GL_EXT_null_initializer : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_realtime_clock : require
#extension GL_ARB_shader_clock : require
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
layout(local_size_x = 8, local_size_y = 4, local_size_z = 2) in;
layout(buffer_reference) buffer Far { uint a; };
layout(binding = 0) buffer Data { Far far; int64_t wide; uvec2 time; } data[2];
shared float sums[100] = {};
void main() {
    sums[0] = float(bitCount(data[0].wide));
    data[1].time = clockRealtime2x32EXT() + clock2x32ARB();
    atomicAdd(data[0].far.a, 1, gl_ScopeDevice, 0, 0);
    atomicAdd(data[0].far.a, 1, gl_ScopeQueueFamily, 0, 0);
}
