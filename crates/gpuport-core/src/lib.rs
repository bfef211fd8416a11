//! The portability statement of compiled GPU code, and the loader rules that judge it.
//!
//! This crate knows no file format. Most callers want the `gpuport` crate, which reads files into a [`Statement`]
//! and re-exports everything here.
//!
//! ```
//! use gpuport_core::{Container, CubinRequirement, File, Image, Module, Requirement, Statement};
//!
//! let cubin = Image::new(Requirement::Cubin(CubinRequirement::new("sm_80".parse()?)), 4096);
//! let module = Module::new(Container::Bare, 0, 4096, vec![cubin]);
//! let statement = Statement::new(vec![File::new("kernels.cubin", vec![module], vec![])], []);
//!
//! assert!(statement.check(&"rtx4090".parse()?).loads());
//! assert!(!statement.check(&"h100".parse()?).loads());
//! # Ok::<(), gpuport_core::Error>(())
//! ```

#[macro_use]
mod macros;

pub mod catalog;
mod device;
mod environment;
mod error;
mod gpu;
mod judge;
mod limits;
pub mod member_path;
mod model;
mod reason;
mod verdict;

pub use device::{Coverage, Device};
pub use environment::{Environment, PtxJit};
pub use error::{Error, ErrorKind};
pub use gpu::Gpu;
pub use judge::needs::Need;
pub use limits::{Limit, Limits};
pub use model::amd_target::{AmdTarget, Gfx};
pub use model::cuda_target::{CudaTarget, Sm, Suffix};
pub use model::driver::Driver;
pub use model::host::{Cpu, Host, Os, Runtime};
pub use model::image::Depth;
pub use model::image::{
    AmdRequirement, Api, Compression, CubinObstacle, CubinRequirement, Image, ImageKind, Kernel,
};
pub use model::image::{PtxFault, PtxFaultKind, PtxRequirement, Requirement, Target};
pub use model::module::{Container, Module, Role};
pub use model::spirv::{Capability, EntryPoint, Extent, SpirvRequirement, Stage, Usage};
pub use model::statement::{File, Package, Statement};
pub use model::version::{
    CudaVersion, OpenClVersion, PtxVersion, RocmVersion, SpirvVersion, Toolkit, VulkanVersion,
};
pub use reason::{DriverError, Reason, ReasonCode};
pub use verdict::{
    FileVerdict, JudgedModule, ModuleVerdict, Outcome, Route, Support, Tally, Verdict,
};
