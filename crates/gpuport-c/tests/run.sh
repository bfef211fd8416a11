#!/usr/bin/env bash
# Installs the C library in a temporary folder, and uses it from C and C++ through pkg-config.
set -euo pipefail
cd "$(dirname "$0")/../../.."

if ! hash make pkg-config valgrind 2>/dev/null; then
  apt-get update -qq && apt-get install -y -qq make pkg-config valgrind
fi

crate=crates/gpuport-c
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
program=$CARGO_TARGET_DIR/debug/gpuport
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cargo build --locked -p gpuport-cli
make -s -C $crate all install PROFILE=dev PREFIX="$scratch"
export PKG_CONFIG_PATH=$scratch/lib/pkgconfig
export LD_LIBRARY_PATH=$scratch/lib

# build NAME COMPILER ARGUMENT...
build() {
  local name=$1
  shift
  "$@" -Wall -Wextra -Werror -pedantic -g -o "$scratch/$name"
}

# run STATUS NAME ARGUMENT...: the program must exit with that status, and leak nothing.
run() {
  local expected=$1 name=$2 status=0
  shift 2
  valgrind --quiet --leak-check=full --errors-for-leak-kinds=definite,indirect \
    --show-leak-kinds=definite,indirect --error-exitcode=99 "$scratch/$name" "$@" || status=$?
  if ((status != expected)); then
    echo "$name $*: exit status $status, where $expected was expected" >&2
    exit 1
  fi
}

read -ra shared <<<"$(pkg-config --cflags --libs gpuport)"
read -ra static <<<"$(pkg-config --cflags --libs --static gpuport)"
static=("${static[@]/#-lgpuport/-l:libgpuport.a}")

build check cc -std=c99 $crate/examples/check.c "${shared[@]}"
build check-static cc -std=c99 $crate/examples/check.c "${static[@]}"
build pick cc -std=c99 $crate/examples/pick.c "${shared[@]}"
build documents cc -std=c99 $crate/tests/documents.c "${shared[@]}"
build interface cc -std=c99 -pthread $crate/tests/interface.c "${shared[@]}"
build interface-c++ c++ -std=c++11 -x c++ $crate/tests/interface.c "${static[@]}"

echo '== The examples'
ptx=corpus/field/ptx-only-80.fatbin
native=corpus/field/native-only-80-89-120.fatbin
run 0 check $ptx h100 580
run 1 check $native h100
run 1 check no-such-file h100
LD_LIBRARY_PATH='' run 0 check-static corpus/field/zstd.fatbin v100 550
run 0 pick 8 9 13000 $ptx $native | diff - <(echo $native)
run 0 pick 9 0 13000 $native $ptx | diff - <(echo $ptx)
run 1 pick 7 5 13000 $native $ptx

echo '== The interface, from C and from C++'
for name in interface interface-c++; do
  run 0 $name "$scratch" "$(pkg-config --modversion gpuport)"
done

echo '== Both libraries export only their own names'
{
  nm --dynamic --defined-only --just-symbols "$scratch/lib/libgpuport.so"
  nm --extern-only --defined-only --just-symbols "$scratch/lib/libgpuport.a"
} | sed /^gpuport_/d | diff - /dev/null

check() {
  local status=0
  "$program" check "$@" || status=$?
  echo "exit $status"
}

program_documents() {
  for file in "$@"; do
    echo "$file"
    check "$file" --json --gpu h100 --driver 535.104.05
    check "$file" --json --gpu 12.1 --driver cuda13.0
    check "$file" --json --gpu gfx90a:xnack- --rocm 6.3
    check "$file" --gpu t4
    "$program" inspect "$file" --json || true
    check - --json --gpu t4 <"$file"
  done
}

mapfile -t files < <(find corpus -type f | sort)
echo "== The library against the program, on ${#files[@]} files"
"$scratch/documents" "${files[@]}" >"$scratch/from-library"
program_documents "${files[@]}" >"$scratch/from-program" 2>/dev/null
diff "$scratch/from-program" "$scratch/from-library" | cut -c 1-2000 | head -n 20
