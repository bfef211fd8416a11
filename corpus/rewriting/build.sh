#!/usr/bin/env bash
# build.sh FOLDER
#     Gathers all that job.sh needs in FOLDER, apart from the program `gpuport` itself.
# Needs `cargo xtask fetch cuda`.
set -euo pipefail
out=$(realpath -m "$1")
cd "$(dirname "$0")"
cuda=$PWD/../../real/tools/cuda/nvidia/cu13
mkdir -p "$out"/{programs,files,built}
cp job.sh ask.py operations.py "$out"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

ln -s "$cuda/lib/libcudart.so.13" "$work/libcudart.so"
build() {
  "$cuda/bin/nvcc" -cudart=shared -L"$work" -o "$out/programs/$1" "${@:2}"
  strip "$out/programs/$1"
}
machine_code=('-gencode=arch=compute_80,code=sm_80' '-gencode=arch=compute_90,code=sm_90'
  '-gencode=arch=compute_100,code=sm_100')
build sort-ptx sort.cu -gencode=arch=compute_80,code=compute_80
build sort-ptx-lz4 sort.cu -gencode=arch=compute_80,code=compute_80 --compress-mode=speed
build sort-concat sort.cu "${machine_code[@]}" --concat -Xfatbin=-compress-all
build rdc-native caller.cu callee.cu -rdc=true "${machine_code[@]}"
build rdc-ptx caller.cu callee.cu -rdc=true -gencode=arch=compute_75,code=sm_75 \
  '-gencode=arch=compute_80,code=[sm_80,compute_80]'
cp ../driver/programs/{both,one,rdc}-* "$out/programs"

# The fat binaries whose images each write a number of their own.
awk -F'\t' '$2 ~ /^(mix|order|packing)$/ { print $1 }' ../driver/answers.tsv | sort -u |
  while read -r name; do cp "../driver/files/$name" "$out/files"; done

for sm in 80 90; do
  printf '.version 8.0\n.target sm_%s\n.address_size 64\n' $sm >"$work/$sm.ptx"
  printf '.visible .entry k(.param .u64 p) {\n.reg .u64 a;\nld.param.u64 a, [p];\nst.u32 [a], %s;\nret;\n}\n' \
    $sm >>"$work/$sm.ptx"
  "$cuda/bin/ptxas" -arch=sm_$sm "$work/$sm.ptx" -o "$work/$sm.cubin"
done
cargo build --quiet -p gpuport-fatbin --example pack
for packing in 'none low plain' {lz4,zstd}\ {low,medium,high}\ {plain,grouped}; do
  read -ra options <<<"$packing"
  for kind in cubin ptx; do
    ../../target/debug/examples/pack "${options[@]}" sm_80="$work/80.$kind" sm_90="$work/90.$kind" \
      >"$out/built/${packing// /-}-$kind.fatbin"
  done
done
