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
    // Only these parts of cuDNN: a GPU that its other libraries lack is not supported.
    "libcudnn_cnn*",
    "cudnn_cnn*.dll",
    "libcudnn_engines*",
    "cudnn_engines*.dll",
    "libnccl*",
    "libcupti*",
    "cupti*.dll",
    "libcheckpoint*",
    "libnvperf*",
    "nvperf*.dll",
    "libggml*",
    "ggml*.dll",
];
