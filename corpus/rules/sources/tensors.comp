#version 460
#extension GL_ARM_tensors : require
#extension GL_EXT_long_vector : require
layout(binding = 0) uniform tensorARM<float, 1> tensor;
shared vector<float, 12> wide;
void main() {
    float values[3];
    tensorReadARM(tensor, uint[](0), values);
    wide[0] = values[0];
}
