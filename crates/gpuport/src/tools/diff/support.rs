//! Which GPUs run more or less of a new build than of an old one, or load it differently.

use super::counterparts::Counterparts;
use super::files::Pair;
use super::kernels::Kernels;
use super::loss::Loss;
use super::losses::{Comparison, Losses, has_usable_package, is_usable};
use super::packages::Packages;
use super::stubs;
use crate::tools::hardware::{are_for_other_cpu, later_gpu};
use crate::tools::stubs::NewStubs;
use gpuport_core::{
    Assessment, Catalog, Gpu, PackageJudge, PackageStatus, Policy, Route, Statement, Support,
};
use std::time::Duration;

/// Times for JIT are estimates, so one must differ by this much, and by this factor, to be news.
const NOTABLE_TIME: Duration = Duration::from_secs(1);
const NOTABLE_FACTOR: f64 = 1.25;

/// The GPUs whose support changed. [`Diff`](crate::diff::Diff) describes each field.
#[derive(Debug, Default)]
pub(super) struct SupportChanges<'a> {
    pub(super) gained: Vec<Gpu>,
    pub(super) lost: Vec<Gpu>,
    pub(super) losses: Vec<Loss<'a>>,
    pub(super) narrowed: Vec<Loss<'a>>,
    pub(super) in_doubt: Vec<Gpu>,
    pub(super) routes: Vec<[Support; 2]>,
    pub(super) jit_times: Vec<[Support; 2]>,
    pub(super) stubs: Vec<NewStubs>,
    pub(super) floors: Vec<[Support; 2]>,
}

/// One of the two builds, ready to be judged.
pub(super) struct Build<'a> {
    statement: &'a Statement,
    judge: PackageJudge<'a>,
    /// It has rows only for the vendors that it has code for.
    rows: Vec<Support>,
}

impl<'a> Build<'a> {
    pub(super) fn new(
        statement: &'a Statement,
        policy: &Policy,
        catalog: &'static Catalog,
    ) -> Self {
        Self {
            statement,
            judge: PackageJudge::new(statement, policy, catalog),
            rows: statement.support_in(catalog, &[]),
        }
    }

    fn on(&self, gpu: Gpu) -> Assessment<'a> {
        self.judge.assess(&gpu.into())
    }

    fn row_of(&self, gpu: Gpu) -> Option<Support> {
        self.rows.iter().find(|row| row.gpu == gpu).copied()
    }

    /// The GPU's row, with the route and the driver of only those modules that matter.
    fn assessed_row(&self, gpu: Gpu, assessment: &Assessment<'_>) -> Option<Support> {
        let mut row = self.row_of(gpu)?;
        row.loads = assessment.status() == PackageStatus::Ready;
        row.expected = assessment.is_expected();
        row.route = assessment.route();
        row.min_driver = assessment.min_driver();
        row.jit = assessment.jit();
        Some(row)
    }
}

/// Both builds, and all that is known of how their parts correspond.
pub(super) struct Builds<'b, 'a> {
    pub(super) old: Build<'a>,
    pub(super) new: Build<'a>,
    pub(super) packages: &'b Packages<'a>,
    pub(super) files: &'b [Pair<'a>],
    pub(super) kernels: &'b Kernels<'a>,
}

impl<'a> Builds<'_, 'a> {
    pub(super) fn compare(&self, catalog: &'static Catalog) -> SupportChanges<'a> {
        // The judge sorts files into packages alike on every GPU, so any one will do.
        let any = later_gpu(catalog);
        let counterparts = Counterparts::find(
            &self.old.on(any),
            &self.new.on(any),
            self.packages,
            self.files,
        );

        let mut changes = SupportChanges::default();
        for gpu in catalog.gpus().filter(|&gpu| self.concerns(gpu)) {
            let old = self.old.on(gpu);
            let new = self.new.on(gpu);
            let losses = self.losses(&Comparison {
                gpu,
                old: &old,
                new: &new,
                counterparts: &counterparts,
                kernels: self.kernels,
            });
            if losses.lost.is_empty() && !losses.is_in_doubt && is_gain(old.status(), new.status())
            {
                changes.gained.push(gpu);
            }
            changes.add_losses(gpu, losses);

            let families = stubs::that_worked(&old, &new, self.kernels);
            if !families.is_empty() {
                changes.stubs.push(NewStubs { gpu, families });
            }

            if has_usable_package(&old)
                && has_usable_package(&new)
                && let Some(old) = self.old.assessed_row(gpu, &old)
                && let Some(new) = self.new.assessed_row(gpu, &new)
            {
                changes.compare_loading(old, new);
            }
        }
        changes
    }

    /// Whether either build has code for the GPU's vendor, and both could run beside it.
    fn concerns(&self, gpu: Gpu) -> bool {
        let builds = [&self.old, &self.new];
        let has_code = |build: &&Build<'_>| build.row_of(gpu).is_some();
        let is_for_other_cpu =
            |build: &&Build<'_>| are_for_other_cpu(build.statement.all_files(), gpu);
        builds.iter().any(has_code) && !builds.iter().any(is_for_other_cpu)
    }

    /// A GPU that was renamed loses nothing if the new build serves it under its new name.
    fn losses(&self, comparison: &Comparison<'_, 'a>) -> Losses<'a> {
        let losses = comparison.losses();
        let Some(renamed) = comparison.gpu.renamed_to() else {
            return losses;
        };
        if losses.lost.is_empty() && !losses.is_in_doubt {
            return losses;
        }

        let under_new_name = Comparison {
            new: &self.new.on(renamed),
            ..*comparison
        }
        .losses();
        if under_new_name.lost.is_empty() {
            under_new_name
        } else {
            losses
        }
    }
}

fn is_gain(old: PackageStatus, new: PackageStatus) -> bool {
    match old {
        PackageStatus::Ready => false,
        PackageStatus::Limited | PackageStatus::Unknown => new == PackageStatus::Ready,
        _ => is_usable(new),
    }
}

impl<'a> SupportChanges<'a> {
    fn add_losses(&mut self, gpu: Gpu, losses: Losses<'a>) {
        if !losses.lost.is_empty() {
            self.lost.push(gpu);
        } else if losses.is_in_doubt {
            self.in_doubt.push(gpu);
        }
        self.losses.extend(losses.lost);
        self.narrowed.extend(losses.narrowed);
    }

    /// Notes what differs on a GPU that runs both builds.
    fn compare_loading(&mut self, old: Support, new: Support) {
        if is_native(old) != is_native(new) {
            self.routes.push([old, new]);
        } else if differ_notably(old.jit.time, new.jit.time) {
            self.jit_times.push([old, new]);
        }
        if old.min_driver != new.min_driver {
            self.floors.push([old, new]);
        }
    }
}

fn differ_notably(one: Duration, other: Duration) -> bool {
    let factor = one.max(other).div_duration_f64(one.min(other));
    one.abs_diff(other) >= NOTABLE_TIME && factor >= NOTABLE_FACTOR
}

fn is_native(row: Support) -> bool {
    row.route == Some(Route::Native)
}
