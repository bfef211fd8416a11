//! What ROCm does with a module, by LLVM's and AMD's documents. None of it was measured on hardware.

use super::situation::Situation;
use super::{holdings, unknown_kind};
use crate::{
    AmdTarget, Compression, Container, DriverError, Image, Module, ModuleVerdict, Reason,
    ReasonCode,
};
use crate::{Requirement, RocmVersion, Route, Runtime, Target, catalog};

pub(super) fn judge(module: &Module, situation: &Situation<'_>) -> ModuleVerdict {
    let mut verdict = situation.start_verdict();
    let Some(gpu) = situation.gpu.amd_target() else {
        return verdict;
    };
    // A device has xnack off unless HSA_XNACK=1 is set. Nothing tells its sramecc mode, so both must do.
    let in_mode = |sramecc| {
        gpu.with_xnack(gpu.xnack().or(Some(false)))
            .with_sramecc(gpu.sramecc().or(Some(sramecc)))
    };
    match choose(module, in_mode(true)).filter(|_| choose(module, in_mode(false)).is_some()) {
        Some(index) => load(module, index, gpu, situation, &mut verdict),
        None => verdict.reasons.push(nothing_fits(module, gpu)),
    }
    for &runtime in situation.file.runtimes() {
        if let Runtime::Hip(major) = runtime {
            let what = format!("the {runtime} that the file links");
            situation.require(
                &mut verdict,
                RocmVersion::new(major, 0).into(),
                |r| r.about("libamdhip64"),
                &what,
            );
            if let Some(installed) = situation
                .driver()
                .rocm()
                .filter(|installed| installed.major() > major)
            {
                let reason = Reason::failure(
                    ReasonCode::RuntimeMismatch,
                    format!("ROCm {installed} lacks {what}"),
                );
                verdict.reasons.push(
                    reason
                        .about("libamdhip64")
                        .fixed_by(format!("use ROCm {major}, or rebuild")),
                );
            }
        }
    }
    verdict
}

/// A mode that either side leaves open fits.
fn fits(code: AmdTarget, gpu: AmdTarget) -> bool {
    let agree =
        |code: Option<bool>, gpu: Option<bool>| code.zip(gpu).is_none_or(|(code, gpu)| code == gpu);
    code.processor().runs_on(gpu.processor())
        && agree(code.xnack(), gpu.xnack())
        && agree(code.sramecc(), gpu.sramecc())
}

/// Code for the very processor comes before generic code.
fn choose(module: &Module, gpu: AmdTarget) -> Option<usize> {
    let fitting = module
        .images()
        .iter()
        .enumerate()
        .filter_map(|(index, image)| match image.requirement() {
            Requirement::AmdCodeObject(code) if fits(code.target, gpu) => {
                Some((code.target.processor().is_generic(), index))
            }
            _ => None,
        });
    fitting.min().map(|(_, index)| index)
}

fn load(
    module: &Module,
    index: usize,
    gpu: AmdTarget,
    situation: &Situation<'_>,
    verdict: &mut ModuleVerdict,
) {
    let image = &module.images()[index];
    let Requirement::AmdCodeObject(code) = image.requirement() else {
        return;
    };
    verdict.choice = Some((index, Route::Native));
    let what = format!("code object version {}", code.version);
    match code.version {
        4 | 5 => {}
        6 => {
            let rebuild = |reason: Reason| {
                reason
                    .about("code-object")
                    .or_by("build with -mcode-object-version=5")
            };
            situation.require(verdict, catalog::CODE_OBJECT_6_FLOOR.into(), rebuild, &what);
        }
        _ => {
            let message = format!("which ROCm releases load {what} is not known");
            verdict
                .reasons
                .push(Reason::doubt(ReasonCode::NotInCatalog, message).about("code-object"));
        }
    }
    if image.compression() != Compression::None && module.container() == Container::OffloadBundle {
        let floor = catalog::COMPRESSED_BUNDLE_FLOOR;
        situation.require(
            verdict,
            floor.into(),
            |reason| reason.about("compression"),
            "a compressed bundle",
        );
        verdict.inferred.push(format!(
            "compressed bundles need ROCm {floor}: taken from when clang gained them"
        ));
    }
    if code.target.xnack().is_some() && gpu.xnack().is_none() {
        verdict
            .inferred
            .push("the GPU is in its default mode, xnack-".into());
    }
}

fn nothing_fits(module: &Module, gpu: AmdTarget) -> Reason {
    let processor = gpu.processor();
    if choose(module, gpu).is_some() {
        let message = format!(
            "it depends on the GPU's xnack or sramecc mode; the module has {}",
            holdings(module)
        );
        return Reason::doubt(ReasonCode::NotGuaranteed, message)
            .about(processor)
            .fixed_by(format!("name the modes, as in {processor}:sramecc+:xnack-"));
    }
    let may_load = |image: &&Image| match (image.requirement(), image.target()) {
        // A processor newer than the catalog may have joined a generic family.
        (Requirement::AmdCodeObject(code), _) => {
            let own = code.target.processor();
            own.is_generic()
                && own.major() == processor.major()
                && catalog::amd_gpu(processor).is_none()
        }
        (_, Some(Target::Amd(target))) => fits(target, gpu),
        (requirement, _) => {
            matches!(requirement, Requirement::AmdSpirv) || requirement.api().is_none()
        }
    };
    match module.images().iter().find(may_load) {
        Some(image) => unknown_kind(Some(image)),
        None => Reason::failure(
            ReasonCode::NoCompatibleImage,
            format!("nothing runs on {gpu} among {}", holdings(module)),
        )
        .about(gpu)
        .seen_as(DriverError::HipNoBinaryForGpu)
        .fixed_by(format!("build with --offload-arch={gpu}")),
    }
}
