//! Which of a module's images a GPU may use, so that the others can be removed.
//!
//! This errs on the side of keeping: wherever the rules leave the choice open, every candidate is
//! usable.

use super::cuda::Loaders;
use super::cuda_choice::Loader;
use super::environment::{Environment, PtxJit};
use super::machine::{DriverUnderTest, Machine};
use super::module;
use super::outcome::Outcome;
use super::rocm_choice::best_fit;
use crate::model::amd_target::AmdTarget;
use crate::model::cuda_target::Sm;
use crate::model::file::File;
use crate::model::image::Image;
use crate::model::module::{Container, Module, Role};
use crate::model::requirement::Requirement;
use crate::model::target::Target;

impl Environment {
    /// For each module of the file, the positions of the images that the loader may choose. With
    /// no driver named, that is what any driver would choose.
    #[doc(hidden)]
    pub fn usable_images(&self, file: &File) -> Vec<Vec<usize>> {
        let of_shapes: Vec<_> = file
            .distinct_modules()
            .map(|module| usable_in(module, file, self))
            .collect();
        let shapes = file.shape_of_each_module().iter();
        shapes.map(|&shape| of_shapes[shape].clone()).collect()
    }
}

impl Module {
    /// Whether the rules say which GPUs use this image of the module, and which do not.
    #[doc(hidden)]
    pub fn has_rule_for(&self, image: &Image) -> bool {
        match (self.container(), image.requirement()) {
            (Container::FatBinary, Requirement::Cubin(_) | Requirement::Ptx(_)) => true,
            // An unusual id may be for another runtime than HIP.
            (Container::OffloadBundle, Requirement::AmdCodeObject(code)) => {
                code.bundle_id.is_none()
            }
            (Container::OffloadBundle, Requirement::AmdSpirv) => true,
            _ => false,
        }
    }
}

fn usable_in(module: &Module, file: &File, environment: &Environment) -> Vec<usize> {
    let mut positions: Vec<usize> = match environment.gpu().map(|gpu| gpu.target()) {
        Some(Target::Cuda(gpu)) => {
            let loaders = cuda_loaders(module, file, gpu.sm(), environment).into_iter();
            loaders.filter_map(|loader| loader.choose(module)).collect()
        }
        Some(Target::Amd(gpu)) => in_any_mode(module, gpu, environment),
        None => Vec::new(),
    };
    positions.sort_unstable();
    positions.dedup();
    positions
}

/// Every loader whose choice must stay.
fn cuda_loaders(module: &Module, file: &File, sm: Sm, environment: &Environment) -> Vec<Loader> {
    let catalog = environment.catalog();
    let mut loaders = match loaders_of_working_driver(module, file, sm, environment) {
        Some(Loaders { known, possible }) => vec![known, possible],
        // What does not load yet may do so after a repair, or with another driver or setting.
        None => [environment.ptx_jit(), PtxJit::Default]
            .into_iter()
            .flat_map(|jit| of_all_drivers(Loader::new(catalog, sm, jit)))
            .collect(),
    };

    // A linker may prefer PTX to a cubin. And that a renamed GPU runs the cubins of its old name is
    // only inferred.
    let has_old_name = |image: &Image| match image.requirement() {
        Requirement::Cubin(cubin) => catalog.nvidia.renamed_to(cubin.label.sm()) == Some(sm),
        _ => false,
    };
    if module.role() == Role::LinkInput || module.built_images().any(has_old_name) {
        loaders.extend(of_all_drivers(Loader::new(catalog, sm, PtxJit::Force)));
    }
    loaders
}

/// `None` unless a driver is named, and loads the module.
fn loaders_of_working_driver(
    module: &Module,
    file: &File,
    sm: Sm,
    environment: &Environment,
) -> Option<Loaders> {
    let driver = DriverUnderTest::Named(environment.driver()?);
    if module::judge(module, file, environment, Some(driver)).outcome() != Outcome::Loads {
        return None;
    }
    let machine = Machine::new(environment.gpu()?, driver, environment, file);
    Some(Loaders::of(sm, &machine))
}

/// The loader in each way in which drivers differ.
fn of_all_drivers(mut loader: Loader) -> Vec<Loader> {
    let mut loaders = Vec::new();
    for reads_groups in [false, true] {
        for shares_desktop_cubins in [false, loader.may_share_desktop_cubins()] {
            loader.reads_groups = reads_groups;
            loader.shares_desktop_cubins = shares_desktop_cubins;
            loaders.push(loader);
        }
    }
    loaders
}

/// What HIP chooses in each `xnack` and `sramecc` mode that the GPU's name leaves open.
fn in_any_mode(module: &Module, gpu: AmdTarget, environment: &Environment) -> Vec<usize> {
    let mut positions = Vec::new();
    for xnack in [false, true] {
        for sramecc in [false, true] {
            let in_mode = gpu
                .with_xnack(gpu.xnack().or(Some(xnack)))
                .with_sramecc(gpu.sramecc().or(Some(sramecc)));
            let chosen = best_fit(module, in_mode, environment.catalog());
            positions.extend(chosen.map(|chosen| chosen.position));
        }
    }
    positions
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    fn usable(module: Module, machine: &str) -> Vec<usize> {
        let file = library("k.so", [module]);
        environment(machine).usable_images(&file).remove(0)
    }

    fn emptied(removed: Image) -> Module {
        fat_binary([]).with_pruning(Pruning {
            removed: vec![removed],
            ..Pruning::default()
        })
    }

    #[test]
    fn only_the_best_image_is_usable() {
        let module = || fat_binary([cubin("sm_80"), cubin("sm_86"), ptx("sm_80", "7.0")]);
        assert_eq!(usable(module(), "l4"), [1]);
        assert_eq!(usable(module(), "h100"), [2]);
        assert!(usable(module(), "t4").is_empty());
    }

    #[test]
    fn without_a_driver_the_choice_of_every_driver_is_usable() {
        let module = || fat_binary([cubin("sm_90").with_grouped(true), ptx("sm_90", "8.0")]);
        assert_eq!(usable(module(), "h100"), [0, 1]);
        assert_eq!(usable(module(), "h100@580"), [1]);
        assert_eq!(usable(module(), "h100@590"), [0, 1]);
        assert_eq!(usable(module(), "h100@595"), [0]);
    }

    #[test]
    fn what_a_repair_would_bring_to_light_is_usable() {
        let module = fat_binary([cubin("sm_90").with_grouped(true)]);
        assert_eq!(usable(module, "h100@580"), [0]);
    }

    #[test]
    fn a_linker_may_use_both_the_cubin_and_the_ptx() {
        let unit = fat_binary([cubin("sm_80"), cubin("sm_90"), ptx("sm_80", "7.0")]);
        assert_eq!(usable(unit.with_role(Role::LinkInput), "h100"), [1, 2]);
    }

    #[test]
    fn code_that_was_pruned_away_is_never_taken_to_be_meant_for_others() {
        let general = || fat_binary([ptx("sm_80", "7.0")]);
        let modules = [general(), general(), general(), emptied(cubin("sm_80"))];
        let input = statement([library("libcufft.so.11", modules)]);

        let lost = environment("a100");
        assert_eq!(input.assess(&lost).status(), PackageStatus::Broken);
        assert!(!input.check(&lost).loads());
    }

    #[test]
    fn an_emptied_module_still_lacks_the_gpus_that_it_never_had() {
        assert!(judge(emptied(cubin("sm_80")), "h100").lacks_target());
    }
}
