//! The portability statement of compiled GPU code, and the loader rules that judge it.
//!
//! This crate knows no file format. Most callers want the `gpuport` crate, which reads files into a
//! [`Statement`] and re-exports everything here.
//!
//! ```
//! use gpuport_core::{Container, CubinRequirement, File, Image, Module, Requirement, Statement};
//!
//! let cubin = Image::new(Requirement::Cubin(CubinRequirement::new("sm_80".parse()?)), 4096);
//! let module = Module::new(Container::Bare, 0, 4096, vec![cubin]);
//! let file = File::new("kernels.cubin", vec![module], vec![]);
//! let statement = Statement::new(vec![file], []);
//!
//! assert!(statement.check(&"rtx4090".parse()?).loads());
//! assert!(!statement.check(&"h100".parse()?).loads());
//! # Ok::<(), gpuport_core::Error>(())
//! ```

#[macro_use]
mod macros;

pub mod catalog;
mod error;
mod judge;
mod limit;
mod limits;
pub mod member_path;
mod model;
#[cfg(feature = "serde")]
mod saved;
#[cfg(test)]
mod testing;
mod words;

pub use catalog::facts::Catalog;
pub use catalog::gpu::Gpu;
pub use error::{Error, ErrorKind};
pub use judge::code::{DriverError, ReasonCode};
pub use judge::enabling::Enabling;
pub use judge::environment::{Environment, PtxJit};
pub use judge::host::compiler::{Compiler, CompilerKind};
pub use judge::host::needs::HostNeeds;
pub use judge::jit::JitCost;
pub use judge::jit_settings::{JitCache, ModuleLoading};
pub use judge::loaded::LoadedStub;
pub use judge::module_verdict::ModuleVerdict;
pub use judge::needs::Need;
pub use judge::outcome::{Outcome, Route, Tally};
pub use judge::packages::assessment::{Assessment, PackageVerdict};
pub use judge::packages::findings::{AffectedFile, LeftOut, Problem};
pub use judge::packages::judge::PackageJudge;
pub use judge::packages::policy::Policy;
pub use judge::packages::status::{Basis, LeftOutCode, PackageStatus};
pub use judge::provision::Provision;
pub use judge::reason::Reason;
pub use judge::remedy::Remedy;
pub use judge::shader_needs::ShaderNeeds;
pub use judge::support::Support;
pub use judge::verdict::{FileVerdict, JudgedModule, Verdict};
pub use limit::Limit;
pub use limits::Limits;
pub use model::amd_target::{AmdTarget, Gfx};
pub use model::cuda_requirement::{
    CubinObstacle, CubinRequirement, PtxFault, PtxFaultKind, PtxRequirement,
};
pub use model::cuda_target::{CudaTarget, Sm, Suffix};
pub use model::descriptor::{DescriptorBinding, DescriptorKind};
pub use model::device::{Coverage, Device};
pub use model::driver::Driver;
pub use model::exclusions::Exclusions;
pub use model::extent::Extent;
pub use model::file::File;
pub use model::host::{Cpu, Host, Os, Runtime};
pub use model::image::{Compression, Depth, Image, InstructionCounts};
pub use model::input_size::InputSize;
pub use model::kernel::{Dimensions, Kernel, KernelBody, LaunchBounds, Parameter};
pub use model::kernel_use::KernelUse;
pub use model::linkage::{Binding, Linkage, Symbol};
pub use model::module::{Container, Module, Pruning, Role};
#[doc(hidden)]
pub use model::observation::{Observation, Observed};
pub use model::package::Package;
#[doc(hidden)]
pub use model::provenance::Provenance;
pub use model::requirement::{AmdRequirement, BundleId, ImageKind, Requirement};
pub use model::spirv::{Capability, EntryPoint, SpirvRequirement, Stage, Usage};
pub use model::spirv_fault::SpirvFault;
pub use model::statement::Statement;
pub use model::struct_member::StructMember;
pub use model::target::{Api, Target};
pub use model::version::{
    CudaVersion, OpenClVersion, PtxVersion, RocmVersion, SpirvVersion, Toolkit, VulkanVersion,
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
