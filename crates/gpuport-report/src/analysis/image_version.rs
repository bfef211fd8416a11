//! The version that an image goes by.

use gpuport::{Image, PtxVersion, Requirement, SpirvVersion, Toolkit};
use std::fmt;

#[derive(Clone, Copy, Debug)]
pub(crate) enum ImageVersion {
    /// The toolkit that built a cubin.
    Toolkit(Toolkit),
    Ptx(PtxVersion),
    Spirv(SpirvVersion),
    AmdCodeObject(u8),
}

impl ImageVersion {
    pub(crate) fn of(image: &Image) -> Option<Self> {
        match image.requirement() {
            Requirement::Cubin(cubin) => cubin.toolkit.map(Self::Toolkit),
            Requirement::Ptx(ptx) => Some(Self::Ptx(ptx.version)),
            Requirement::Spirv(module) => Some(Self::Spirv(module.version)),
            Requirement::AmdCodeObject(code) => Some(Self::AmdCodeObject(code.version)),
            _ => None,
        }
    }
}

impl fmt::Display for ImageVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Toolkit(toolkit) => toolkit.fmt(f),
            Self::Ptx(version) => version.fmt(f),
            Self::Spirv(version) => version.fmt(f),
            Self::AmdCodeObject(version) => version.fmt(f),
        }
    }
}
