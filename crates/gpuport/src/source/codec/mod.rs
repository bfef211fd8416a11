//! Decompression of streams, within a file's budget.

#[cfg(any(feature = "archives", feature = "offload"))]
pub(crate) mod cost;
#[cfg(feature = "archives")]
pub(crate) mod formats;
#[cfg(any(feature = "archives", feature = "offload"))]
pub(crate) mod metered;
#[cfg(any(feature = "archives", feature = "offload"))]
pub(crate) mod zstd_decoder;
// Without the CUDA formats, only the magic number is needed.
#[cfg_attr(not(feature = "cuda"), allow(dead_code))]
pub(crate) mod zstd_frame;
