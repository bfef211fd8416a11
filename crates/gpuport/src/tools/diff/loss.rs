//! What a GPU can no longer run.

use gpuport_core::{File, Gpu, Package, PackageStatus};

/// What one package lost on one GPU: its status, some kernels, or both.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loss<'a> {
    /// The GPU.
    pub gpu: Gpu,
    /// The package as the new build has it, or as the old one had it if it was removed. It is
    /// `None` for files outside any package.
    pub package: Option<&'a Package>,
    /// The [name](crate::PackageVerdict::name) of the package, or of the files.
    pub name: String,
    /// Its old and its new status; `None` in a build that lacks it.
    pub status: [Option<PackageStatus>; 2],
    /// The new build's files that hold what was lost, with the most kernels first.
    pub libraries: Vec<LostKernels<'a>>,
}

/// The kernels of one file that a GPU loaded from the old build, and does not from the new.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LostKernels<'a> {
    /// The file in the new build.
    pub file: &'a File,
    /// Their mangled names. There are none if the file's failing kernels are new, or were not
    /// read.
    pub kernels: Vec<&'a str>,
}
