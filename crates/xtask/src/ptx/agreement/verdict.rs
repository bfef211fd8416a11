//! What gpuport says of a whole module.

use super::case::Case;
use anyhow::Result;
use gpuport::{Environment, Image, Outcome, PtxFault, PtxFaultKind, Reader, Requirement};

pub(crate) struct Verdict {
    pub(crate) outcome: Outcome,
    /// The first reason, if it does not load.
    pub(crate) reason: String,
    /// Whether it has something that ptxas accepts, and that real drivers were seen to refuse.
    pub(crate) is_refused_by_driver: bool,
}

impl Verdict {
    /// What `gpuport check` says of the module as a file of its own.
    pub(crate) fn of(case: &Case) -> Result<Self> {
        let environment: Environment = case.gpu.sm().to_string().parse()?;
        let statement = Reader::new().read_bytes("module.ptx", &case.bytes);
        let verdict = statement.check(&environment);

        let mut reasons = Vec::new();
        let mut is_refused_by_driver = false;
        for file in verdict.files() {
            for judged in file.modules() {
                let messages = judged.verdict.reasons().iter();
                reasons.extend(messages.map(|reason| reason.message().to_owned()));
                let mut faults = judged.module.images().iter().flat_map(faults_of);
                is_refused_by_driver |= faults.any(only_the_driver_refuses);
            }
            reasons.extend(file.file().gaps().iter().map(ToString::to_string));
        }

        Ok(Self {
            outcome: verdict.outcome(),
            reason: reasons.into_iter().next().unwrap_or_default(),
            is_refused_by_driver,
        })
    }

    /// What the faults of an image in a package come to, whatever GPU it meets. Its program may
    /// link it, so it may use what it does not define.
    pub(crate) fn of_embedded(image: &Image) -> Self {
        let mut faults: Vec<&PtxFault> = faults_of(image).iter().collect();
        faults.retain(|fault| fault.kind != PtxFaultKind::Unresolved);
        faults.sort_by_key(|fault| fault.kind == PtxFaultKind::Unknown);

        let first = faults.first();
        Self {
            outcome: match first {
                None => Outcome::Loads,
                Some(fault) if fault.kind == PtxFaultKind::Unknown => Outcome::Unknown,
                Some(_) => Outcome::Fails,
            },
            reason: first.map(|fault| fault.message.clone()).unwrap_or_default(),
            is_refused_by_driver: faults.into_iter().any(only_the_driver_refuses),
        }
    }
}

fn faults_of(image: &Image) -> &[PtxFault] {
    match image.requirement() {
        Requirement::Ptx(ptx) => &ptx.faults,
        _ => &[],
    }
}

/// `corpus/driver` has the evidence for each of these.
fn only_the_driver_refuses(fault: &PtxFault) -> bool {
    matches!(
        fault.kind,
        PtxFaultKind::NonAscii | PtxFaultKind::Sampler | PtxFaultKind::OpaqueParameter
    )
}
