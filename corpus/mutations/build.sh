#!/usr/bin/env bash
# Rebuilds seeds/ from sources/. Needs `cargo xtask fetch cuda triton` and Debian's clang-22.
# Afterwards `cargo xtask ptx-mutate --record` must make answers.tsv again.
set -euo pipefail
cd "$(dirname "$0")"
seeds=$PWD/seeds
tools=$PWD/../../real/tools

# Debug information names the folder, so that is always the same.
mkdir /tmp/seeds
trap 'rm -r /tmp/seeds' EXIT
cp sources/* /tmp/seeds
cd /tmp/seeds

# Each takes a source, a target and any options.
with_nvcc() {
  "$tools/cuda/nvidia/cu13/bin/nvcc" -ptx -w -arch="$2" "${@:3}" "$1.cu" -o "$seeds/nvcc-$1-$2.ptx"
}
with_clang() {
  clang-22 -S -O2 -w --cuda-device-only -nogpulib -nogpuinc \
    --offload-arch="$2" --cuda-feature=+ptx88 "${@:3}" "$1.cu" -o "$seeds/clang-$1-$2.ptx"
}

for compile in with_nvcc with_clang; do
  $compile integers sm_75
  $compile floats sm_86
  $compile branches sm_100
  $compile calls sm_80
  $compile pointers sm_89
  $compile variables sm_90
  $compile memory sm_80
  $compile assembly sm_75
  $compile mma sm_90
  $compile clusters sm_90
  $compile bulk sm_90a
  $compile wgmma sm_90a
  $compile tcgen05 sm_100a
  $compile blackwell sm_100a
  $compile scaled sm_120a
done

with_nvcc system sm_80
with_nvcc math sm_75
with_nvcc halves sm_90
with_nvcc atomics sm_90
with_nvcc warps sm_120
with_nvcc textures sm_86
with_nvcc wmma sm_80
with_nvcc calls sm_120
with_nvcc tiny sm_90 -lineinfo
with_nvcc tiny sm_80 -G
with_clang tiny sm_80 -O0
with_clang tiny sm_90 -gline-tables-only

PYTHONPATH=$tools/triton python3 triton_kernels.py "$seeds"
sed -i -E 's|^(\s*\.file\s+[0-9]+ ").*/([^/]+")|\1\2|' "$seeds"/*.ptx
