//! How widely a module is built.

use crate::catalog::facts::Catalog;
use crate::catalog::gpu::Gpu;
use crate::model::cuda_target::Suffix;
use crate::model::image::Image;
use crate::model::module::Module;
use crate::model::requirement::ImageKind;
use crate::model::target::Target;
use std::collections::BTreeSet;

/// The targets that a module's author listed. PTX counts as its own target only: what it reaches
/// by JIT says nothing of whether the module is general or specialised.
#[derive(Debug)]
pub(super) struct Reach {
    pub(super) targets: BTreeSet<Target>,
    /// How many generations of GPU the targets span. It is 0 for SPIR-V.
    pub(super) generations: usize,
    /// Whether a target has the suffix `a` or `f`, which nobody leaves in by accident.
    pub(super) is_pinned: bool,
    pub(super) has_machine_code: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Generation {
    Known(&'static str),
    /// For a target that the catalog lacks, its major version stands in.
    Major(u16),
}

impl Reach {
    pub(super) fn of(module: &Module, catalog: &'static Catalog) -> Self {
        let targets: BTreeSet<Target> = module.built_images().filter_map(Image::target).collect();
        let generations: BTreeSet<_> = targets
            .iter()
            .map(|&target| generation(target, catalog))
            .collect();
        let is_machine_code =
            |image: &Image| matches!(image.kind(), ImageKind::Cubin | ImageKind::AmdCodeObject);

        Self {
            generations: generations.len(),
            is_pinned: targets.iter().any(has_suffix),
            has_machine_code: module.built_images().any(is_machine_code),
            targets,
        }
    }

    /// Whether all its targets are later than the GPU. AMD's numbers give no such order.
    pub(super) fn is_newer_than(&self, gpu: Option<Gpu>) -> bool {
        match (self.targets.first(), gpu.and_then(Gpu::sm)) {
            (Some(Target::Cuda(oldest)), Some(sm)) => oldest.sm() > sm,
            _ => false,
        }
    }

    /// Whether any of its targets is later than the GPU.
    pub(super) fn goes_beyond(&self, gpu: Option<Gpu>) -> bool {
        match (self.targets.last(), gpu.and_then(Gpu::sm)) {
            (Some(Target::Cuda(newest)), Some(sm)) => newest.sm() > sm,
            _ => false,
        }
    }
}

fn has_suffix(target: &Target) -> bool {
    matches!(target, Target::Cuda(cuda) if cuda.suffix() != Suffix::Plain)
}

fn generation(target: Target, catalog: &'static Catalog) -> Generation {
    match (catalog.gpu_of(target).generation(), target) {
        (Some(name), _) => Generation::Known(name),
        (None, Target::Cuda(cuda)) => Generation::Major(cuda.sm().major()),
        (None, Target::Amd(amd)) => Generation::Major(amd.processor().major()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cubin, fat_binary, ptx};

    #[test]
    fn targets_of_one_generation_count_once() {
        let module = fat_binary([
            cubin("sm_80"),
            cubin("sm_86"),
            cubin("sm_90"),
            ptx("sm_90", "8.0"),
        ]);
        let reach = Reach::of(&module, Catalog::builtin());
        assert_eq!(reach.generations, 2);
        assert!(!reach.is_pinned);
        assert!(reach.is_newer_than("t4".parse().ok()));
        assert!(!reach.is_newer_than("a100".parse().ok()));
    }
}
