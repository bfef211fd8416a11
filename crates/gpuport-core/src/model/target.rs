//! Which driver and which GPU code is built for, across vendors.

use super::amd_target::AmdTarget;
use super::cuda_target::CudaTarget;
use crate::error::Error;
use crate::words::trimmed_lowercase;
use std::{fmt, str::FromStr};

named_enum! {
    /// The kind of driver that takes an image.
    Api {
        /// NVIDIA's CUDA driver.
        Cuda = "cuda",
        /// AMD's ROCm.
        Rocm = "rocm",
        /// Vulkan.
        Vulkan = "vulkan",
        /// OpenCL.
        OpenCl = "opencl",
    }
}

/// The GPU that an image was built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Target {
    /// An NVIDIA target.
    Cuda(CudaTarget),
    /// An AMD target.
    Amd(AmdTarget),
}

impl Target {
    /// The kind of driver that loads code of this target.
    pub fn api(self) -> Api {
        match self {
            Self::Cuda(_) => Api::Cuda,
            Self::Amd(_) => Api::Rocm,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cuda(target) => target.fmt(f),
            Self::Amd(target) => target.fmt(f),
        }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_amd = trimmed_lowercase(text).starts_with("gfx");
        if is_amd {
            text.parse().map(Self::Amd)
        } else {
            text.parse().map(Self::Cuda)
        }
    }
}

serde_as_text!(Target);
