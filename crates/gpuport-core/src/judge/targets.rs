//! What the loader rules say about targets alone, with no driver: the questions of a reader that
//! decides what to decompress, and of a gate that looks for a promised target.

use super::cuda_choice::Loader;
use super::environment::{Environment, PtxJit};
use super::file::counting_rule;
use super::rocm_choice;
use crate::catalog::facts::Catalog;
use crate::catalog::gpu::Gpu;
use crate::model::cuda_requirement::CubinRequirement;
use crate::model::cuda_target::{CudaTarget, Suffix};
use crate::model::file::File;
use crate::model::image::Image;
use crate::model::module::{Module, Role};
use crate::model::requirement::Requirement;
use crate::model::target::{Api, Target};

impl Environment {
    /// Whether the loader might choose this image, given those before it in its module. A reader
    /// uses this to leave images alone that cannot matter.
    pub fn may_choose(&self, image: &Image, earlier: &[Image]) -> bool {
        let catalog = self.catalog();
        match (self.gpu().map(Gpu::target), image.requirement()) {
            (Some(Target::Cuda(gpu)), _) => {
                Loader::new(catalog, gpu.sm(), self.ptx_jit()).may_choose(image, earlier)
            }
            (Some(Target::Amd(gpu)), Requirement::AmdCodeObject(code)) => catalog
                .amd()
                .runs_on(code.target.processor(), gpu.processor()),
            _ => false,
        }
    }
}

impl Catalog {
    /// The GPUs that machine code of this target is meant for: the GPU of its name, and the rest
    /// of the family for an `f` or a generic target.
    pub fn gpus_named_by(&'static self, target: Target) -> Vec<Gpu> {
        match target {
            Target::Cuda(cuda) if cuda.suffix() == Suffix::Family => self.gpus_reached_by(cuda),
            Target::Amd(amd) if amd.processor().is_generic() => {
                let is_member = |gpu: &Gpu| {
                    gpu.amd_target()
                        .is_some_and(|gpu| self.amd().runs_on(amd.processor(), gpu.processor()))
                };
                self.gpus().filter(is_member).collect()
            }
            _ => vec![self.gpu_of(target)],
        }
    }

    /// The GPU of this target's name, and every other desktop GPU that compiles its PTX.
    pub fn gpus_reached_by(&'static self, target: CudaTarget) -> Vec<Gpu> {
        let own = self.gpu_of(Target::Cuda(target));
        let mut gpus = vec![own];
        for gpu in self.gpus().filter(|&gpu| gpu != own && !gpu.is_tegra()) {
            if gpu
                .sm()
                .is_some_and(|sm| self.nvidia.ptx_runs_on(target, sm))
            {
                gpus.push(gpu);
            }
        }
        gpus
    }
}

impl File {
    /// The modules that have no machine code for this target, among those that count.
    ///
    /// Code for an earlier GPU will do if it runs on the target. An `a` target asks for code of
    /// that very suffix, and an `f` target for code that runs on the whole family.
    pub fn modules_without_machine_code(
        &self,
        target: Target,
        catalog: &'static Catalog,
    ) -> impl Iterator<Item = &Module> {
        self.modules_to_build_for(target.api())
            .filter(move |module| !has_machine_code(module, target, catalog))
    }

    /// The modules that have no PTX of this very target, among those that count.
    pub fn modules_without_ptx(&self, target: CudaTarget) -> impl Iterator<Item = &Module> {
        self.modules_to_build_for(Api::Cuda)
            .filter(move |module| !has_ptx(module, target) && !self.units_have_ptx(module, target))
    }

    fn modules_to_build_for(&self, api: Api) -> impl Iterator<Item = &Module> {
        let counts = counting_rule(self, api);
        self.modules().iter().filter(move |module| {
            counts(module)
                && module.is_for(api)
                && module.is_complete()
                && module.role() != Role::Empty
        })
    }

    /// A linked module keeps its PTX in its units.
    fn units_have_ptx(&self, linked: &Module, target: CudaTarget) -> bool {
        let unit_has_it = |&offset: &u64| {
            let unit = self
                .position_of(offset)
                .map(|position| &self.modules()[position]);
            unit.is_some_and(|unit| unit.role() == Role::Empty || has_ptx(unit, target))
        };
        !linked.units().is_empty() && linked.units().iter().all(unit_has_it)
    }
}

fn has_machine_code(module: &Module, target: Target, catalog: &'static Catalog) -> bool {
    match target {
        Target::Amd(target) => rocm_choice::has_machine_code(module, target, catalog),
        Target::Cuda(target) => module
            .images()
            .iter()
            .any(|image| match image.requirement() {
                Requirement::Cubin(cubin) => cubin_serves(cubin, target, catalog),
                _ => false,
            }),
    }
}

fn cubin_serves(cubin: &CubinRequirement, wanted: CudaTarget, catalog: &'static Catalog) -> bool {
    let loader = Loader::new(catalog, wanted.sm(), PtxJit::Default);
    let is_for_one_gpu = cubin.label.suffix().max(cubin.target.suffix()) == Suffix::Architecture;
    let has_right_reach = match wanted.suffix() {
        Suffix::Plain => true,
        Suffix::Family => !is_for_one_gpu,
        Suffix::Architecture => is_for_one_gpu,
    };
    has_right_reach && loader.runs_cubin(cubin.label) && loader.runs_cubin(cubin.target)
}

fn has_ptx(module: &Module, target: CudaTarget) -> bool {
    module
        .images()
        .iter()
        .any(|image| match image.requirement() {
            Requirement::Ptx(ptx) => ptx.label == target && ptx.target == target,
            _ => false,
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    fn serves(own: &str, wanted: &str) -> bool {
        has_machine_code(
            &fat_binary([cubin(own)]),
            wanted.parse().unwrap(),
            Catalog::builtin(),
        )
    }

    fn named_by(target: &str) -> Vec<String> {
        let gpus = Catalog::builtin().gpus_named_by(target.parse().unwrap());
        gpus.iter().map(Gpu::to_string).collect()
    }

    #[test]
    fn a_plain_target_takes_any_cubin_that_runs_on_it() {
        assert!(serves("sm_80", "sm_86"));
        assert!(serves("sm_90a", "sm_90"));
        assert!(!serves("sm_80", "sm_90"));
    }

    #[test]
    fn a_suffix_asks_for_code_of_its_own_reach() {
        assert!(serves("sm_90a", "sm_90a"));
        assert!(!serves("sm_90", "sm_90a"));
        assert!(serves("sm_100f", "sm_100f"));
        assert!(!serves("sm_100a", "sm_100f"));
    }

    #[test]
    fn a_family_target_names_its_whole_family() {
        assert_eq!(named_by("sm_120"), ["sm_120"]);
        assert_eq!(named_by("sm_120f"), ["sm_120", "sm_121"]);
        assert_eq!(named_by("gfx12-generic"), ["gfx1200", "gfx1201"]);
        assert_eq!(named_by("sm_122"), ["sm_122"]);
    }
}
