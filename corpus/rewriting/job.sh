#!/usr/bin/env bash
# Gives what prune, repair and the writer make to a real driver, and puts its answers in $OUT.
#
# Run it in the folder that build.sh filled, with `gpuport` beside it, on a Hopper GPU with driver
# 580. `python3` must have PyTorch with NVIDIA's wheels for CUDA 13. A `libcuda.so.1` of driver 595,
# if there is one in `compat/`, is asked about groups. Only copies are changed.
set -u
for packed in gpuport.xz compat/*.xz; do [ -e "$packed" ] && python3 -c \
  'import lzma, sys; open(sys.argv[1][:-3], "wb").write(lzma.open(sys.argv[1]).read())' "$packed"
done
chmod +x gpuport programs/*
site=$(python3 -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
nvidia-smi --query-gpu=name,driver_version --format=csv,noheader >"$OUT/machine.txt"

# rewrite FOLDER STEPS: each step is `COMMAND=GPU`. What is refused is left out of the result.
rewrite() {
  local input=$1 steps=$2 step file
  for step in ${steps//+/ }; do
    local output=$work/$1/$steps/$step
    mkdir -p "$output"
    for file in "$input"/*; do
      ./gpuport "${step%=*}" "$file" --gpu "${step#*=}" -o "$output" >/dev/null 2>&1
    done
    input=$output
  done
  echo "$input"
}

pytorch() {
  for folder in torch nvidia; do
    { time ./gpuport prune "$site/$folder" --gpu h100 -o "$work/site/$folder"; } \
      >"$OUT/prune-$folder.txt" 2>&1 &
  done
  wait
  du -sh {"$site","$work/site"}/{torch,nvidia} >"$OUT/disk.txt"

  for loading in LAZY EAGER; do
    export CUDA_MODULE_LOADING=$loading
    timeout 200 python3 operations.py "$site" >"$OUT/original-$loading.tsv" 2>"$OUT/original-$loading.log" &
    PYTHONPATH=$work/site timeout 200 python3 operations.py "$work/site" \
      >"$OUT/pruned-$loading.tsv" 2>"$OUT/pruned-$loading.log" &
  done
  wait
}

programs() {
  export LD_LIBRARY_PATH=$site/nvidia/cu13/lib:${LD_LIBRARY_PATH:-} CUDA_CACHE_DISABLE=1
  for steps in '' prune=h100 repair=h100@580 prune=h100@580+repair=h100@580; do
    local folder
    folder=$(rewrite programs "$steps")
    for loading in LAZY EAGER; do
      for program in "$folder"/*; do
        printf '%s\t%s\t%s\t%s\n' "${steps:-none}" $loading "${program##*/}" \
          "$(CUDA_MODULE_LOADING=$loading timeout 30 "$program" 2>&1 | head -1)"
      done >"$work/programs-$steps-$loading.tsv" &
    done
  done
  wait
  cat "$work"/programs-*.tsv >"$OUT/programs.tsv"
}

# ask DRIVER LABEL FOLDER [GLOB]
ask() { timeout 60 python3 ask.py "${@:3}" 2>&1 | sed "s/^/$1\t$2\t/"; }

files() {
  ask 580 built built
  for steps in '' prune=h100 prune=h100@580 repair=h100@580 repair=h100@535; do
    ask 580 "${steps:-none}" "$(rewrite files "$steps")"
  done
  [ -e compat/libcuda.so.1 ] || return
  export LD_LIBRARY_PATH=$PWD/compat:${LD_LIBRARY_PATH:-}
  ask 595 built built '*-cubin.*'
  for steps in '' prune=h100@595 prune=h100,a100; do
    ask 595 "${steps:-none}" "$(rewrite files "$steps")" '*concat*sass*'
  done
}

(pytorch) &
(programs) &
(files) >"$OUT/files.tsv" &
wait
