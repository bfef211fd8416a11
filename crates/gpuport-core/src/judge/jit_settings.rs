//! When the CUDA driver compiles PTX, and where it keeps the results.

use crate::catalog::gpu::Gpu;
use crate::model::driver::Driver;
use std::path::PathBuf;

// From the CUDA C++ Programming Guide's table of environment variables.
const USUAL_CACHE: u64 = 1 << 30;
const EMBEDDED_CACHE: u64 = 256 << 20;
const LARGEST_CACHE: u64 = 4 << 30;

/// The branch of CUDA 12.2, which made lazy loading the default.
const FIRST_LAZY_BRANCH: u16 = 535;

/// The folder in which the driver keeps what it has compiled, until the driver is updated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JitCache {
    /// It holds this many bytes.
    Holds(u64),
    /// It is off, as with `CUDA_CACHE_DISABLE=1`.
    Disabled,
    /// The driver cannot write to this folder, and says nothing about that. The path is empty if
    /// no variable names a folder.
    Unwritable(PathBuf),
}

impl JitCache {
    /// The cache that `CUDA_CACHE_MAXSIZE` gives with this value.
    pub fn with_max_size(bytes: u64) -> Self {
        Self::Holds(bytes.min(LARGEST_CACHE))
    }

    pub(super) fn default_on(gpu: Option<Gpu>) -> Self {
        if gpu.is_some_and(Gpu::is_tegra) {
            Self::Holds(EMBEDDED_CACHE)
        } else {
            Self::Holds(USUAL_CACHE)
        }
    }
}

named_enum! {
    /// When the driver loads a program's modules, as `CUDA_MODULE_LOADING` sets.
    ModuleLoading {
        /// Each at the first launch of one of its kernels. Those that are not used cost nothing.
        Lazy = "lazy",
        /// All of them as the program starts.
        Eager = "eager",
    }
}

impl ModuleLoading {
    pub(super) fn default_on(driver: Option<Driver>) -> Self {
        match driver.and_then(Driver::nvidia_branch) {
            Some(branch) if branch < FIRST_LAZY_BRANCH => Self::Eager,
            _ => Self::Lazy,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jetson_has_a_smaller_cache() {
        let cache = |gpu: &str| JitCache::default_on(gpu.parse().ok());
        assert_eq!(cache("sm_86"), JitCache::Holds(1_073_741_824));
        assert_eq!(cache("sm_87"), JitCache::Holds(268_435_456));
    }

    #[test]
    fn no_cache_is_larger_than_four_gibibytes() {
        let cache = JitCache::with_max_size(u64::MAX);
        assert_eq!(cache, JitCache::Holds(4_294_967_296));
    }

    #[test]
    fn older_drivers_load_everything_at_the_start() {
        let loading = |driver: &str| ModuleLoading::default_on(driver.parse().ok());
        assert_eq!(loading("525"), ModuleLoading::Eager);
        assert_eq!(loading("535"), ModuleLoading::Lazy);
    }
}
