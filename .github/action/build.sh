#!/usr/bin/env bash
# build.sh FOLDER: builds the program from the action's own checkout, as FOLDER/bin/gpuport.
set -euo pipefail
cd "$(dirname "$0")/../.."

# The Rust and the flags that the job has set up are meant for its own code, and may not suit this.
unset RUSTFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_TARGET
if command -v rustup >/dev/null; then
  version=$(sed -n 's/^rust-version = "\(.*\)"$/\1.0/p' Cargo.toml)
  export RUSTUP_TOOLCHAIN=$version
  if ! cargo --version >/dev/null 2>&1; then
    rustup toolchain install "$version" --profile minimal --no-self-update
  fi
fi

cargo install --locked --force --path crates/gpuport-cli --root "$1" --target-dir "$1/build"
