//! The way into the judge of packages.

use super::assessment::{Assessment, PackageVerdict};
use super::findings::Problem;
use super::layout::Layout;
use super::package::PackageCase;
use super::policy::Policy;
use super::status::PackageStatus;
use crate::catalog::facts::Catalog;
use crate::judge::environment::Environment;
use crate::judge::host::needs::HostNeeds;
use crate::judge::statement::check;
use crate::judge::verdict::Verdict;
use crate::model::file::File;
use crate::model::statement::Statement;
use std::collections::HashSet;

/// Says whether the packages of one input will run, in any number of environments.
///
/// [`Statement::assess`] does the same for one environment with the default policy.
#[derive(Debug)]
pub struct PackageJudge<'a> {
    statement: &'a Statement,
    host_needs: HostNeeds<'a>,
    layout: Layout<'a>,
    is_strict: bool,
}

impl<'a> PackageJudge<'a> {
    /// Sorts the input's files into packages. The catalog tells the generations of their targets,
    /// and what is known of them by name.
    pub fn new(statement: &'a Statement, policy: &Policy, catalog: &'static Catalog) -> Self {
        let host_needs = statement.host_needs();
        Self {
            statement,
            layout: Layout::of(statement, &host_needs, policy, catalog),
            host_needs,
            is_strict: policy.is_strict,
        }
    }

    /// The policy's optional entries that match no package and no file with GPU code, and so are
    /// probably mistyped.
    pub fn unmatched_entries(&self) -> &[String] {
        &self.layout.unmatched
    }

    /// Will it run in this environment?
    pub fn assess(&self, environment: &Environment) -> Assessment<'a> {
        let mut verdict = check(self.statement, &self.host_needs, environment);

        let mut packages = Vec::with_capacity(self.layout.groups.len());
        for group in &self.layout.groups {
            let case = PackageCase::new(group, &verdict, environment);
            packages.push(if self.is_strict {
                case.judge_strictly()
            } else {
                case.judge()
            });
        }

        mark_expected(&mut verdict, &packages);
        Assessment::new(verdict, packages)
    }
}

impl Statement {
    /// Will it run in this environment? Unlike [`check`](Self::check), this infers which modules
    /// are meant for other GPUs, and does not hold those against their packages.
    pub fn assess(&self, environment: &Environment) -> Assessment<'_> {
        PackageJudge::new(self, &Policy::default(), environment.catalog()).assess(environment)
    }
}

/// Marks the files that have failures, none of which counts towards the input's status.
fn mark_expected(verdict: &mut Verdict<'_>, packages: &[PackageVerdict<'_>]) {
    let needed = packages.iter().filter(|package| !package.is_optional());
    let problems = needed.flat_map(PackageVerdict::problems);
    let failures = problems.filter(|problem| problem.status() >= PackageStatus::Limited);
    let culprits: HashSet<*const File> = failures
        .flat_map(Problem::files)
        .map(|affected| std::ptr::from_ref(affected.file()))
        .collect();

    for file in &mut verdict.files {
        file.is_expected =
            file.tally.fails > 0 && !culprits.contains(&std::ptr::from_ref(file.file));
    }
}
