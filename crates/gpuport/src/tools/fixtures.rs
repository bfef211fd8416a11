//! Small statements for the tools' unit tests.

use gpuport_core::{
    Container, CubinRequirement, File, Gpu, Image, Kernel, KernelBody, Module, Package,
    PtxRequirement, Requirement, Statement, member_path,
};
use std::sync::Arc;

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

pub(super) fn kernel(name: &str, body: KernelBody) -> Kernel {
    let mut kernel = Kernel::new(name);
    kernel.body = body;
    kernel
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

/// A host library, with a fat binary for each list of images.
pub(super) fn library(path: &str, modules: Vec<Vec<Image>>) -> File {
    let mut placed = Vec::new();
    // The host code comes first.
    for (offset, images) in (1..).zip(modules) {
        placed.push(Module::new(Container::FatBinary, offset, 1, images));
    }
    File::new(path, placed, Vec::new())
}

/// A statement about a wheel that holds these files.
pub(super) fn in_package(name: &str, version: &str, files: Vec<File>) -> Statement {
    let wheel = format!("{name}-{version}.whl");
    let mut package = Package::default();
    package.name = name.into();
    package.version = version.into();
    let package = Arc::new(package);

    let member = |file: File| {
        let path = member_path::join(&wheel, file.path());
        File::new(path, file.modules().to_vec(), Vec::new())
            .with_input(&wheel)
            .with_package(package.clone())
    };
    Statement::new(files.into_iter().map(member).collect(), [package.clone()])
}
