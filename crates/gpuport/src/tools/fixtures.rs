//! Small statements for the tools' unit tests.

use gpuport_core::{
    Container, CubinRequirement, File, Gpu, Image, Kernel, Module, PtxRequirement, Requirement,
    Statement,
};

/// The size of an image, where a test does not care.
const IMAGE_SIZE: u64 = 100;

pub(super) fn gpu(name: &str) -> Gpu {
    name.parse().unwrap()
}

pub(super) fn cubin(target: &str) -> Image {
    sized_cubin(target, IMAGE_SIZE)
}

pub(super) fn sized_cubin(target: &str, size: u64) -> Image {
    let requirement = CubinRequirement::new(target.parse().unwrap());
    Image::new(Requirement::Cubin(requirement), size)
}

pub(super) fn cubin_with_kernels(target: &str, names: &[&str]) -> Image {
    let kernels = names.iter().copied().map(Kernel::new).collect();
    cubin(target).with_kernels(kernels)
}

pub(super) fn ptx(target: &str, version: &str) -> Image {
    let requirement = PtxRequirement::new(target.parse().unwrap(), version.parse().unwrap());
    Image::new(Requirement::Ptx(requirement), IMAGE_SIZE)
}

pub(super) fn fat_binary(images: Vec<Image>) -> Module {
    let size = images.iter().map(Image::stored_size).sum();
    Module::new(Container::FatBinary, 0, size, images)
}

/// A file with one fat binary.
pub(super) fn file(path: &str, images: Vec<Image>) -> File {
    File::new(path, vec![fat_binary(images)], Vec::new())
}

/// A statement about one file with one fat binary.
pub(super) fn statement(images: Vec<Image>) -> Statement {
    Statement::new(vec![file("libk.so", images)], [])
}
