//! The analysed PTX images of an input, and the figures that are taken from each.

use crate::inputs::Inputs;
use gpuport::ptx::{Analysis, Feature, Report};
use gpuport::{Catalog, PtxFaultKind};

#[derive(Debug)]
pub(super) struct Images<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) reports: &'a [Report],
    pub(super) catalog: &'static Catalog,
}

impl Images<'_> {
    pub(super) fn has_syntax_errors(&self) -> bool {
        self.reports.iter().any(|report| !report.errors.is_empty())
    }
}

/// How often the instructions among `features` are used.
pub(super) fn instruction_count<'a>(features: impl IntoIterator<Item = &'a Feature>) -> u64 {
    let features = features.into_iter();
    let instructions = features.filter(|feature| feature.is_instruction());
    instructions.map(Feature::count).sum()
}

/// Instructions, special registers and directives whose requirements are not known.
pub(super) fn unknown_features(analysis: &Analysis) -> impl Iterator<Item = &Feature> {
    let features = analysis.features().iter();
    features.filter(|feature| !feature.is_known())
}

/// Why the driver would not compile it, apart from its errors, which are shown in their lines.
pub(super) fn refusals(analysis: &Analysis) -> Vec<String> {
    let Ok(requirement) = analysis.requirement() else {
        return Vec::new();
    };
    let faults = requirement.faults.into_iter();
    let certain =
        faults.filter(|fault| !matches!(fault.kind, PtxFaultKind::Unknown | PtxFaultKind::Invalid));
    certain.map(|fault| fault.message).collect()
}
