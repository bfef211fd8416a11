//! Everything gpuport knows about GPUs, drivers and libraries, with where each fact comes from.

mod amd;
mod libraries;
mod nvidia;
mod products;
pub(crate) mod vulkan;

pub(crate) use amd::*;
pub(crate) use libraries::*;
pub(crate) use nvidia::*;
pub(crate) use products::*;

use crate::{CudaVersion, Driver, PtxVersion};

/// When the catalog was last held against its sources.
pub const DATE: &str = "2026-12";

named_enum! {
    /// How a fact is known.
    Evidence {
        /// Seen in a run of the vendor's driver or tools.
        Measured = "measured",
        /// Stated by the vendor.
        Documented = "documented",
        /// Worked out from other facts, or second-hand.
        Inferred = "inferred",
    }
}

/// Where a fact comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source(Evidence, &'static str);

impl Source {
    /// How the fact is known.
    pub fn evidence(self) -> Evidence {
        self.0
    }

    /// The document or measurement.
    pub fn name(self) -> &'static str {
        self.1
    }
}

/// A CUDA release with the PTX version and the drivers that came with it.
#[derive(Debug)]
pub struct CudaRelease {
    toolkit: CudaVersion,
    ptx: PtxVersion,
    linux: Driver,
    windows: Option<Driver>,
    source: Source,
}

impl CudaRelease {
    /// The toolkit version.
    pub fn toolkit(&self) -> CudaVersion {
        self.toolkit
    }

    /// The newest PTX that its drivers compile.
    pub fn ptx(&self) -> PtxVersion {
        self.ptx
    }

    /// Its first Linux driver, or just the branch where the number is not known.
    pub fn linux_driver(&self) -> Driver {
        self.linux
    }

    /// Its first Windows driver, where one was published.
    pub fn windows_driver(&self) -> Option<Driver> {
        self.windows
    }

    /// Where the driver numbers come from.
    pub fn source(&self) -> Source {
        self.source
    }
}

/// Every CUDA release, oldest first.
pub fn cuda_releases() -> &'static [CudaRelease] {
    RELEASES
}

/// The oldest Linux driver that compiles PTX of this version; `None` if no known release has the version.
pub fn first_driver_for_ptx(version: PtxVersion) -> Option<Driver> {
    ptx_floor(version).map(|floor| floor.linux)
}

/// Whether the CUDA driver is known to supply this device function to the code that it loads.
pub fn is_driver_function(name: &[u8]) -> bool {
    matches!(name, b"vprintf" | b"malloc" | b"free" | b"__assertfail")
}

/// Whether a package of this name is known to hold GPU code.
pub fn is_gpu_package(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace(['_', '.'], "-");
    GPU_PACKAGES
        .iter()
        .any(|pattern| wildmatch::WildMatch::new(pattern).matches(&name))
}
