#!/usr/bin/env bash
# Rebuilds this folder from ../sources. Needs `cargo xtask fetch cuda` and pip.
set -euo pipefail
cd "$(dirname "$0")/../sources"
export PATH="$PWD/../../real/tools/cuda/nvidia/cu13/bin:$PATH"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

fatbin() { nvcc -fatbin -Xfatbin=-compress-all "$1" -o "../kernels/$2" "${@:3}"; }
fatbin stubs.cu stubs.fatbin -gencode 'arch=compute_75,code=[compute_75,sm_75,sm_90,sm_120]'
fatbin launch.cu launch.fatbin -gencode arch=compute_80,code=sm_80 -gencode 'arch=compute_90,code=[compute_90,sm_90]'
fatbin guarded.cu guarded-80.fatbin -gencode arch=compute_80,code=sm_80
fatbin guarded.cu guarded-80-89.fatbin -gencode arch=compute_80,code=sm_80 -gencode arch=compute_89,code=sm_89

# Older toolkits have older targets, and call printf in another way.
nvcc -ptx -arch=sm_75 stubs.cu -o "$work/stubs.ptx"
sed -i -E 's/^\.version.*/.version 7.0/; s/^\.target.*/.target sm_35/; s/ \.ptr \.align [0-9]+//' "$work/stubs.ptx"
pip install --quiet --target "$work" nvidia-cuda-nvcc-cu11==11.8.89
for target in 35 52 70; do
  "$work/nvidia/cuda_nvcc/bin/ptxas" -w -arch=sm_$target "$work/stubs.ptx" -o ../kernels/stubs-sm$target.cubin
done
