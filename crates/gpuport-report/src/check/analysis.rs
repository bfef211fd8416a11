//! The assessments of `check`.

use crate::analysis::host::HostSummary;
use crate::analysis::unchecked::Unchecked;
use crate::inputs::Inputs;
use crate::status::Status;
use gpuport::environments::{Entry, Environments};
use gpuport::stubs::{self, Family};
use gpuport::{
    AffectedFile, Api, Assessment, Catalog, Environment, Gpu, JitCost, LeftOut, PackageJudge,
    PackageVerdict, Policy, Problem, Verdict,
};
use std::collections::HashSet;
use std::time::Duration;

#[derive(Debug)]
pub(super) struct Analysis<'a> {
    pub(super) inputs: &'a Inputs,
    pub(super) environments: &'a Environments,
    /// The catalog that the GPUs came from. Devices are always judged by the built-in tables.
    pub(super) catalog: &'static Catalog,
    pub(super) host: HostSummary<'a>,
    /// One for each environment.
    pub(super) results: Vec<Judgement<'a>>,
    /// The policy's optional entries that match nothing.
    pub(super) unmatched: Vec<String>,
}

/// One environment with its assessment.
#[derive(Debug)]
pub(super) struct Judgement<'a> {
    pub(super) entry: &'a Entry,
    pub(super) assessment: Assessment<'a>,
    pub(super) jit: JitCost,
    /// The longest that JIT may take.
    pub(super) max_jit: Option<Duration>,
    /// For each package, the families of its stubs; `None` if they were not asked for.
    pub(super) stubs: Option<Vec<Vec<Family>>>,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(inputs: &'a Inputs, environments: &'a Environments, policy: &Policy) -> Self {
        let entries = environments.entries();
        let first_gpu = entries.iter().find_map(|entry| entry.environment().gpu());
        let catalog = first_gpu.map_or_else(Catalog::builtin, Gpu::catalog);

        let judge = PackageJudge::new(inputs.statement(), policy, catalog);
        let results = entries.iter().map(|entry| Judgement::new(entry, &judge));
        Self {
            inputs,
            environments,
            catalog,
            host: HostSummary::of(inputs.statement(), catalog),
            results: results.collect(),
            unmatched: judge.unmatched_entries().to_vec(),
        }
    }

    pub(super) fn status(&self) -> Status {
        let mut status = self
            .results
            .iter()
            .map(Judgement::status)
            .max()
            .unwrap_or(Status::Unknown);
        let environments = self.environments;
        if !environments.missing_apis().is_empty() || !environments.skipped_gpus().is_empty() {
            status = status.max(Status::Unknown);
        }
        status.max(self.inputs.status_for_verdict())
    }

    /// Whether the input has Vulkan shaders, and none of the environments is a Vulkan device.
    pub(super) fn has_unjudged_shaders(&self) -> bool {
        let is_vulkan = |result: &Judgement<'_>| result.environment().api() == Api::Vulkan;
        !self.results.iter().any(is_vulkan) && self.inputs.statement().apis().contains(&Api::Vulkan)
    }

    pub(super) fn unchecked(&self) -> Unchecked {
        let mut unchecked = Unchecked::default();
        for result in &self.results {
            unchecked.add(result.verdict());
        }
        unchecked
    }

    pub(super) fn loads_anything(&self) -> bool {
        self.results
            .iter()
            .any(|result| result.verdict().tally().loads > 0)
    }

    /// The paths of the files whose unread parts are left out, and are a problem nowhere.
    pub(super) fn files_with_harmless_gaps(&self) -> HashSet<&str> {
        let packages = || self.results.iter().flat_map(Judgement::packages);
        let left_out = packages()
            .flat_map(PackageVerdict::left_out)
            .flat_map(LeftOut::files);
        let in_trouble = packages()
            .flat_map(PackageVerdict::problems)
            .flat_map(Problem::files);
        &paths_with_gaps(left_out) - &paths_with_gaps(in_trouble)
    }
}

fn paths_with_gaps<'f, 'a: 'f>(
    files: impl Iterator<Item = &'f AffectedFile<'a>>,
) -> HashSet<&'a str> {
    let damaged = files
        .map(AffectedFile::file)
        .filter(|file| !file.gaps().is_empty());
    damaged.map(|file| file.path()).collect()
}

impl<'a> Judgement<'a> {
    fn new(entry: &'a Entry, judge: &PackageJudge<'a>) -> Self {
        let assessment = judge.assess(entry.environment());
        Self {
            entry,
            jit: assessment.jit(),
            assessment,
            max_jit: None,
            stubs: None,
        }
    }

    fn status(&self) -> Status {
        if self.is_over_jit_limit() {
            return Status::Failure;
        }
        Status::of_packages(self.assessment.status())
    }

    pub(super) fn is_over_jit_limit(&self) -> bool {
        self.max_jit
            .is_some_and(|limit| self.jit.likely_time() > limit)
    }

    pub(super) fn count_stubs(&mut self) {
        let of_package =
            |package: &PackageVerdict<'_>| stubs::families(package.stubs().map(|stub| stub.kernel));
        self.stubs = Some(self.packages().iter().map(of_package).collect());
    }

    /// The stubs of the package at this position, if they were asked for.
    pub(super) fn stubs_of(&self, position: usize) -> Option<&[Family]> {
        Some(self.stubs.as_ref()?.get(position)?)
    }

    pub(super) fn environment(&self) -> &Environment {
        self.entry.environment()
    }

    pub(super) fn verdict(&self) -> &Verdict<'a> {
        self.assessment.verdict()
    }

    pub(super) fn packages(&self) -> &[PackageVerdict<'a>] {
        self.assessment.packages()
    }

    /// The packages that are not optional and have a problem.
    pub(super) fn packages_in_trouble(&self) -> impl Iterator<Item = &PackageVerdict<'a>> {
        self.packages()
            .iter()
            .filter(|package| !package.is_optional() && !package.problems().is_empty())
    }
}
