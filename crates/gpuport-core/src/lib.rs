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

mod amd_target;
pub mod catalog;
mod cuda_target;
mod device;
mod driver;
mod environment;
mod error;
mod gpu;
mod host;
mod image;
mod judge;
mod limits;
mod module;
mod reason;
mod spirv;
mod statement;
mod verdict;
mod version;

pub use amd_target::{AmdTarget, Gfx};
pub use cuda_target::{CudaTarget, Sm, Suffix};
pub use device::{Coverage, Device};
pub use driver::Driver;
pub use environment::{Environment, PtxJit};
pub use error::{Error, ErrorKind};
pub use gpu::Gpu;
pub use host::{Cpu, Host, Os, Runtime};
pub use image::{
    AmdRequirement, Api, Compression, CubinObstacle, CubinRequirement, Image, ImageKind, Kernel,
};
pub use image::{PtxFault, PtxFaultKind, PtxRequirement, Requirement, Target};
pub use judge::needs::Need;
pub use limits::{Limit, Limits};
pub use module::{Container, Module, Role};
pub use reason::{DriverError, Reason, ReasonCode};
pub use spirv::{Capability, EntryPoint, Extent, SpirvRequirement, Stage, Usage};
pub use statement::{File, Package, Statement};
pub use verdict::{
    FileVerdict, JudgedModule, ModuleVerdict, Outcome, Route, Support, Tally, Verdict,
};
pub use version::{
    CudaVersion, OpenClVersion, PtxVersion, RocmVersion, SpirvVersion, Toolkit, VulkanVersion,
};
