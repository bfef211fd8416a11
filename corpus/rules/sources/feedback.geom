#version 460
layout(points, invocations = 3) in;
layout(points, max_vertices = 6) out;
layout(location = 1) in vec4 before[];
out gl_PerVertex { float gl_PointSize; };
layout(location = 0, xfb_buffer = 0, xfb_stride = 64, xfb_offset = 16) out vec4 a;
layout(location = 1, xfb_buffer = 1, xfb_offset = 0) out Block { vec4 b; vec2 c; } block;
layout(location = 3, xfb_buffer = 2, xfb_offset = 0, stream = 2) out float d;
void main() {
    a = before[0];
    block.b = a;
    d = 1;
    gl_PointSize = 1;
    EmitStreamVertex(0);
    EmitStreamVertex(1);
}
