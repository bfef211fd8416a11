#!/usr/bin/env bash
# Rebuilds the modules here from sources/. Needs `cargo xtask fetch vulkan`.
set -euo pipefail
cd "$(dirname "$0")/sources"
export PATH="$PATH:$PWD/../../../real/tools/vulkan/bin"

for source in *; do
  module="../${source%.spvasm}.spv"
  if [[ $source == *.spvasm ]]; then
    spirv-as --target-env spv1.4 "$source" -o "$module"
  elif [[ $source == size-by-id.comp || $source == matrices.comp ]]; then
    glslang --quiet -g0 --target-env vulkan1.3 "$source" -o "$module"
  else
    glslang --quiet -g0 --target-env vulkan1.2 "$source" -o "$module"
  fi
  if [[ $source != overlap.spvasm ]]; then
    spirv-val --target-env vulkan1.3 --scalar-block-layout --workgroup-scalar-block-layout \
      --allow-offset-texture-operand --allow-vulkan-32-bit-bitwise "$module"
  fi
done
