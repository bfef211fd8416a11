#version 460
#extension GL_NV_cooperative_matrix : require
#extension GL_NV_cooperative_vector : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
layout(binding = 0) buffer Data { float a[]; } data;
void main() {
    fcoopmatNV<32, gl_ScopeSubgroup, 16, 8> matrix;
    coopMatLoadNV(matrix, data.a, 0, 16, false);
    coopvecNV<float16_t, 20> halves = coopvecNV<float16_t, 20>(1);
    coopVecReduceSumAccumulateNV(halves, data.a, 0);
    coopVecReduceSumAccumulateNV(coopvecNV<float, 8>(1), data.a, 0);
    const int optimal = gl_CooperativeVectorMatrixLayoutTrainingOptimalNV;
    coopVecOuterProductAccumulateNV(halves, halves, data.a, 0, 0, optimal, gl_ComponentTypeFloat16NV);
    coopVecOuterProductAccumulateNV(halves, halves, data.a, 0, 0, optimal, gl_ComponentTypeFloat32NV);
}
