#version 450
// Over lavapipe's limits of 1,024 invocations and 32 KiB; with SPECIALIZED, only by default.
#ifdef SPECIALIZED
layout(local_size_x = 1024, local_size_x_id = 0, local_size_y = 2) in;
#else
layout(local_size_x = 1024, local_size_y = 2) in;
#endif
layout(push_constant) uniform Push { mat4 transform; uint index; } push;
layout(set = 2, binding = 0) buffer Out { float value; } result;
shared float tile[gl_WorkGroupSize.x * 10];
void main() {
  tile[gl_LocalInvocationIndex] = push.transform[0][0];
  barrier();
  result.value = tile[push.index];
}
