#!/usr/bin/env bash
# Rebuilds this folder from ../sources/linkage.c. Needs Debian's clang-22 and lld-22.
set -euo pipefail
cd "$(dirname "$0")"
export PATH="$PATH:/usr/lib/llvm-22/bin"
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
mkdir -p old new

elf() {
  clang-22 -std=c23 -Os -s -fPIC -nostdlib -fno-ident -fuse-ld=lld -Wl,-z,max-page-size=16 ../sources/linkage.c "$@"
}
# elf_library FOLDER NAME FUNCTION: a library that exports the function, with its own name as the version.
elf_library() {
  echo "$2 { global: *; };" >"$work/versions"
  elf -shared -DDEFINES="$3" "-Wl,-soname,$2,--version-script,$work/versions" -o "$1/$2"
}
# dll PATH DEFINITION [IMPORT_LIBRARY]: also writes an import library of the same name to $work.
dll() {
  clang-22 -std=c23 -Os --target=x86_64-pc-windows-msvc -c "-D$2" ../sources/linkage.c -o "$work/dll.obj"
  lld-link /dll /noentry /brepro "$work/dll.obj" "${@:3}" /out:"$1" /implib:"$work/$(basename "$1" .dll).lib"
}

elf -shared -DDEFINES=cuGreenCtxDestroy -Wl,-soname,libcuda.so.1 -o "$work/libcuda.so"
green=(-DCALLS=cuGreenCtxDestroy "$work/libcuda.so")
elf -shared "${green[@]}" -o libgreen.so
elf -shared "${green[@]}" -DWEAK -o libgreen-weak.so
elf -pie "${green[@]}" -Wl,-e,run,-z,lazy -o green-lazy
elf -pie "${green[@]}" -Wl,-e,run,-z,now -o green-now
llvm-objcopy --strip-sections libgreen.so libgreen-no-sections.so
dll "$work/nvcuda.dll" DEFINES=cuGreenCtxDestroy
dll green.dll CALLS=cuGreenCtxDestroy "$work/nvcuda.lib"

elf_library old libnvJitLink.so.12 __nvJitLinkCreate_12_1
elf_library new libnvJitLink.so.12 __nvJitLinkCreate_12_4
elf -shared -DCALLS=__nvJitLinkCreate_12_4 new/libnvJitLink.so.12 -o libsparse.so
elf -shared -DCALLS=__nvJitLinkCreate_12_4 new/libnvJitLink.so.12 -Wl,-rpath,"/opt/lib:\$ORIGIN/old" -o libsparse-rpath.so
dll old/nvJitLink_120_0.dll DEFINES=__nvJitLinkCreate_12_1
dll new/nvJitLink_120_0.dll DEFINES=__nvJitLinkCreate_12_4
dll sparse.dll CALLS=__nvJitLinkCreate_12_4 "$work/nvJitLink_120_0.lib"

elf -shared -DRELEASE='"12.3"' -o ptxas
cp "$work/libcuda.so" libcuda.so.575.57.08
find . -type f ! -name build.sh -exec chmod a-x {} +
