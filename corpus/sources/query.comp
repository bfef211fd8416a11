#version 460
#extension GL_EXT_ray_query : require

layout(set = 1, binding = 2) uniform accelerationStructureEXT scene;
layout(push_constant) uniform Ray { layout(offset = 16) vec3 origin; };

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0, 0xff, origin, 0.0, vec3(1), 1.0);
}
