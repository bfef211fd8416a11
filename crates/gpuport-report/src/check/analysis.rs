//! The verdicts of `check`, and what in them needs attention.

use crate::analysis::causes::{Cause, causes};
use crate::analysis::unchecked::Unchecked;
use crate::inputs::Inputs;
use crate::status::Status;
use gpuport::environments::{Entry, Environments};
use gpuport::{Api, Catalog, Environment, FileVerdict, Gpu, Outcome, Verdict};
use indexmap::IndexSet;

#[derive(Debug)]
pub(super) struct Analysis<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) environments: &'a Environments,
    /// One for each environment.
    pub(super) results: Vec<Judgement<'a>>,
}

/// One environment with its verdict.
#[derive(Debug)]
pub(super) struct Judgement<'a> {
    pub(super) entry: &'a Entry,
    pub(super) verdict: Verdict<'a>,
}

/// The files that do not simply load in one environment.
#[derive(Default)]
pub(super) struct Troubles<'a> {
    /// Those that fail, and then those that are in doubt.
    pub(super) problems: Vec<&'a FileVerdict<'a>>,
    /// Selective libraries in which only modules for other GPUs fail.
    pub(super) expected: Vec<&'a FileVerdict<'a>>,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(inputs: &'a Inputs, environments: &'a Environments) -> Self {
        let results = environments.entries().iter().map(|entry| Judgement {
            entry,
            verdict: inputs.statement().check(entry.environment()),
        });
        Self {
            inputs,
            environments,
            results: results.collect(),
        }
    }

    pub(super) fn status(&self) -> Status {
        let statuses = self.results.iter().map(Judgement::status);
        let mut status = statuses.max().unwrap_or(Status::Unknown);
        if !self.environments.missing_apis().is_empty() {
            status = status.max(Status::Unknown);
        }
        status.max(self.inputs.status_for_verdict())
    }

    /// The catalog that the GPUs came from. Devices are always judged by the built-in tables.
    pub(super) fn catalog(&self) -> &'static Catalog {
        let mut results = self.results.iter();
        let gpu = results.find_map(|result| result.environment().gpu());
        gpu.map_or_else(Catalog::builtin, Gpu::catalog)
    }

    /// Whether the input has Vulkan shaders, and none of the environments is a Vulkan device.
    pub(super) fn has_unjudged_shaders(&self) -> bool {
        let is_vulkan = |result: &Judgement<'_>| result.environment().api() == Api::Vulkan;
        !self.results.iter().any(is_vulkan) && self.inputs.statement().apis().contains(&Api::Vulkan)
    }

    pub(super) fn unchecked(&self) -> Unchecked {
        let mut unchecked = Unchecked::default();
        for result in &self.results {
            unchecked.add(&result.verdict);
        }
        unchecked
    }

    pub(super) fn loads_anything(&self) -> bool {
        let mut tallies = self.results.iter().map(|result| result.verdict.tally());
        tallies.any(|tally| tally.loads > 0)
    }
}

impl Judgement<'_> {
    pub(super) fn environment(&self) -> &Environment {
        self.entry.environment()
    }

    fn status(&self) -> Status {
        Status::of_outcome(self.verdict.effective_outcome())
    }

    /// The files that fail, in whole or in part, or are in doubt.
    pub(super) fn files_in_trouble(&self) -> impl Iterator<Item = &FileVerdict<'_>> {
        let files = self.verdict.files().iter();
        files.filter(|file| !matches!(file.outcome(), Outcome::Loads | Outcome::NotApplicable))
    }

    pub(super) fn troubles(&self) -> Troubles<'_> {
        let mut troubles = Troubles::default();
        for file in self.files_in_trouble() {
            let tally = file.tally();
            let is_in_doubt = tally.unknown > 0 || tally.gaps > 0;
            if file.is_expected() && !is_in_doubt {
                troubles.expected.push(file);
            } else {
                troubles.problems.push(file);
            }
        }
        let really_fails = |file: &FileVerdict<'_>| file.tally().fails > 0 && !file.is_expected();
        troubles.problems.sort_by_key(|file| !really_fails(file));
        troubles
    }

    /// What the reasons are about, each once: capabilities, extensions and limits, for a device.
    pub(super) fn unmet_needs(&self) -> IndexSet<&str> {
        let mut needs = IndexSet::new();
        for judged in self.files_in_trouble().flat_map(FileVerdict::modules) {
            for reason in judged.verdict.reasons() {
                needs.insert(reason.subject().unwrap_or(reason.code().as_str()));
            }
        }
        needs
    }
}

/// The causes in a file, less the failures that are expected of a selective library.
pub(super) fn unexpected_causes<'a>(file: &'a FileVerdict<'_>) -> Vec<Cause<'a>> {
    let mut causes = causes(file);
    if file.is_expected() {
        causes.retain(|cause| !cause.is_failure());
    }
    causes
}
