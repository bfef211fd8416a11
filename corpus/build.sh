#!/usr/bin/env bash
# Rebuilds the compiled files of archives/, hosts/, offload/, ptx/ and spirv/ from sources/.
# Needs `cargo xtask fetch cuda cuobjdump triton vulkan`, zip, zstd, lz4, and Debian's clang-22, clang-tools-22 and lld-22.
set -euo pipefail
cd "$(dirname "$0")/sources"
export PATH="$PWD/../../real/tools/cuda/nvidia/cu13/bin:$PATH:$PWD/../../real/tools/vulkan/bin:/usr/lib/llvm-22/bin"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

nvcc -ptx -arch=sm_80 kernels.cu -o ../ptx/nvcc.ptx
nvcc -ptx -arch=sm_90 -rdc=true kernels.cu -o ../ptx/nvcc-rdc.ptx
nvcc -ptx -arch=sm_100 -lineinfo kernels.cu -o ../ptx/nvcc-lineinfo.ptx
nvcc -ptx -arch=sm_120 -G kernels.cu -o ../ptx/nvcc-debug.ptx
clang-22 -O2 -S -gline-tables-only -fdebug-compilation-dir=. --cuda-device-only --offload-arch=sm_80 --cuda-feature=+ptx80 \
  -nogpulib -nogpuinc clang.cu -o ../ptx/clang.ptx
cp matmul.py "$work" && PYTHONPATH=../../real/tools/triton python3 "$work/matmul.py" 100 >../ptx/triton.ptx
sed -i -E 's|^(\s*\.file\s+[0-9]+ ").*/([^/]+")|\1\2|' ../ptx/{nvcc*,triton}.ptx
nvcc -fatbin -gencode arch=compute_80,code=sm_80 -gencode arch=compute_120f,code=sm_120f -Xfatbin=-compress-all \
  kernels.cu -o ../hosts/kernels.fatbin
../../real/tools/cuobjdump/nvidia/cu13/bin/cuobjdump -res-usage ../hosts/kernels.fatbin >../hosts/kernels.res-usage.txt
printf '.version 7.0\n.target sm_80\n.address_size 64\n.entry %s() { ret; }\n' "$(printf 'k%.0s' {1..82})" |
  ptxas -arch=sm_80 /dev/stdin -o ../hosts/long-name.cubin

hip() { clang-22 -x hip -O2 --cuda-device-only -nogpulib -nogpuinc kernel.hip "$@"; }
hip --offload-arch=gfx90a:xnack- --offload-arch=gfx90a:xnack+ --offload-arch=gfx942 --offload-arch=gfx11-generic -o ../offload/hip.bundle
hip --offload-arch=gfx942 --offload-arch=gfx1100 -mcode-object-version=5 --offload-compress -o ../offload/hip-v3.ccob
COMPRESSED_BUNDLE_FORMAT_VERSION=2 hip --offload-arch=gfx942 --offload-arch=gfx1100 --offload-compress -o ../offload/hip-v2.ccob
hip --offload-arch=gfx906:sramecc+ --no-gpu-bundle-output -o ../offload/gfx906.hsaco
openmp() { clang-22 -fopenmp -nogpulib -nogpuinc --offload-arch=gfx90a,gfx1100 -fPIC openmp.c "$@"; }
openmp -c -o ../offload/openmp.o
openmp -shared -nostdlib -o ../offload/libopenmp.so

zstd -q ../driver/files/cubin-sm_120-cuda12.8.cubin -o "$work/cubin.zst"
embed() { clang-22 -std=c23 --embed-dir="$work" -nostdlib embed.c "$@"; }
embed --target=aarch64-linux-gnu -fuse-ld=lld -shared -Wl,-z,max-page-size=4096 -o ../hosts/libembed-arm.so
embed --target=x86_64-pc-windows-msvc -c -o "$work/embed.obj"
llvm-ar rcD "$work/embed.lib" "$work/embed.obj" && cp "$work/embed.lib" ../hosts/
lld-link /dll /noentry /brepro /export:half_shader /noimplib "$work/embed.obj" /out:../hosts/embed.dll

glslang --quiet -V large.comp -o ../spirv/large.spv
glslang --quiet -V -DSPECIALIZED large.comp -o ../spirv/large-by-default.spv
glslang --quiet --target-env vulkan1.1 atomics.frag -o ../spirv/atomics.spv
glslang --quiet --target-env vulkan1.2 query.comp -o ../spirv/query.spv
spirv-as --target-env spv1.2 double.spvasm -o ../spirv/double.spv
archives=$(realpath -m ../archives)
rm -rf "$archives" && mkdir -p "$archives" "$work"/tree/{lib,info,DEBIAN}
cp ../field/lz4.fatbin "$work/tree/lib/k.fatbin"
(
  cd "$work/tree"
  for ending in gz xz zst bz2; do tar -caf "$archives/k.tar.$ending" lib; done
  tar -c lib | lz4 -q >"$archives/k.tar.lz4"
  tar --format=v7 -czf "$archives/v7.tar.gz" lib
  tar --label=backup -czf "$archives/labelled.tar.gz" lib
  zip -qr "$archives/k.zip" lib
  zip -qr -fz "$archives/k64.zip" lib
  echo hidden >secret && zip -q -P password "$archives/encrypted.zip" secret && zip -q "$archives/encrypted.zip" lib/k.fatbin
  echo '{"name": "kernels", "version": "1", "subdir": "linux-64"}' >info/index.json
  tar -caf ../info-kernels-1.tar.zst info && tar -caf ../pkg-kernels-1.tar.zst lib
  zip -qj0 "$archives/k.conda" ../*-kernels-1.tar.zst
  printf 'Package: kernels\nVersion: 1\nArchitecture: amd64\nMaintainer: gpuport\nDescription: a test\n' >DEBIAN/control
  dpkg-deb --build . "$archives/k.deb" >/dev/null
  truncate -s 1M lib/k.fatbin && cat "$archives/../field/lz4.fatbin" >>lib/k.fatbin
  tar --format=pax --sparse -czf "$archives/sparse.tar.gz" lib
  tar --format=pax --sparse-version=0.1 -czf "$archives/old-sparse.tar.gz" lib
)
chmod a-x ../hosts/* ../offload/*
