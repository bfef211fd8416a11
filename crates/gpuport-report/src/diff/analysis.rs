//! The differences between two builds, and whether they can be trusted.

use crate::inputs::Inputs;
use crate::json::document::PathError;
use crate::status::Status;
use gpuport::diff::Diff;
use gpuport::{Catalog, Driver, Environment, Gpu, PackageJudge, Policy, ReasonCode, Statement};

#[derive(Debug)]
pub(super) struct Analysis<'a> {
    pub(super) old: &'a Inputs,
    pub(super) new: &'a Inputs,
    pub(super) catalog: &'static Catalog,
    /// Those of both builds.
    pub(super) errors: Vec<PathError>,
    /// Empty if there are errors: against a build that cannot be opened, all would seem lost.
    pub(super) diff: Diff<'a>,
    /// The policy's optional entries that match nothing in either build.
    pub(super) unmatched: Vec<String>,
    /// Whether a part of either build that could hold GPU code could not be read.
    has_gaps: bool,
}

impl<'a> Analysis<'a> {
    pub(super) fn new(
        old: &'a Inputs,
        new: &'a Inputs,
        policy: &Policy,
        catalog: &'static Catalog,
    ) -> Self {
        let errors = [old.errors(), new.errors()].concat();
        let diff = if errors.is_empty() {
            Diff::between_in(catalog, policy, old.statement(), new.statement())
        } else {
            Diff::default()
        };

        let judge = |build: &'a Inputs| PackageJudge::new(build.statement(), policy, catalog);
        let old_judge = judge(old);
        let new_judge = judge(new);
        let mut unmatched = old_judge.unmatched_entries().to_vec();
        unmatched.retain(|entry| new_judge.unmatched_entries().contains(entry));
        let has_gaps = has_gap_that_matters(old.statement(), &old_judge, catalog)
            || has_gap_that_matters(new.statement(), &new_judge, catalog);

        Self {
            old,
            new,
            catalog,
            errors,
            diff,
            unmatched,
            has_gaps,
        }
    }

    pub(super) fn status(&self) -> Status {
        if !self.errors.is_empty() {
            Status::Error
        } else if !self.diff.lost.is_empty() {
            Status::Failure
        } else if self.is_in_doubt() {
            Status::Unknown
        } else {
            Status::Success
        }
    }

    pub(super) fn has_gpu_code(&self) -> bool {
        let compiles = |build: &Inputs| build.statement().compiles_at_run_time();
        !self.diff.files.is_empty() || compiles(self.old) || compiles(self.new)
    }

    /// The oldest driver that compiles the newest PTX of the old build, and that of the new.
    pub(super) fn ptx_drivers(&self) -> [Option<Driver>; 2] {
        let versions = self.diff.ptx;
        versions.map(|version| self.catalog.first_driver_for_ptx(version?))
    }

    fn is_in_doubt(&self) -> bool {
        self.has_gaps || !self.diff.in_doubt.is_empty() || !self.has_gpu_code()
    }
}

/// The judge sets some gaps aside, such as those in test data. Which ones goes by the vendor, and
/// not by the GPU.
fn has_gap_that_matters(
    build: &Statement,
    judge: &PackageJudge<'_>,
    catalog: &'static Catalog,
) -> bool {
    if !build.has_gaps() {
        return false;
    }
    let mut one_for_each_vendor: Vec<Gpu> = catalog.gpus().collect();
    one_for_each_vendor.dedup_by_key(|gpu| gpu.api());

    one_for_each_vendor.into_iter().any(|gpu| {
        let assessment = judge.assess(&Environment::from(gpu));
        let packages = assessment.packages().iter();
        let needed = packages.filter(|package| !package.is_optional());
        let mut problems = needed.flat_map(|package| package.problems());
        problems.any(|problem| problem.code() == ReasonCode::Unreadable)
    })
}
