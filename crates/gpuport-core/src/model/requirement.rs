//! What an image asks of its environment, whatever its format.

use super::amd_target::AmdTarget;
use super::cuda_requirement::{CubinRequirement, PtxRequirement};
use super::cuda_target::{CudaTarget, Suffix};
use super::spirv::SpirvRequirement;
use super::target::{Api, Target};
use std::sync::Arc;

named_enum! {
    /// The form of an image's code.
    ImageKind {
        /// NVIDIA machine code.
        Cubin = "cubin",
        /// NVIDIA's virtual instruction set, compiled by the driver.
        Ptx = "ptx",
        /// NVIDIA's input to link-time optimisation. No driver loads it.
        LtoIr = "lto-ir",
        /// NVIDIA's Tile IR.
        TileIr = "tile-ir",
        /// A SPIR-V module.
        Spirv = "spirv",
        /// AMD machine code.
        AmdCodeObject = "amd-code-object",
        /// LLVM bitcode, waiting to be linked.
        LlvmBitcode = "llvm-bitcode",
        /// A kind that gpuport does not know.
        Unknown = "unknown",
    }
}

/// What an AMD code object asks of the GPU and of ROCm.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AmdRequirement {
    /// The processor and its modes.
    pub target: AmdTarget,
    /// The code object version, such as 5.
    pub version: u8,
    /// Set where its bundle's id is not simply HIP's id for [`target`](Self::target).
    pub bundle_id: Option<BundleId>,
}

/// The id of an entry in an offload bundle. HIP chooses by this, and not by the code's own header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BundleId {
    /// HIP's id for this target: `hipv4-amdgcn-amd-amdhsa--gfx942`.
    Hip(AmdTarget),
    /// The same, but the triple's empty fourth field is left out or written as `unknown`.
    LooseTriple(AmdTarget),
    /// An id for HIP with another triple, such as `amdgpu9.42-amd-amdhsa`.
    OtherTriple(AmdTarget),
    /// OpenMP's id for this target, which HIP takes only from a compressed bundle.
    OpenMp(AmdTarget),
    /// An id that HIP never asks for, such as SYCL's.
    NotForHip,
}

impl AmdRequirement {
    /// A code object of this target and version.
    pub fn new(target: AmdTarget, version: u8) -> Self {
        Self {
            target,
            version,
            bundle_id: None,
        }
    }

    /// Records the id under which a bundle holds it.
    #[must_use]
    pub fn with_bundle_id(mut self, id: BundleId) -> Self {
        let is_usual = id == BundleId::Hip(self.target);
        self.bundle_id = if is_usual { None } else { Some(id) };
        self
    }
}

/// What an image asks of its environment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Requirement {
    /// See [`ImageKind::Cubin`].
    Cubin(CubinRequirement),
    /// See [`ImageKind::Ptx`].
    Ptx(PtxRequirement),
    /// See [`ImageKind::LtoIr`].
    LtoIr(CudaTarget),
    /// See [`ImageKind::TileIr`].
    TileIr(CudaTarget),
    /// See [`ImageKind::Spirv`].
    Spirv(Arc<SpirvRequirement>),
    /// SPIR-V that ROCm compiles for whichever AMD GPU it finds (`amdgcnspirv`).
    AmdSpirv,
    /// See [`ImageKind::AmdCodeObject`].
    AmdCodeObject(AmdRequirement),
    /// See [`ImageKind::LlvmBitcode`].
    LlvmBitcode(Option<Target>),
    /// See [`ImageKind::Unknown`].
    Unknown(Option<Target>),
}

impl Requirement {
    /// The form of the code.
    pub fn kind(&self) -> ImageKind {
        match self {
            Self::Cubin(_) => ImageKind::Cubin,
            Self::Ptx(_) => ImageKind::Ptx,
            Self::LtoIr(_) => ImageKind::LtoIr,
            Self::TileIr(_) => ImageKind::TileIr,
            Self::Spirv(_) | Self::AmdSpirv => ImageKind::Spirv,
            Self::AmdCodeObject(_) => ImageKind::AmdCodeObject,
            Self::LlvmBitcode(_) => ImageKind::LlvmBitcode,
            Self::Unknown(_) => ImageKind::Unknown,
        }
    }

    /// The GPU that the code was built for. SPIR-V has none.
    pub fn target(&self) -> Option<Target> {
        match self {
            // `f` is recorded only in the label, and `a` sometimes only in the cubin.
            Self::Cubin(cubin) if cubin.target.suffix() == Suffix::Architecture => {
                Some(Target::Cuda(cubin.target))
            }
            Self::Cubin(cubin) => Some(Target::Cuda(cubin.label)),
            Self::Ptx(ptx) => Some(Target::Cuda(ptx.label)),
            Self::LtoIr(target) | Self::TileIr(target) => Some(Target::Cuda(*target)),
            Self::AmdCodeObject(object) => Some(Target::Amd(object.target)),
            Self::LlvmBitcode(target) | Self::Unknown(target) => *target,
            Self::Spirv(_) | Self::AmdSpirv => None,
        }
    }

    /// The kind of driver that takes it, if that is known.
    pub fn api(&self) -> Option<Api> {
        match self {
            Self::Spirv(module) if module.is_kernel() => Some(Api::OpenCl),
            Self::Spirv(_) => Some(Api::Vulkan),
            Self::AmdSpirv => Some(Api::Rocm),
            _ => self.target().map(Target::api),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target_of_cubin(label: &str, own: &str) -> String {
        let mut cubin = CubinRequirement::new(label.parse().unwrap());
        cubin.target = own.parse().unwrap();
        Requirement::Cubin(cubin).target().unwrap().to_string()
    }

    #[test]
    fn a_suffix_counts_wherever_it_is_recorded() {
        assert_eq!(target_of_cubin("sm_100f", "sm_100"), "sm_100f");
        assert_eq!(target_of_cubin("sm_90", "sm_90a"), "sm_90a");
    }

    #[test]
    fn an_unknown_image_is_for_the_driver_of_its_target() {
        let target = "gfx942".parse().unwrap();
        assert_eq!(Requirement::Unknown(Some(target)).api(), Some(Api::Rocm));
        assert_eq!(Requirement::Unknown(None).api(), None);
    }
}
