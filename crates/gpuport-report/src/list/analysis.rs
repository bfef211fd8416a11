//! The modules, images and kernels that a filter takes.

use crate::inputs::Inputs;
use gpuport::filter::{Filter, UnevenKernel, uneven_kernels};
use gpuport::{Catalog, File, Image, Kernel, Module};

#[derive(Clone, Copy, Debug)]
pub(super) struct Listing<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) filter: &'a Filter,
}

/// A module with those of its images that the filter takes.
pub(super) struct TakenModule<'a> {
    pub(super) module: &'a Module,
    pub(super) images: Vec<TakenImage<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct TakenImage<'a> {
    /// Its place among all images of the module.
    pub(super) index: usize,
    pub(super) image: &'a Image,
}

impl<'a> Listing<'a> {
    pub(super) fn files(self) -> &'a [File] {
        self.inputs.statement().files()
    }

    /// A module without images is listed only where nothing is filtered.
    pub(super) fn modules(self, file: &'a File) -> Vec<TakenModule<'a>> {
        let mut modules = Vec::new();
        for module in file.modules() {
            let images = self.images(module);
            if !images.is_empty() || self.filter.takes_all() {
                modules.push(TakenModule { module, images });
            }
        }
        modules
    }

    fn images(self, module: &'a Module) -> Vec<TakenImage<'a>> {
        let mut images = Vec::new();
        for (index, image) in module.images().iter().enumerate() {
            if self.filter.takes(image) {
                images.push(TakenImage { index, image });
            }
        }
        images
    }

    /// `None` if the image's kernels were not read.
    pub(super) fn kernels(self, image: &'a Image) -> Option<impl Iterator<Item = &'a Kernel>> {
        let kernels = image.kernels()?.iter();
        Some(kernels.filter(move |kernel| self.filter.takes_kernel(&kernel.name)))
    }

    /// The kernels that some of the module's targets lack.
    pub(super) fn uneven_kernels(self, module: &'a Module) -> Vec<UnevenKernel<'a>> {
        let mut kernels = uneven_kernels(module);
        kernels.retain(|kernel| self.filter.takes_kernel(kernel.name));
        kernels
    }
}

/// The largest block that launches on the GPU that the image was built for.
pub(super) fn max_threads(kernel: &Kernel, image: &Image) -> Option<u32> {
    kernel.max_threads(Catalog::builtin().gpu_of(image.target()?))
}
