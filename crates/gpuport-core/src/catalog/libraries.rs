//! Libraries that carry modules for one GPU each, and pick among them at run time.

/// File names, as globs. Inferred: each holds modules with nothing for GPUs that its makers support.
pub(crate) const SELECTIVE_LIBRARIES: &[&str] = &[
    "libcublas*",
    "cublas*.dll",
    "libcufft*",
    "cufft*.dll",
    "libcurand*",
    "curand*.dll",
    "libcusparse*",
    "cusparse*.dll",
    "libggml*",
    "ggml*.dll",
];
