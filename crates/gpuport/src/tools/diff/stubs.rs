//! Finds the kernels that worked on a GPU, and are stubs there in the new build.

use super::kernels::{KernelSet, Kernels};
use crate::tools::stubs::{self, Family};
use gpuport_core::{Assessment, FileVerdict, Image, JudgedModule, KernelBody};
use std::collections::HashSet;

pub(super) fn that_worked(
    old: &Assessment<'_>,
    new: &Assessment<'_>,
    kernels: &Kernels<'_>,
) -> Vec<Family> {
    let with_stubs: HashSet<*const Image> = new.stubs().map(|stub| stub.image as _).collect();
    if with_stubs.is_empty() {
        return Vec::new();
    }
    let worked = working_kernels(old, kernels);
    // One kernel can be in several modules, each for other GPUs.
    let still_works = working_kernels(new, kernels);

    let mut found = Vec::new();
    for image in loaded_images(new).filter(|&image| with_stubs.contains(&(image as _))) {
        let own = image.kernels().unwrap_or_default();
        for (kernel, named) in own.iter().zip(kernels.in_image(image)) {
            if worked.contains(named.id) && !still_works.contains(named.id) {
                found.push(kernel);
            }
        }
    }
    stubs::families(found)
}

fn working_kernels(build: &Assessment<'_>, kernels: &Kernels<'_>) -> KernelSet {
    let mut set = kernels.empty_set();
    for image in loaded_images(build) {
        let own = image.kernels().unwrap_or_default();
        for (kernel, named) in own.iter().zip(kernels.in_image(image)) {
            if kernel.body == KernelBody::Works {
                set.insert(named.id);
            }
        }
    }
    set
}

fn loaded_images<'v>(build: &'v Assessment<'_>) -> impl Iterator<Item = &'v Image> {
    let files = build.verdict().files().iter();
    let modules = files.flat_map(FileVerdict::modules);
    modules.filter_map(JudgedModule::loaded_image)
}
