//! The findings of a gate, and whether they let it pass.

use crate::analysis::unchecked::Unchecked;
use crate::inputs::Inputs;
use crate::status::Status;
use gpuport::gate::{Finding, Gate, Ignore};

#[derive(Debug)]
pub(super) struct Analysis<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) gate: &'a Gate,
    /// Ignored ones too.
    pub(super) findings: Vec<Finding<'a>>,
    pub(super) unchecked: Unchecked,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(inputs: &'a Inputs, gate: &'a Gate) -> Self {
        let mut unchecked = Unchecked::default();
        let findings = gate.run_observed(inputs.statement(), |verdict| unchecked.add(verdict));
        Self {
            inputs,
            gate,
            findings,
            unchecked,
        }
    }

    /// The findings that are not ignored.
    pub(super) fn standing(&self) -> impl Iterator<Item = &Finding<'a>> {
        self.findings.iter().filter(|finding| !finding.ignored)
    }

    /// The ignores that cover no finding, and so are mistyped or no longer needed.
    pub(super) fn unused_ignores(&self) -> impl Iterator<Item = &Ignore> {
        let is_used = |ignore: &Ignore| self.findings.iter().any(|finding| ignore.covers(finding));
        self.gate
            .ignore
            .iter()
            .filter(move |ignore| !is_used(ignore))
    }

    pub(super) fn status(&self) -> Status {
        let statuses = self.standing().map(status_of);
        statuses.fold(self.inputs.status_for_verdict(), Status::max)
    }

    pub(super) fn passes(&self) -> bool {
        self.status() == Status::Success
    }
}

fn status_of(finding: &Finding<'_>) -> Status {
    if finding.rule.is_certain() {
        Status::Failure
    } else {
        Status::Unknown
    }
}
