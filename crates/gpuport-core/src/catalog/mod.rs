//! Everything gpuport knows about GPUs, drivers and libraries, with where each fact comes from.
//!
//! The facts are in the crate's `data` folder, as tables with named columns. A
//! [`Catalog`](crate::Catalog) holds them, and a user can add to it without waiting for a release.

pub(crate) mod amd;
pub(crate) mod blocks;
mod builtin;
mod cells;
mod dies;
pub(crate) mod driver_api;
pub(crate) mod facts;
#[cfg(feature = "catalog-files")]
mod file;
pub(crate) mod floors;
pub(crate) mod gpu;
pub(crate) mod gpu_libraries;
pub(crate) mod hip;
pub(crate) mod jetpack;
mod lazy;
mod name_lists;
pub(crate) mod nvidia;
pub(crate) mod opencl;
pub(crate) mod packages;
mod product_names;
mod product_search;
mod products;
mod releases;
mod short_names;
pub(crate) mod source;
mod spelling;
pub(crate) mod table;
mod tables;
#[cfg(test)]
mod validation;
pub(crate) mod vulkan;

/// How names are compared, for the task that generates the table of them.
///
/// **Not part of the public API:** this module may change in any release.
#[doc(hidden)]
pub mod names {
    pub use super::dies::chips_of_die;
    pub use super::spelling::{is_variant, key, without_vgpu_profile};
}

pub use builtin::{cuda_releases, first_driver_for_ptx};
pub use gpu_libraries::{is_gpu_library, is_gpu_symbol};
pub use name_lists::{is_driver_function, is_gpu_package};
pub use releases::CudaRelease;
pub use source::{Evidence, Source};
pub use tables::DATE;
