#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_ray_query : require
layout(push_constant) uniform Push { layout(offset = 16) vec4 tint; } push;
layout(binding = 0) uniform sampler2D combined[3];
layout(binding = 1) uniform sampler plain;
layout(binding = 2) uniform texture2D textures[];
layout(binding = 3) uniform textureBuffer texels;
layout(binding = 4) uniform Large { vec4 a[64]; } large[2];
layout(binding = 5) buffer Floats { vec4 head; float a[]; } floats;
layout(binding = 5) buffer Ints { int a[]; } same_buffer;
layout(binding = 6) readonly buffer Read { float a; } read;
layout(binding = 7, rgba8) uniform image2D images[2];
layout(binding = 8, input_attachment_index = 0) uniform subpassInput attachments[2];
layout(set = 2, binding = 0) uniform accelerationStructureEXT scenes[2];
layout(set = 5, binding = 0) uniform sampler2D unused[100];
layout(location = 0) flat in int index;
layout(location = 0) out vec4 color;
layout(location = 2) out vec4 more[2];
void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scenes[1], 0, 1, vec3(0), 0, vec3(1), 1);
    floats.a[0] = read.a + same_buffer.a[0];
    imageStore(images[1], ivec2(0), subpassLoad(attachments[1]));
    color = push.tint + texture(combined[2], vec2(0)) + large[1].a[index];
    more[1] = texture(sampler2D(textures[index], plain), vec2(0)) + texelFetch(texels, 0);
}
