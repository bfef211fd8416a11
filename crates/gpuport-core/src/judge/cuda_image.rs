//! What the CUDA driver does with the image that it has chosen.
//!
//! Causes are added in the order in which the driver meets them, since the first gives its error.

use super::cuda_cause::{CudaCause, Feature};
use super::cuda_choice::Loader;
use super::machine::{Machine, note_if_inferred};
use super::module_verdict::ModuleVerdict;
use crate::model::cuda_requirement::{
    CubinObstacle, CubinRequirement, PtxFault, PtxFaultKind, PtxRequirement,
};
use crate::model::file::File;
use crate::model::module::{Container, Module, Role};
use crate::model::version::PtxVersion;

/// Whether a module is linked with others before it is loaded, which supplies its symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Linking {
    /// The module is a whole file, which is loaded as it is.
    Never,
    /// It lies in a program, whose host code may link it.
    Perhaps,
    /// It lies in a program, and is marked as input to the linker.
    Always,
}

impl Linking {
    pub(super) fn of(module: &Module, file: &File) -> Self {
        let is_only_module = module.container() == Container::Bare || file.modules().len() == 1;
        if module.offset() == 0 && is_only_module {
            Self::Never
        } else if module.role() == Role::LinkInput {
            Self::Always
        } else {
            Self::Perhaps
        }
    }
}

pub(super) fn load_cubin(
    cubin: &CubinRequirement,
    linking: Linking,
    loader: Loader,
    machine: &Machine,
    verdict: &mut ModuleVerdict,
) {
    if !loader.runs_cubin(cubin.target) {
        verdict.add(CudaCause::MislabelledCubin {
            gpu: machine.gpu,
            label: cubin.label,
            target: cubin.target,
        });
    }
    if let Some(toolkit) = cubin.toolkit {
        require(Feature::Cubin(toolkit), machine, verdict);
    }

    // Linking clears away every obstacle but a sampler.
    if let Some(obstacle) = &cubin.obstacle
        && (linking == Linking::Never || matches!(obstacle, CubinObstacle::Sampler(_)))
    {
        verdict.add(CudaCause::Obstacle(obstacle.clone()));
    }
}

/// When the driver notices a fault in PTX.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Before it knows that the text is PTX at all.
    Recognising,
    Compiling,
    /// Only once the text has compiled.
    Loading,
}

impl Stage {
    fn of(fault: &PtxFault) -> Self {
        match fault.kind {
            PtxFaultKind::Encoding => Self::Recognising,
            PtxFaultKind::Sampler | PtxFaultKind::OpaqueParameter => Self::Loading,
            _ => Self::Compiling,
        }
    }
}

pub(super) fn compile_ptx(
    ptx: &PtxRequirement,
    linking: Linking,
    loader: Loader,
    machine: &Machine,
    verdict: &mut ModuleVerdict,
) {
    add_faults(Stage::Recognising, ptx, linking, verdict);
    if machine.ptx_jit.is_disabled() {
        verdict.add(CudaCause::JitDisabled {
            gpu: machine.gpu,
            label: ptx.label,
        });
    }

    require_ptx_version(ptx.version, machine, verdict);
    if let Some(cause) = refused_target(ptx, loader, machine) {
        verdict.add(cause);
    }
    add_faults(Stage::Compiling, ptx, linking, verdict);

    add_faults(Stage::Loading, ptx, linking, verdict);
    if let Some(cause) = excess_shared_memory(ptx.largest_shared, machine) {
        verdict.add(cause);
    }
}

fn add_faults(stage: Stage, ptx: &PtxRequirement, linking: Linking, verdict: &mut ModuleVerdict) {
    for fault in ptx.faults.iter().filter(|fault| Stage::of(fault) == stage) {
        match (fault.kind, linking) {
            (PtxFaultKind::Unresolved, Linking::Always) => {}
            (PtxFaultKind::Unresolved, Linking::Perhaps) => {
                verdict.add(CudaCause::UnresolvedUnlessLinked(fault.clone()))
            }
            _ => verdict.add(CudaCause::Fault(fault.clone())),
        }
    }
}

/// Raises the verdict's driver floor to what the feature needs, and fails it on an older driver.
pub(super) fn require(feature: Feature, machine: &Machine, verdict: &mut ModuleVerdict) {
    let catalog = machine.catalog();
    let floor = match feature {
        Feature::Zstd => Some(catalog.floors.zstd),
        Feature::Cubin(toolkit) | Feature::Runtime(toolkit) => catalog.toolkit_floor(toolkit),
        Feature::Ptx(version) => catalog.releases.ptx_floor(version),
    };
    let Some(floor) = floor else {
        return verdict.add(newer_than_catalog(feature, machine));
    };

    let floor = machine.own_floor(floor);
    if !machine.require(floor, verdict) {
        let upgrade = machine.upgrade_to(floor);
        verdict.add(CudaCause::DriverTooOld {
            feature,
            floor,
            upgrade,
        });
    }
}

fn require_ptx_version(version: PtxVersion, machine: &Machine, verdict: &mut ModuleVerdict) {
    let releases = &machine.catalog().releases;
    if version > releases.newest().ptx() {
        return verdict.add(newer_than_catalog(Feature::Ptx(version), machine));
    }
    let Some(floor) = releases.ptx_floor(version) else {
        return verdict.add(CudaCause::PtxNeverReleased(version));
    };
    note_if_inferred(
        verdict,
        format_args!("the first driver for PTX {version}"),
        floor.source,
    );

    let floor = machine.own_floor(floor);
    if !machine.require(floor, verdict) {
        verdict.add(CudaCause::PtxTooNew {
            gpu: machine.gpu,
            version,
            floor,
            upgrade: machine.upgrade_to(floor),
            driver: machine.driver(),
            newest_compiled: releases.newest_ptx_of(|floor| machine.has(floor.on(machine.os))),
        });
    }
}

fn newer_than_catalog(feature: Feature, machine: &Machine) -> CudaCause {
    CudaCause::NewerThanCatalog {
        feature,
        newest: machine.catalog().releases.newest().linux_driver(),
        // Every driver of a GPU that has been dropped is in the catalog.
        is_driver_known: machine.is_driver_known() || machine.gpu.last_driver().is_some(),
    }
}

/// Why the compiler refuses the PTX's own `.target`, which the loader did not look at.
fn refused_target(ptx: &PtxRequirement, loader: Loader, machine: &Machine) -> Option<CudaCause> {
    let PtxRequirement {
        label,
        target,
        version,
        ..
    } = *ptx;
    let gpu = machine.gpu;
    if !loader.compiles_ptx(target) {
        return Some(if target == label {
            CudaCause::PtxForOtherGpu { gpu, target }
        } else {
            CudaCause::MislabelledPtx { gpu, label, target }
        });
    }

    let catalog = machine.catalog();
    let first = catalog.nvidia.first_ptx_version(target);
    let is_in_version = match first {
        Some(first) => version >= first,
        // A version that is newer than the catalog may have any target.
        None => version > catalog.releases.newest().ptx(),
    };
    if is_in_version {
        return None;
    }
    Some(CudaCause::TargetNotInVersion {
        target,
        version,
        first,
    })
}

fn excess_shared_memory(bytes: u64, machine: &Machine) -> Option<CudaCause> {
    let gpu = machine.gpu;
    let limits = machine.catalog().nvidia.shared_memory(gpu.sm()?);
    match limits.most {
        Some(most) if bytes > most => Some(CudaCause::SharedMemoryTooLarge { gpu, bytes, most }),
        _ if bytes > limits.loads => Some(CudaCause::SharedMemoryUntested { gpu, bytes }),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    fn ptx_with(change: impl FnOnce(&mut PtxRequirement)) -> Vec<Image> {
        let mut requirement = ptx_requirement("sm_80", "7.0");
        change(&mut requirement);
        vec![image(Requirement::Ptx(requirement))]
    }

    fn fault(kind: PtxFaultKind) -> PtxFault {
        PtxFault::new(kind, "f", "line 1: a fault")
    }

    #[test]
    fn shared_memory_is_unknown_between_what_loaded_and_what_cannot() {
        let on = |kibibytes: u64, machine| {
            let images = ptx_with(|ptx| ptx.largest_shared = kibibytes << 10);
            judge(fat_binary(images), machine).outcome()
        };
        assert_eq!(on(48, "a100"), Outcome::Loads);
        assert_eq!(on(80, "a100"), Outcome::Unknown);
        assert_eq!(on(164, "a100"), Outcome::Fails);
        assert_eq!(on(227, "h100"), Outcome::Loads);
        assert_eq!(on(300, "h100"), Outcome::Fails);
    }

    #[test]
    fn an_undefined_symbol_fails_only_where_nothing_can_link_it() {
        let images = ptx_with(|ptx| ptx.faults.push(fault(PtxFaultKind::Unresolved)));
        let at = |offset| Module::new(Container::FatBinary, offset, 100, images.clone());

        assert_eq!(judge(at(0), "a100").outcome(), Outcome::Fails);
        assert_eq!(judge(at(4096), "a100").outcome(), Outcome::Unknown);
        assert_eq!(
            judge(at(4096).with_role(Role::LinkInput), "a100").outcome(),
            Outcome::Loads
        );
    }

    #[test]
    fn the_error_is_that_of_the_fault_that_the_driver_meets_first() {
        let images = ptx_with(|ptx| {
            ptx.faults = vec![fault(PtxFaultKind::Sampler), fault(PtxFaultKind::NonAscii)]
        });
        assert_eq!(
            judge(fat_binary(images), "a100").driver_error(),
            Some(DriverError::InvalidPtx)
        );
    }

    #[test]
    fn ptx_newer_than_the_catalog_fails_only_on_known_drivers() {
        let on = |machine| judge(fat_binary([ptx("sm_70", "99.0")]), machine).outcome();
        assert_eq!(on("a100@580"), Outcome::Fails);
        assert_eq!(on("a100@999"), Outcome::Unknown);
        assert_eq!(on("a100"), Outcome::Unknown);
        assert_eq!(on("v100"), Outcome::Fails);
    }

    #[test]
    fn a_target_must_be_in_the_ptx_version() {
        let verdict = judge(fat_binary([ptx("sm_90", "7.0")]), "h100");
        assert_eq!(verdict.reasons()[0].fix(), Some("write .version 7.8"));
    }

    #[test]
    fn a_label_that_lies_is_found_out_after_the_choice() {
        let images = ptx_with(|ptx| ptx.target = "sm_90".parse().unwrap());
        let verdict = judge(fat_binary(images), "a100");
        assert_eq!(codes(&verdict), [ReasonCode::InvalidPtx]);
        assert!(!verdict.lacks_target());
    }
}
