#!/usr/bin/env bash
# fuzz/run.sh SECONDS [TARGET...]
#     Fuzzes each target for that long. Needs nightly Rust and cargo-fuzz.
# fuzz/run.sh replay [TARGET...]
#     Runs each target once over its seeds. Needs neither.
set -euo pipefail
cd "$(dirname "$0")/.."

mode=$1
shift
if [ $# -eq 0 ]; then
  mapfile -t targets < <(basename -s .rs fuzz/fuzz_targets/*.rs)
  set -- "${targets[@]}"
fi

for target in "$@"; do
  dictionary=binary
  longest=32768
  # Seeds are folders of corpus/.
  case $target in
    ptx) seeds=(ptx driver/more) dictionary=ptx longest=4096 ;;
    ptx_check) seeds=(ptx mutations/seeds) dictionary=ptx longest=8192 ;;
    cubin) seeds=(driver/files driver/more kernels) ;;
    fatbin) seeds=(driver/files field hosts) ;;
    rewrite) seeds=(driver/files driver/programs hosts offload) ;;
    spirv) seeds=(spirv field) ;;
    offload) seeds=(offload kpack) ;;
    archive) seeds=(archives hosts) ;;
    device) seeds=(text) dictionary=text ;;
    target_list) seeds=(text) dictionary=text longest=512 ;;
    settings) seeds=(text) dictionary=text longest=2048 ;;
    packages) seeds=(text) dictionary=text longest=2048 ;;
    saved) seeds=(saved field spirv hosts) dictionary=text ;;
    growth) seeds=(field spirv ptx archives kpack) longest=4096 ;;
    *) seeds=(driver/programs field hosts linkage offload spirv) ;;
  esac
  seeds=("${seeds[@]/#/corpus/}" corpus/regressions)

  if [ "$mode" = replay ]; then
    cargo run --quiet --locked --manifest-path fuzz/Cargo.toml --target-dir target \
      --bin "$target" -- -runs=0 -verbosity=0 "${seeds[@]}"
  else
    mkdir -p "fuzz/corpus/$target"
    # The only unsafe code is the file mapping, which no target uses. A sanitizer would only slow
    # the search.
    cargo +nightly fuzz run --sanitizer none --codegen-units 16 \
      "$target" "fuzz/corpus/$target" "${seeds[@]}" -- \
      -max_total_time="$mode" -max_len="$longest" -timeout=20 \
      -dict="fuzz/dictionaries/$dictionary.dict"
  fi
done
