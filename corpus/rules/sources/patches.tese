#version 460
layout(isolines, point_mode) in;
layout(location = 4) in vec2 before[];
layout(location = 5) patch in float weights[2];
layout(location = 1) out vec4 after;
void main() { after = vec4(before[0], weights[0], 1); }
