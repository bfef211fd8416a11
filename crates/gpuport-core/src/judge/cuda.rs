//! What the CUDA driver does with a module.

use super::cuda_choice::Loader;
use super::situation::{Situation, note_source};
use super::{holdings, stands_alone, unknown_kind};
use crate::DriverError::{
    InvalidImage, InvalidPtx, JitCompilationDisabled, NoBinaryForGpu, NotFound,
    UnsupportedPtxVersion,
};
use crate::catalog::{self, GROUPS_READ_FROM, GROUPS_UNCERTAIN_FROM, ORIN_MAY_SHARE_FROM};
use crate::{
    Compression, Container, CubinObstacle, CubinRequirement, Image, ImageKind, Module,
    ModuleVerdict, PtxFault,
};
use crate::{
    PtxFaultKind, PtxJit, PtxRequirement, Reason, ReasonCode, Requirement, Route, Runtime, Sm,
    Suffix, Toolkit,
};

/// Where the driver's behaviour is not known, judges both ways and only answers if they agree.
pub(super) fn judge(module: &Module, sm: Sm, situation: &Situation<'_>) -> ModuleVerdict {
    let known = Loader {
        reads_groups: situation.has(GROUPS_READ_FROM),
        orin_takes_desktop_cubins: false,
    };
    let possible = Loader {
        reads_groups: situation.has(GROUPS_UNCERTAIN_FROM),
        orin_takes_desktop_cubins: situation.has(ORIN_MAY_SHARE_FROM),
    };
    let jit = situation.environment.ptx_jit();
    let verdict = Load {
        module,
        sm,
        situation,
        loader: known,
    }
    .judge();
    if known.choose(module, sm, jit) == possible.choose(module, sm, jit)
        || verdict.outcome()
            == (Load {
                module,
                sm,
                situation,
                loader: possible,
            })
            .judge()
            .outcome()
    {
        return verdict;
    }
    let doubt = |message: &str| Reason::doubt(ReasonCode::NotInCatalog, message);
    ModuleVerdict::because(if known.reads_groups == possible.reads_groups {
        doubt("from CUDA 13.2 the linker takes desktop 8.x cubins for this GPU; whether the driver does is not known")
            .fixed_by(gencode(sm))
    } else {
        situation.advise(
            doubt("driver 580 skips --concat groups and 595 reads them; this one is untested"),
            GROUPS_READ_FROM,
        )
    })
}

fn gencode(sm: Sm) -> String {
    let toolkit = match catalog::architecture_of(sm).map(|architecture| architecture.toolkits) {
        Some((_, Some(last))) => format!(" (CUDA {last} or older)"),
        Some((first, None)) => format!(" (CUDA {first} or later)"),
        None => String::new(),
    };
    format!(
        "build with -gencode arch=compute_{},code={sm}{toolkit}",
        sm.number()
    )
}

struct Load<'a> {
    module: &'a Module,
    sm: Sm,
    situation: &'a Situation<'a>,
    loader: Loader,
}

impl Load<'_> {
    fn judge(&self) -> ModuleVerdict {
        let mut verdict = self.situation.start_verdict();
        match self
            .loader
            .choose(self.module, self.sm, self.situation.environment.ptx_jit())
        {
            Some(index) => self.load(index, &mut verdict),
            None => verdict.reasons.push(self.nothing_fits()),
        }
        for &runtime in self.situation.file.runtimes() {
            if let Runtime::Cuda(toolkit) = runtime {
                let relink =
                    |reason: Reason| reason.about("libcudart").or_by("build with an older CUDA");
                self.require_toolkit(
                    &mut verdict,
                    toolkit,
                    &format!("the {runtime} that is linked"),
                    relink,
                );
            }
        }
        // A later driver may see into a group, and choose otherwise.
        if !self.loader.reads_groups && self.module.images().iter().any(Image::is_grouped) {
            verdict
                .reasons
                .iter_mut()
                .for_each(|reason| _ = reason.better_driver.get_or_insert(GROUPS_READ_FROM));
        }
        verdict
    }

    fn load(&self, index: usize, verdict: &mut ModuleVerdict) {
        let image = &self.module.images()[index];
        match image.requirement() {
            Requirement::Cubin(cubin) => {
                verdict.choice = Some((index, Route::Native));
                self.load_cubin(cubin, verdict);
            }
            Requirement::Ptx(ptx) => {
                verdict.choice = Some((index, Route::Jit));
                self.compile(ptx, verdict);
            }
            _ => {}
        }
        if image.is_grouped() {
            self.situation.raise_floor(verdict, GROUPS_READ_FROM);
        }
        // A bare zstd frame is decompressed by the library that holds it, not by the driver.
        if image.compression() == Compression::Zstd
            && self.module.container() == Container::FatBinary
        {
            let floor = catalog::ZSTD_FLOOR.on(self.situation.os());
            let repack = |r: Reason| {
                r.about("zstd")
                    .seen_as(InvalidImage)
                    .or_by("build with --compress-mode=speed")
            };
            self.situation
                .require(verdict, floor, repack, "zstd compression");
        } else if self
            .module
            .images()
            .iter()
            .any(|other| other.compression() == Compression::Zstd)
            && self.module.container() == Container::FatBinary
            && !self.situation.has(catalog::ZSTD_FLOOR.linux)
        {
            verdict
                .inferred
                .push("zstd images that the driver does not choose set no driver floor".into());
        }
    }

    fn nothing_fits(&self) -> Reason {
        let (module, sm, jit) = (self.module, self.sm, self.situation.environment.ptx_jit());
        if (Loader {
            reads_groups: true,
            ..self.loader
        })
        .choose(module, sm, jit)
        .is_some()
        {
            let reason = Reason::failure(
                ReasonCode::DriverTooOld,
                "the driver does not see into --concat groups",
            );
            let reason = self
                .situation
                .advise(reason, GROUPS_READ_FROM)
                .or_by("build without --concat");
            return reason.about("--concat").seen_as(NoBinaryForGpu);
        }
        let may_load = |image: &&Image| match image.requirement() {
            Requirement::TileIr(target) => target.sm().min(Sm::new(80)) <= sm,
            requirement => matches!(
                requirement.kind(),
                ImageKind::Unknown | ImageKind::LlvmBitcode
            ),
        };
        if let Some(image) = module.images().iter().find(may_load) {
            return unknown_kind(Some(image));
        }
        let failure =
            |message: String| Reason::failure(ReasonCode::NoCompatibleImage, message).about(sm);
        let reason = if self.loader.choose(module, sm, PtxJit::Default).is_some() {
            failure(format!("JIT is forced, and there is no PTX for {sm}"))
                .fixed_by("unset CUDA_FORCE_PTX_JIT")
                .inexcusable()
        } else {
            let mut reason = failure(format!("nothing runs on {sm} among {}", holdings(module)))
                .fixed_by(gencode(sm));
            if (Loader {
                orin_takes_desktop_cubins: true,
                ..self.loader
            })
            .choose(module, sm, jit)
            .is_some()
            {
                reason.better_driver = Some(ORIN_MAY_SHARE_FROM);
            }
            reason
        };
        reason.seen_as(NoBinaryForGpu)
    }

    fn load_cubin(&self, cubin: &CubinRequirement, verdict: &mut ModuleVerdict) {
        if !self.loader.runs_cubin(cubin.target, self.sm) {
            let message = format!(
                "the cubin labelled {} is really for {}",
                cubin.label, cubin.target
            );
            let reason = Reason::failure(ReasonCode::NoCompatibleImage, message).about(self.sm);
            verdict
                .reasons
                .push(reason.seen_as(NoBinaryForGpu).fixed_by(gencode(self.sm)));
        }
        if let Some(toolkit) = cubin.toolkit {
            let rebuild = |r: Reason| {
                r.about("toolkit")
                    .seen_as(InvalidImage)
                    .or_by("build with an older CUDA")
            };
            self.require_toolkit(
                verdict,
                toolkit,
                &format!("a cubin from CUDA {}", toolkit.major()),
                rebuild,
            );
        }
        // Linking clears away every obstacle but a sampler.
        let is_alone = stands_alone(self.module, self.situation.file);
        let obstacle = cubin
            .obstacle
            .as_ref()
            .filter(|each| is_alone || matches!(each, CubinObstacle::Sampler(_)));
        verdict.reasons.extend(obstacle.map(obstacle_reason));
        if cubin.label.sm() != self.sm && cubin.label.sm().after_renaming() == self.sm {
            verdict
                .inferred
                .push("sm_101 cubins run on sm_110: taken from what nvlink accepts".into());
        }
    }

    fn require_toolkit(
        &self,
        verdict: &mut ModuleVerdict,
        toolkit: Toolkit,
        what: &str,
        too_old: impl Fn(Reason) -> Reason,
    ) {
        match catalog::toolkit_floor(toolkit) {
            Some(floor) => {
                self.situation
                    .require(verdict, floor.on(self.situation.os()), too_old, what)
            }
            None => verdict
                .reasons
                .push(too_old(self.after_catalog(ReasonCode::DriverTooOld, what))),
        }
    }

    /// Something newer than the catalog fails on every driver in it, and is unknown on any other.
    fn after_catalog(&self, code: ReasonCode, what: &str) -> Reason {
        let newest = catalog::NEWEST.linux_driver();
        let message =
            format!("{what} is newer than any driver in the catalog, which ends at {newest}");
        if self.situation.is_driver_known() || self.situation.gpu.last_driver().is_some() {
            Reason::failure(code, message)
        } else {
            Reason::doubt(ReasonCode::NotInCatalog, message)
        }
    }

    fn compile(&self, ptx: &PtxRequirement, verdict: &mut ModuleVerdict) {
        let is_alone = stands_alone(self.module, self.situation.file);
        let is_linked_first = !is_alone && self.module.role() == crate::Role::LinkInput;
        let faults = ptx
            .faults
            .iter()
            .filter(|fault| !is_linked_first || fault.kind != PtxFaultKind::Unresolved);
        // A wrong encoding is noticed before anything else.
        let (encoding, mut other): (Vec<_>, Vec<_>) =
            faults.partition(|fault| fault.kind == PtxFaultKind::Encoding);
        // These are noticed only once the text has compiled.
        other.sort_by_key(|fault| {
            matches!(
                fault.kind,
                PtxFaultKind::Sampler | PtxFaultKind::OpaqueParameter
            )
        });
        verdict
            .reasons
            .extend(encoding.into_iter().map(fault_reason));
        if self.situation.environment.ptx_jit().is_disabled() {
            let reason = Reason::failure(
                ReasonCode::JitDisabled,
                "only PTX fits, and compiling it is disabled",
            );
            let reason = reason
                .seen_as(JitCompilationDisabled)
                .fixed_by("unset CUDA_DISABLE_PTX_JIT");
            verdict
                .reasons
                .push(reason.about(ptx.label).or_by(gencode(self.sm)));
        }
        self.require_ptx_version(ptx, verdict);
        verdict.reasons.extend(
            self.refuse_target(ptx)
                .map(|reason| reason.seen_as(InvalidPtx)),
        );
        verdict.reasons.extend(other.into_iter().map(|fault| {
            match fault.kind {
                // The program that holds the module may link it before it loads it.
                PtxFaultKind::Unresolved if !is_alone => {
                    Reason::doubt(ReasonCode::UnresolvedSymbol, &fault.message)
                        .about(&fault.subject)
                }
                _ => fault_reason(fault),
            }
        }));
        if ptx.largest_shared > catalog::static_shared_known_to_load(self.sm) {
            let message = format!(
                "whether {} takes {} bytes of static shared memory is not known",
                self.sm, ptx.largest_shared
            );
            verdict
                .reasons
                .push(Reason::doubt(ReasonCode::LimitExceeded, message).about(".shared"));
        }
        let is_ranked_against_plain =
            |image: &Image| image.target() == Some(crate::Target::Cuda(ptx.label.sm().into()));
        let mut others = self
            .module
            .images()
            .iter()
            .filter(|image| image.kind() == ImageKind::Ptx);
        if ptx.label.suffix() == Suffix::Family && others.any(is_ranked_against_plain) {
            verdict
                .inferred
                .push("`f` PTX is chosen over plain PTX: taken from what nvlink does".into());
        }
    }

    fn require_ptx_version(&self, ptx: &PtxRequirement, verdict: &mut ModuleVerdict) {
        let (situation, version) = (self.situation, ptx.version);
        let what = format!("PTX {version}");
        let reason = match catalog::ptx_floor(version) {
            Some(floor) => {
                note_source(
                    verdict,
                    &format!("the first driver for {what}"),
                    floor.source,
                );
                let floor = floor.on(situation.os());
                situation.raise_floor(verdict, floor);
                if situation.has(floor) {
                    return;
                }
                let limit =
                    catalog::release_of(situation.driver(), situation.os()).map(|release| {
                        format!("; {} compiles up to {}", situation.driver(), release.ptx())
                    });
                let message = format!("{what} needs driver {floor}{}", limit.unwrap_or_default());
                situation
                    .advise(Reason::failure(ReasonCode::PtxTooNew, message), floor)
                    .or_by(gencode(self.sm))
            }
            None if version > catalog::NEWEST.ptx() => {
                self.after_catalog(ReasonCode::PtxTooNew, &what)
            }
            None => Reason::failure(
                ReasonCode::PtxTooNew,
                format!("{what} was never released, so no driver knows it"),
            ),
        };
        verdict
            .reasons
            .push(reason.about(version).seen_as(UnsupportedPtxVersion));
    }

    fn refuse_target(&self, ptx: &PtxRequirement) -> Option<Reason> {
        let (target, version, sm) = (ptx.target, ptx.version, self.sm);
        let invalid =
            |message: String| Reason::failure(ReasonCode::InvalidPtx, message).about(target);
        match target.first_ptx_version() {
            _ if !target.ptx_runs_on(sm) && target != ptx.label => Some(
                invalid(format!(
                    "the PTX labelled {} is really for {target}",
                    ptx.label
                ))
                .fixed_by(gencode(sm)),
            ),
            _ if !target.ptx_runs_on(sm) => {
                let message = format!("PTX for {target} does not compile for {sm}");
                Some(
                    Reason::failure(ReasonCode::NoCompatibleImage, message)
                        .about(sm)
                        .fixed_by(gencode(sm)),
                )
            }
            Some(first) if version < first => Some(
                invalid(format!("PTX {version} does not know {target}"))
                    .fixed_by(format!("write .version {first}")),
            ),
            None if version <= catalog::NEWEST.ptx() => {
                Some(invalid(format!("PTX {version} has no target {target}")))
            }
            _ => None,
        }
    }
}

const USE_TEXTURE_OBJECTS: &str = "use texture and surface objects instead";

fn obstacle_reason(obstacle: &CubinObstacle) -> Reason {
    let (symbol, problem, error, fix) = match obstacle {
        CubinObstacle::Undefined(name) => (
            name,
            "is used and not defined",
            NotFound,
            "link it with nvcc -dlink",
        ),
        CubinObstacle::Unplaced(name) => (
            name,
            "has no address yet",
            InvalidImage,
            "link it with nvcc -dlink",
        ),
        CubinObstacle::Sampler(name) => (
            name,
            "is a sampler, which CUDA does not load",
            NotFound,
            USE_TEXTURE_OBJECTS,
        ),
    };
    let reason = Reason::failure(
        ReasonCode::UnresolvedSymbol,
        format!("`{symbol}` {problem}"),
    );
    reason.about(symbol).seen_as(error).fixed_by(fix)
}

fn fault_reason(fault: &PtxFault) -> Reason {
    let invalid = Reason::failure(ReasonCode::InvalidPtx, &fault.message).seen_as(InvalidPtx);
    let reason = match fault.kind {
        PtxFaultKind::Unknown => Reason::doubt(ReasonCode::UnknownInstruction, &fault.message),
        PtxFaultKind::Encoding => invalid
            .seen_as(InvalidImage)
            .fixed_by("save the file as plain ASCII"),
        PtxFaultKind::NonAscii => invalid.fixed_by("remove the character"),
        PtxFaultKind::AddressSize => invalid.fixed_by("build for 64-bit addresses"),
        PtxFaultKind::Unresolved => {
            invalid.fixed_by("define it, or link the module before loading it")
        }
        PtxFaultKind::Sampler => invalid.seen_as(NotFound).fixed_by(USE_TEXTURE_OBJECTS),
        PtxFaultKind::OpaqueParameter => {
            invalid.seen_as(InvalidImage).fixed_by(USE_TEXTURE_OBJECTS)
        }
        PtxFaultKind::NotAllowed => invalid.fixed_by("change the .version or .target"),
    };
    reason.about(&fault.subject)
}
