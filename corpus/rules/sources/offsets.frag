#version 460
#extension GL_EXT_texture_offset_non_const : require
layout(binding = 0) uniform sampler2D image;
layout(location = 3) in vec2 at;
layout(location = 0) out vec4 color;
void main() {
    const ivec2 corners[4] = {ivec2(0), ivec2(1, -4), ivec2(6, 0), ivec2(0)};
    color = textureGradOffset(image, at, at, at, ivec2(-3, 5)) + textureGatherOffsets(image, at, corners);
    color += textureOffset(image, at, ivec2(at)) + textureGatherOffset(image, at, ivec2(at));
    color.xy += interpolateAtOffset(at, vec2(-0.25, 0.125)) + interpolateAtOffset(at, vec2(0.375, -0.5));
    color.zw += interpolateAtOffset(at, at) + gl_FragCoord.xy;
    gl_SampleMask[0] = 0;
}
