//! The verdicts of an input on every GPU, in short.

use super::environment::Environment;
use super::jit::JitCost;
use super::outcome::{Outcome, Route, Tally};
use super::verdict::Verdict;
use crate::catalog::facts::Catalog;
use crate::catalog::gpu::Gpu;
use crate::model::driver::Driver;
use crate::model::statement::Statement;

/// One row of [`Statement::support`]: a [`Verdict`] in short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Support {
    /// The GPU.
    pub gpu: Gpu,
    /// See [`Verdict::outcome`].
    pub outcome: Outcome,
    /// See [`Verdict::is_expected`].
    pub expected: bool,
    /// See [`Verdict::loads`].
    pub loads: bool,
    /// See [`Verdict::route`].
    pub route: Option<Route>,
    /// See [`Verdict::min_driver`].
    pub min_driver: Option<Driver>,
    /// See [`Verdict::tally`].
    pub tally: Tally,
    /// Whether it rests on an [inferred](Verdict::inferred) fact.
    pub inferred: bool,
    /// See [`Verdict::jit`].
    pub jit: JitCost,
}

impl Support {
    fn of(gpu: Gpu, verdict: &Verdict<'_>) -> Self {
        Self {
            gpu,
            outcome: verdict.outcome(),
            expected: verdict.is_expected(),
            loads: verdict.loads(),
            route: verdict.route(),
            min_driver: verdict.min_driver(),
            tally: verdict.tally(),
            inferred: !verdict.inferred().is_empty(),
            jit: verdict.jit(),
        }
    }
}

impl Statement {
    /// What can load it? One row for each GPU in the built-in catalog, of the vendors that it has
    /// code for. Each row is taken from [`check`](Self::check).
    pub fn support(&self) -> Vec<Support> {
        self.support_with(&[])
    }

    /// As [`support`](Self::support), with more libraries taken as
    /// [selective](Environment::with_selective).
    pub fn support_with(&self, selective: &[String]) -> Vec<Support> {
        self.support_in(Catalog::builtin(), selective)
    }

    /// As [`support_with`](Self::support_with), for the GPUs of another catalog.
    pub fn support_in(&self, catalog: &'static Catalog, selective: &[String]) -> Vec<Support> {
        let apis = self.apis();
        let mut rows = Vec::new();
        for gpu in catalog.gpus().filter(|gpu| apis.contains(&gpu.api())) {
            let environment = Environment::from(gpu).with_selective(selective);
            rows.push(Support::of(gpu, &self.check(&environment)));
        }
        rows
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    #[test]
    fn there_are_rows_only_for_the_vendors_present() {
        let rows = statement([library("k", [fat_binary([cubin("sm_86")])])]).support();
        assert!(rows.iter().all(|row| row.gpu.api() == Api::Cuda));

        let loading = rows.iter().filter(|row| row.loads);
        let names: Vec<_> = loading.map(|row| row.gpu.to_string()).collect();
        assert_eq!(names, ["sm_86", "sm_89"]);
    }
}
