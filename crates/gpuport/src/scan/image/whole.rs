//! Analyses an image that is at hand whole, by its kind.

#[cfg(feature = "cuda")]
use super::cuda;
use super::reading::{Analysis, Kernels};
use crate::read::context::Context;
#[cfg(any(feature = "cuda", feature = "spirv"))]
use gpuport_core::Requirement;
use gpuport_core::{Error, Image};
#[cfg(feature = "spirv")]
use gpuport_core::{Kernel, SpirvRequirement};

/// `None` for a kind of image that gpuport does not look into, such as LTO-IR.
#[cfg_attr(not(feature = "cuda"), expect(unused_variables))]
pub(super) fn analyse(
    context: Context<'_>,
    label: &Image,
    bytes: &[u8],
    kernels: Kernels,
) -> Result<Option<Analysis>, Error> {
    match label.requirement() {
        #[cfg(feature = "cuda")]
        Requirement::Cubin(cubin) => cuda::analyse_cubin(cubin, bytes, kernels).map(Some),
        #[cfg(feature = "cuda")]
        Requirement::Ptx(ptx) => cuda::analyse_ptx(ptx, bytes, context.options.limits).map(Some),
        #[cfg(feature = "offload")]
        Requirement::AmdCodeObject(_) => Ok(Some(Analysis {
            requirement: label.requirement().clone(),
            kernels: amd_kernels(bytes, kernels)?,
            is_empty: false,
            is_idle: false,
            is_debug: false,
            instructions: None,
        })),
        // SPIR-V has no label of its own, so it was parsed when it was found.
        #[cfg(feature = "spirv")]
        Requirement::Spirv(module) => Ok(Some(Analysis {
            requirement: label.requirement().clone(),
            kernels: entry_points(module, bytes.len() as u64),
            is_empty: module.entry_points.is_empty()
                && gpuport_spirv::Module::parse(bytes)?.is_empty(),
            is_idle: false,
            is_debug: false,
            instructions: None,
        })),
        _ => Ok(None),
    }
}

#[cfg(feature = "offload")]
fn amd_kernels(bytes: &[u8], kernels: Kernels) -> Result<Vec<gpuport_core::Kernel>, Error> {
    let object = gpuport_offload::CodeObject::parse(bytes)?;
    match kernels {
        Kernels::Keep => object.kernels(),
        Kernels::KeepStubs | Kernels::Discard => object.kernel_outlines(),
    }
}

/// Entry points share their functions, so each is given an equal part of the module's size.
#[cfg(feature = "spirv")]
fn entry_points(module: &SpirvRequirement, size: u64) -> Vec<Kernel> {
    let mut kernels = Vec::with_capacity(module.entry_points.len());
    for entry in &module.entry_points {
        let mut kernel = Kernel::new(&entry.name);
        kernel.size = size / module.entry_points.len() as u64;
        // An OpenCL kernel is given more local memory at its launch.
        if !module.is_kernel() {
            kernel.shared = entry.shared_memory.value();
        }
        kernels.push(kernel);
    }
    kernels
}
