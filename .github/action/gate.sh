#!/usr/bin/env bash
# Runs `gpuport gate` with the inputs of action.yml. The input `min-driver` is $INPUT_MIN_DRIVER.
# It keeps to bash 3.2, which macOS has.
set -euo pipefail

# An unquoted variable then has its wildcards expanded, but is not split at its spaces.
IFS=
# Git for Windows would rewrite any argument that looks like a Unix path.
export MSYS2_ARG_CONV_EXCL='*'

# Prints the lines of an input, without empty ones and without the space around them.
lines_of() {
  local variable
  variable=INPUT_$(echo "$1" | LC_ALL=C tr 'a-z-' 'A-Z_')
  printf '%s\n' "${!variable:-}" | sed -e 's/^[[:space:]]*//' -e 's/[[:space:]]*$//' -e '/^$/d'
}

fail() {
  echo "::error title=gpuport::$1"
  exit 2
}

arguments=(gate --format github)

for option in arch arch-for min-driver max-size max-download max-jit vulkan profile device ignore \
  config catalog; do
  while read -r value; do
    arguments+=("--$option=$value")
  done < <(lines_of "$option")
done

for switch in allow-specialised no-stubs no-extra-targets no-debug deep; do
  case $(lines_of "$switch") in
    true | True | TRUE) arguments+=("--$switch") ;;
    false | False | FALSE | '') ;;
    *) fail "the input $switch must be true or false" ;;
  esac
done

if [[ -z $(lines_of paths) ]]; then
  fail "the input paths is empty; name the files or folders to check"
fi
arguments+=(--)
while read -r path; do
  if [[ -e $path ]]; then
    arguments+=("$path")
  else
    # A pattern that matches nothing stays as it is, and gpuport fails on it.
    for match in $path; do arguments+=("$match"); done
  fi
done < <(lines_of paths)

exec "${INPUT_PROGRAM:-$RUNNER_TEMP/gpuport/bin/gpuport}" "${arguments[@]}" </dev/null
