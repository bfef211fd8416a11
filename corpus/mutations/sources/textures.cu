extern "C" __global__ void textures(cudaTextureObject_t image, cudaSurfaceObject_t surface,
                                    float4 *out, float x, int i) {
  out[0] = tex2D<float4>(image, x, 0.5f);
  out[1].x = tex1Dfetch<int>(image, i) + tex3DLod<float>(image, x, x, x, 1);
  out[2] = tex2Dgather<float4>(image, x, x, 1);
  out[3].x = tex2DLayeredGrad<float>(image, x, x, i, {x, 0}, {0, x});
  surf2Dwrite(surf1Dread<uchar2>(surface, i), surface, i, 2, cudaBoundaryModeClamp);
  asm volatile("txq.width.b32 %0, [%1];" : "=r"(i) : "l"(image));
  asm volatile("sured.b.add.1d.u32.trap [%0, {%1}], %1;" ::"l"(surface), "r"(i));
}
