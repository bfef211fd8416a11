//! Which modules may lack a promised target, where specialised ones are allowed.
//!
//! The judge of packages says which modules are for other GPUs. With `8.0+PTX 9.0a` promised:
//!
//! | Module | `sm_80` | `compute_80` | `sm_90a` |
//! | --- | --- | --- | --- |
//! | `sm_80 compute_80 sm_90` | has it | has it | has `sm_90`, and another module has `sm_90a` |
//! | `sm_90a` | for other GPUs | for other GPUs | has it |
//! | `sm_80`, forgotten | has it | **a finding** | **a finding** |

use super::scope::{PlacedFile, Scope};
use super::wanted::Wanted;
use crate::tools::hardware::later_gpu;
use crate::tools::left_out::LeftOutModules;
use gpuport_core::{
    Assessment, Catalog, CudaTarget, File, Gpu, Module, PackageJudge, Role, Suffix, Target,
};
use std::collections::HashSet;

/// Modules of one statement, by address.
type ModuleSet = HashSet<*const Module>;

/// The modules that need not have one item of a promise.
#[derive(Default)]
pub(super) struct Excused(ModuleSet);

impl Excused {
    pub(super) fn contains(&self, module: &Module) -> bool {
        self.0.contains(&std::ptr::from_ref(module))
    }

    pub(super) fn find(
        wanted: Wanted,
        scope: &Scope<'_, '_>,
        judge: &PackageJudge<'_>,
        catalog: &'static Catalog,
    ) -> Self {
        let mut lacking = ModuleSet::new();
        for placed in &scope.files {
            let modules = wanted.modules_without(placed.file, catalog);
            lacking.extend(modules.into_iter().map(std::ptr::from_ref));
        }
        if lacking.is_empty() {
            return Self::default();
        }

        let gpus = gpus_served_by(wanted, catalog).into_iter();
        let cases: Vec<_> = gpus
            .map(|gpu| Case::new(gpu, wanted, scope, judge))
            .collect();
        let Some(first) = cases.first() else {
            return Self::default();
        };

        // Something must keep the promise: a module is excused only beside one that has the code.
        let providers = first.files_that_provide(scope, &lacking);
        let neighbours = first.files_in_packages_of(&providers);

        let mut excused = ModuleSet::new();
        for placed in &scope.files {
            let is_provided_for = neighbours.contains(&std::ptr::from_ref(placed.file));
            for module in placed.file.modules() {
                let is_excused = if has_no_kernels(module) {
                    !providers.is_empty()
                } else {
                    is_provided_for && is_specialised(module, wanted, &cases)
                };
                if is_excused {
                    excused.insert(module);
                }
            }
        }
        Self(excused)
    }
}

/// A unit with no kernel still holds functions that other units need, so it is not one of these.
fn has_no_kernels(module: &Module) -> bool {
    module.role() == Role::Loadable && module.is_idle()
}

/// Plain PTX is promised above all for the GPUs that do not exist yet.
fn gpus_served_by(wanted: Wanted, catalog: &'static Catalog) -> Vec<Gpu> {
    let mut gpus = wanted.gpus(catalog);
    if matches!(wanted, Wanted::Ptx(target) if target.suffix() == Suffix::Plain) {
        gpus.push(later_gpu(catalog));
    }
    gpus
}

/// Whether each GPU either has no use for the module, or finds other code in it that will do.
fn is_specialised(module: &Module, wanted: Wanted, cases: &[Case<'_>]) -> bool {
    let is_left_out = |case: &Case<'_>| case.left_out.is_for_other_gpus(module);
    let is_served = |case: &Case<'_>| !case.unserved.contains(&std::ptr::from_ref(module));
    if !cases
        .iter()
        .all(|case| is_left_out(case) || is_served(case))
    {
        return false;
    }

    match wanted {
        Wanted::MachineCode(_) => true,
        // A module that serves every one of these GPUs is general code, and must have the PTX.
        Wanted::Ptx(_) => cases.iter().any(is_left_out),
    }
}

/// What the judge says on one of the GPUs that the wanted code is for.
struct Case<'a> {
    assessment: Assessment<'a>,
    left_out: LeftOutModules,
    /// The modules that have nothing to put in the place of the wanted code on this GPU.
    unserved: ModuleSet,
}

impl<'a> Case<'a> {
    fn new(gpu: Gpu, wanted: Wanted, scope: &Scope<'_, '_>, judge: &PackageJudge<'a>) -> Self {
        let assessment = judge.assess(&gpu.into());

        let mut unserved = ModuleSet::new();
        for &PlacedFile { position, file } in &scope.files {
            match wanted {
                Wanted::MachineCode(target) => {
                    let plain = gpu_as_target(gpu).unwrap_or(target);
                    let modules = file.modules_without_machine_code(plain, gpu.catalog());
                    unserved.extend(modules.map(std::ptr::from_ref));
                }
                Wanted::Ptx(_) => {
                    let modules = assessment.verdict().files()[position].modules();
                    let lacking = modules.filter(|judged| judged.verdict.lacks_target());
                    unserved.extend(lacking.map(|judged| std::ptr::from_ref(judged.module)));
                }
            }
        }

        Self {
            left_out: LeftOutModules::of(&assessment),
            assessment,
            unserved,
        }
    }

    /// The files in which a module with kernels has the wanted code.
    fn files_that_provide(
        &self,
        scope: &Scope<'_, '_>,
        lacking: &ModuleSet,
    ) -> HashSet<*const File> {
        let mut files = HashSet::new();
        for placed in &scope.files {
            for judged in self.assessment.verdict().files()[placed.position].modules() {
                let module = judged.module;
                if judged.counts
                    && judged.verdict.image().is_some()
                    && !has_no_kernels(module)
                    && !lacking.contains(&std::ptr::from_ref(module))
                {
                    files.insert(std::ptr::from_ref(placed.file));
                }
            }
        }
        files
    }

    /// These files, and all that share a package with one of them.
    fn files_in_packages_of(&self, files: &HashSet<*const File>) -> HashSet<*const File> {
        let mut all = HashSet::new();
        for package in self.assessment.packages() {
            let own = package.files().iter().map(|&file| std::ptr::from_ref(file));
            if own.clone().any(|file| files.contains(&file)) {
                all.extend(own);
            }
        }
        all
    }
}

/// The target that asks only for machine code that runs on this GPU: `sm_90`, not `sm_90a`.
fn gpu_as_target(gpu: Gpu) -> Option<Target> {
    match gpu.sm() {
        Some(sm) => Some(Target::Cuda(CudaTarget::from(sm))),
        None => gpu.amd_target().map(Target::Amd),
    }
}
