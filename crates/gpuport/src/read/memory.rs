//! Estimates the memory that findings take until the answer has been written, for the limit on it.
//!
//! Judging and rendering add to what the statement itself holds, and the figures allow for that.

use gpuport_core::{File, Image, Kernel, Module, Requirement};

/// A string's own size, and what the allocator adds to its text.
const STRING: u64 = 48;
const FILE: u64 = 1024;
const MODULE: u64 = 512;
const IMAGE: u64 = 256;
const KERNEL: u64 = 256;
/// A path is copied into indexes, into reports and into the lines of tables.
const COPIES_OF_PATH: u64 = 4;

pub(crate) fn of_text(text: &str) -> u64 {
    STRING + text.len() as u64
}

pub(crate) fn of_path(path: &str) -> u64 {
    COPIES_OF_PATH * of_text(path)
}

/// Without its modules, which are counted as they are found. Each gap is reported with the path.
pub(crate) fn of_file(file: &File) -> u64 {
    let gaps = file.gaps().iter();
    let gaps = gaps.map(|gap| of_path(file.path()) + of_text(gap.message()));
    FILE + of_path(file.path()) + gaps.sum::<u64>()
}

/// A file that is kept only to report a fault.
pub(crate) fn of_damage(path: &str) -> u64 {
    FILE + 2 * of_path(path)
}

/// Without its images. A listing has the `path` of its file in each row.
pub(crate) fn of_module(module: &Module, path: &str) -> u64 {
    let names = [module.name(), module.example_kernel()];
    MODULE + of_text(path) + names.into_iter().flatten().map(of_text).sum::<u64>()
}

pub(crate) fn of_image(image: &Image) -> u64 {
    let kernels: u64 = match image.kernels() {
        Some(all) => all.iter().map(of_kernel).sum(),
        None => image.stubs().into_iter().flatten().map(of_kernel).sum(),
    };
    IMAGE + of_requirement(image.requirement()) + kernels
}

fn of_kernel(kernel: &Kernel) -> u64 {
    let parameters = kernel.parameters.as_deref().unwrap_or_default();
    KERNEL + of_text(&kernel.name) + size_of_val(parameters) as u64
}

fn of_requirement(requirement: &Requirement) -> u64 {
    match requirement {
        Requirement::Ptx(ptx) => {
            let faults = ptx.faults.iter();
            let texts = faults.flat_map(|fault| [&fault.subject, &fault.message]);
            texts.map(|text| of_text(text)).sum()
        }
        Requirement::Spirv(spirv) => spirv.heap_size() as u64,
        _ => 0,
    }
}
