#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 32) in;
shared float sums[256];
void main() {
    coopmat<float, gl_ScopeWorkgroup, 16, 8, gl_MatrixUseAccumulator> matrix;
    coopMatLoad(matrix, sums, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
}
