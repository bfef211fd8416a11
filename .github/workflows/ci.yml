name: CI

on:
  push:
    branches: [main]
  pull_request:
  # A release runs it first.
  workflow_call:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  # The oldest Rust that is supported. `cargo xtask api-check` reads this release's rustdoc format.
  RUSTUP_TOOLCHAIN: 1.95.0
  CARGO_INCREMENTAL: 0
  CARGO_TERM_COLOR: always

jobs:
  check:
    name: Everything, on Linux x86-64
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      # .ci/run would install these itself, but only as root.
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq valgrind
      - run: .ci/run

  test:
    name: Tests on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04-arm, windows-2025, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: >
          cargo test --locked --no-fail-fast --workspace --all-features
          --exclude xtask --exclude gpuport-benches --exclude gpuport-py

  action:
    name: The action on ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: A promise that is kept
        uses: ./
        with:
          paths: corpus/field/native-only-80-*.fatbin
          arch: 8.0;8.9;12.0
      - name: A promise that is broken
        id: broken
        continue-on-error: true
        uses: ./
        with:
          paths: corpus/field/native-only-80-*.fatbin
          arch: "9.0"
      - name: The broken promise must fail
        if: steps.broken.outcome != 'failure'
        run: exit 1
