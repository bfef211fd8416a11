//! Asks the judge of packages about one GPU, and keeps its answer in short.

use crate::inspect::cause::Cause;
use crate::inspect::names;
use gpuport::{
    Assessment, Driver, Environment, Gpu, Host, JitCost, Outcome, PackageJudge, PackageStatus,
    RocmVersion, Route, Tally,
};

/// The judge, with what every question to it shares.
#[derive(Debug)]
pub(super) struct Assessor<'a> {
    pub(super) judge: PackageJudge<'a>,
    pub(super) selective: &'a [String],
}

impl<'a> Assessor<'a> {
    /// Without a driver, the answer is for the one that does best.
    pub(super) fn assess(&self, gpu: Gpu, driver: Option<Driver>) -> Assessment<'a> {
        let mut environment = Environment::from(gpu)
            .with_host(Host::new(None, gpu.only_host_cpu()))
            .with_selective(self.selective);
        if let Some(driver) = driver {
            environment = environment.with_driver(driver);
        }
        self.judge.assess(&environment)
    }

    pub(super) fn support(&self, gpu: Gpu) -> Support {
        let mut support = Support::of(gpu, &self.assess(gpu, None));
        if runs(support.status)
            && let Some(first) = support.min_driver.and_then(Driver::rocm)
        {
            // Each major release of ROCm drops the runtime of the one before.
            let next = RocmVersion::new(first.major().saturating_add(1), 0);
            if !runs(self.assess(gpu, Some(next.into())).status()) {
                support.last_rocm_major = Some(first.major());
            }
        }
        support
    }
}

/// How the whole input fares on one GPU.
#[derive(Clone, Debug)]
pub(super) struct Support {
    pub(super) gpu: Gpu,
    pub(super) status: PackageStatus,
    /// `None` if nothing stands in the way.
    pub(super) cause: Option<Cause>,
    pub(super) route: Option<Route>,
    pub(super) jit: JitCost,
    pub(super) min_driver: Option<Driver>,
    /// The major release of ROCm after which it no longer runs, if there is one.
    pub(super) last_rocm_major: Option<u16>,
    /// Whether modules fail, and none of those failures sets the status.
    pub(super) is_expected: bool,
    /// Whether it rests on a fact that is neither measured nor documented.
    pub(super) is_inferred: bool,
    /// The optional packages that have problems here.
    pub(super) excused: Vec<String>,
    /// What the driver does with the modules, whether or not they matter.
    pub(super) outcome: Outcome,
    pub(super) tally: Tally,
}

impl Support {
    pub(super) fn of(gpu: Gpu, assessment: &Assessment<'_>) -> Self {
        let verdict = assessment.verdict();
        let mut support = Self {
            gpu,
            status: assessment.status(),
            cause: Cause::of(assessment, gpu.only_host_cpu()),
            route: assessment.route(),
            jit: assessment.jit(),
            min_driver: assessment.min_driver(),
            last_rocm_major: None,
            is_expected: assessment.is_expected(),
            is_inferred: !verdict.inferred().is_empty(),
            excused: excused_packages(assessment),
            outcome: verdict.outcome(),
            tally: verdict.tally(),
        };

        // Whatever could not be read of a file for another CPU, it does not run here.
        if support.cause.as_ref().is_some_and(Cause::is_other_host) {
            support.status = PackageStatus::Broken;
            support.is_expected = false;
            support.route = None;
            support.jit = JitCost::default();
            support.min_driver = None;
            if support.outcome == Outcome::Unknown {
                support.outcome = Outcome::Fails;
            }
        }
        support
    }
}

/// Whether the input runs with this status, in full or in part.
pub(super) fn runs(status: PackageStatus) -> bool {
    matches!(status, PackageStatus::Ready | PackageStatus::Limited)
}

fn excused_packages(assessment: &Assessment<'_>) -> Vec<String> {
    let mut excused = Vec::new();
    for verdict in assessment.packages() {
        if verdict.is_optional() && !verdict.problems().is_empty() {
            excused.extend(verdict.package().map(names::package));
        }
    }
    excused
}
