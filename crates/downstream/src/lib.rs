//! Uses gpuport as a caller does. See `build.rs`, `examples/` and `tests/`.
