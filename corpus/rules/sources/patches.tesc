#version 460
layout(vertices = 4) out;
layout(location = 2) in vec4 before[];
layout(location = 4) out vec2 after[];
void main() { after[gl_InvocationID] = before[0].xy; }
