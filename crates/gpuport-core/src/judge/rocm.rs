//! What ROCm does with a module, by LLVM's and AMD's documents. Nothing here was measured.

use super::cause::Cause;
use super::holdings::Holdings;
use super::machine::{Machine, note_if_inferred};
use super::module_verdict::{Choice, ModuleVerdict};
use super::outcome::Route;
use super::rocm_cause::{Feature, RocmCause};
use crate::catalog::facts::Catalog;
use crate::model::amd_target::AmdTarget;
use crate::model::file::File;
use crate::model::host::Runtime;
use crate::model::image::{Compression, Image};
use crate::model::module::{Container, Module};
use crate::model::requirement::Requirement;
use crate::model::target::Target;
use crate::model::version::RocmVersion;

pub(super) fn judge(
    module: &Module,
    file: &File,
    gpu: AmdTarget,
    machine: &Machine,
) -> ModuleVerdict {
    let mut verdict = machine.start_verdict();
    match choose(module, gpu, machine.catalog()) {
        Some(position) => load(module, position, gpu, machine, &mut verdict),
        None => verdict.add(why_nothing_fits(module, gpu, machine.catalog())),
    }

    for &runtime in file.runtimes() {
        if let Runtime::Hip(major) = runtime {
            require_runtime(major, machine, &mut verdict);
        }
    }
    verdict
}

/// The position of the image that is loaded, if there is one in every mode that the GPU may be in.
pub(super) fn choose(module: &Module, gpu: AmdTarget, catalog: &Catalog) -> Option<usize> {
    // A device has xnack off unless HSA_XNACK=1 is set. Nothing tells its sramecc mode.
    let gpu = gpu.with_xnack(gpu.xnack().or(Some(false)));
    let with_sramecc = gpu.with_sramecc(gpu.sramecc().or(Some(true)));
    let without_sramecc = gpu.with_sramecc(gpu.sramecc().or(Some(false)));

    best_fit(module, without_sramecc, catalog)?;
    best_fit(module, with_sramecc, catalog)
}

/// Code for the very processor comes before generic code.
fn best_fit(module: &Module, gpu: AmdTarget, catalog: &Catalog) -> Option<usize> {
    let mut generic = None;
    for (position, image) in module.images().iter().enumerate() {
        if let Requirement::AmdCodeObject(code) = image.requirement()
            && fits(code.target, gpu, catalog)
        {
            if !code.target.processor().is_generic() {
                return Some(position);
            }
            generic.get_or_insert(position);
        }
    }
    generic
}

/// A mode that either side leaves unstated fits.
fn fits(code: AmdTarget, gpu: AmdTarget, catalog: &Catalog) -> bool {
    let agree =
        |code: Option<bool>, gpu: Option<bool>| code.is_none() || gpu.is_none() || code == gpu;
    catalog.amd.runs_on(code.processor(), gpu.processor())
        && agree(code.xnack(), gpu.xnack())
        && agree(code.sramecc(), gpu.sramecc())
}

fn load(
    module: &Module,
    position: usize,
    gpu: AmdTarget,
    machine: &Machine,
    verdict: &mut ModuleVerdict,
) {
    let image = &module.images()[position];
    let Requirement::AmdCodeObject(code) = image.requirement() else {
        return;
    };
    verdict.choice = Some(Choice {
        image: position,
        route: Route::Native,
    });

    match code.version {
        4 | 5 => {}
        6 => require(Feature::CodeObject6, machine, verdict),
        version => verdict.add(RocmCause::UnknownCodeObjectVersion(version)),
    }
    if image.compression() != Compression::None && module.container() == Container::OffloadBundle {
        require(Feature::CompressedBundle, machine, verdict);

        let floor = machine.catalog().floors.compressed_bundles;
        note_if_inferred(
            verdict,
            format_args!("compressed bundles need ROCm {}", floor.linux),
            floor.source,
        );
    }
    if code.target.xnack().is_some() && gpu.xnack().is_none() {
        verdict
            .inferred
            .push("the GPU is in its default mode, xnack-".into());
    }
}

fn require(feature: Feature, machine: &Machine, verdict: &mut ModuleVerdict) {
    let floors = &machine.catalog().floors;
    let floor = match feature {
        Feature::CodeObject6 => floors.code_object_6,
        Feature::CompressedBundle => floors.compressed_bundles.linux,
        Feature::Runtime(major) => RocmVersion::new(major, 0).into(),
    };
    if !machine.require(floor, verdict) {
        verdict.add(RocmCause::ReleaseTooOld { feature, floor });
    }
}

fn require_runtime(hip: u16, machine: &Machine, verdict: &mut ModuleVerdict) {
    require(Feature::Runtime(hip), machine, verdict);
    if let Some(installed) = machine.driver().rocm()
        && installed.major() > hip
    {
        verdict.add(RocmCause::RuntimeGone { hip, installed });
    }
}

fn why_nothing_fits(module: &Module, gpu: AmdTarget, catalog: &Catalog) -> Cause {
    let holdings = Holdings::of(module);
    if best_fit(module, gpu, catalog).is_some() {
        return RocmCause::DependsOnModes { gpu, holdings }.into();
    }
    match module
        .images()
        .iter()
        .find(|image| has_no_rule(image, gpu, catalog))
    {
        Some(image) => Cause::UnknownKind(image.kind()),
        None => RocmCause::NoImage { gpu, holdings }.into(),
    }
}

/// Whether ROCm might load the image by a rule that is not known.
fn has_no_rule(image: &Image, gpu: AmdTarget, catalog: &Catalog) -> bool {
    match (image.requirement(), image.target()) {
        // A processor that is newer than the catalog may have joined a generic family.
        (Requirement::AmdCodeObject(code), _) => {
            let own = code.target.processor();
            let is_new_gpu = catalog.amd.find_gpu(gpu.processor()).is_none();
            is_new_gpu && own.is_generic() && own.major() == gpu.processor().major()
        }
        (Requirement::AmdSpirv, _) => true,
        (_, Some(Target::Amd(target))) => fits(target, gpu, catalog),
        (requirement, _) => requirement.api().is_none(),
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    #[test]
    fn code_for_the_very_processor_beats_generic_code() {
        let module = || bundle([code_object("gfx11-generic", 6), code_object("gfx1100", 5)]);
        assert_eq!(judge(module(), "gfx1100").image(), Some(1));
        assert_eq!(judge(module(), "gfx1101").image(), Some(0));
        assert_eq!(judge(module(), "gfx942").outcome(), Outcome::Fails);
        assert_eq!(judge(module(), "gfx1170").outcome(), Outcome::Unknown);
    }

    #[test]
    fn xnack_is_off_unless_it_is_named() {
        let on = |target, gpu| judge(bundle([code_object(target, 5)]), gpu).outcome();
        assert_eq!(on("gfx90a:xnack-", "gfx90a"), Outcome::Loads);
        assert_eq!(on("gfx90a:xnack+", "gfx90a"), Outcome::Unknown);
        assert_eq!(on("gfx90a:xnack-", "gfx90a:xnack+"), Outcome::Fails);
    }

    #[test]
    fn an_unnamed_sramecc_mode_needs_code_for_both() {
        let on = code_object("gfx90a:sramecc+", 5);
        let off = code_object("gfx90a:sramecc-", 5);
        assert_eq!(
            judge(bundle([on.clone()]), "gfx90a").outcome(),
            Outcome::Unknown
        );
        assert_eq!(judge(bundle([on, off]), "gfx90a").outcome(), Outcome::Loads);
    }

    #[test]
    fn a_linked_runtime_needs_its_own_major_release() {
        let on = |machine| {
            let file = library("k.so", [bundle([code_object("gfx90a", 5)])])
                .with_host(Host::default(), vec![Runtime::Hip(6)]);
            codes(&judge_file(file, &environment(machine)))
        };
        assert_eq!(on("gfx90a@rocm5.7"), [ReasonCode::DriverTooOld]);
        assert_eq!(on("gfx90a@rocm6.4"), []);
        assert_eq!(on("gfx90a@rocm7.0"), [ReasonCode::RuntimeMismatch]);
    }
}
