//! Compresses data as fat binaries do.

use super::lz4_search;
use gpuport_core::{Compression, Error, ErrorKind};

/// How hard to try to make data small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Effort {
    /// About as nvcc does by default.
    #[default]
    Low,
    /// Several times slower.
    Medium,
    /// A few megabytes a second.
    High,
}

/// Compresses data. Writing zstd needs the `zstd` feature.
pub fn encode(method: Compression, plain: &[u8], effort: Effort) -> Result<Vec<u8>, Error> {
    match method {
        Compression::None => Ok(plain.to_vec()),
        Compression::Lz4 => Ok(match effort {
            Effort::Low => lz4_flex::compress(plain),
            Effort::Medium => lz4_search::compress(plain, 8),
            Effort::High => lz4_search::compress(plain, 512),
        }),
        // `ruzstd` would leave the length out of the frame, and nvcc always states it.
        #[cfg(feature = "zstd")]
        Compression::Zstd => {
            let level = match effort {
                Effort::Low => 6,
                Effort::Medium => 12,
                Effort::High => 19,
            };
            Ok(zstd::bulk::compress(plain, level)?)
        }
        _ => {
            let message = format!("this build of gpuport cannot write {method} compression");
            Err(Error::new(ErrorKind::Unsupported, message))
        }
    }
}
