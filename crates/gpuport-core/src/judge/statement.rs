//! Judges a whole input. Where no driver is named, it searches for the oldest that does best.

use super::environment::Environment;
use super::host::needs::HostNeeds;
use super::host::verdict::HostVerdict;
use super::machine::DriverUnderTest;
use super::module_verdict::ModuleVerdict;
use super::verdict::Verdict;
use super::{file, host, selective};
use crate::catalog::gpu::Gpu;
use crate::model::driver::Driver;
use crate::model::statement::Statement;
use crate::model::target::Api;
use std::collections::BTreeSet;

impl Statement {
    /// Can this environment load it?
    ///
    /// Where the environment names no driver, the verdict is for the oldest driver that does best.
    pub fn check(&self, environment: &Environment) -> Verdict<'_> {
        check(self, &self.host_needs(), environment)
    }
}

/// `needs` are the statement's own. They hold on any machine, so a caller may keep them.
pub(super) fn check<'a>(
    statement: &'a Statement,
    needs: &HostNeeds<'a>,
    environment: &Environment,
) -> Verdict<'a> {
    match (environment.gpu(), environment.driver()) {
        (Some(gpu), None) => search_drivers(statement, needs, gpu, environment),
        (_, driver) => judge(
            statement,
            needs,
            environment,
            driver.map(DriverUnderTest::Named),
        ),
    }
}

fn judge<'a>(
    statement: &'a Statement,
    needs: &HostNeeds<'a>,
    environment: &Environment,
    driver: Option<DriverUnderTest>,
) -> Verdict<'a> {
    let hosts = host::verdict::judge(needs, environment, driver);

    let mut files = Vec::with_capacity(statement.files().len());
    for (position, each) in statement.files().iter().enumerate() {
        let opening = HostVerdict::at(position, &hosts).map(|host| &host.opening);
        let brought = match environment.api() {
            Api::Rocm => needs.own_hip.release_for(each, environment.catalog()),
            _ => None,
        };
        let driver = brought.map(DriverUnderTest::Brought).or(driver);
        files.push(file::judge(each, opening, environment, driver));
    }
    selective::mark_expected(&mut files, environment);
    Verdict { files, hosts }
}

/// Starts at the GPU's first driver, and tries each later one on which a module might fare better.
fn search_drivers<'a>(
    statement: &'a Statement,
    needs: &HostNeeds<'a>,
    gpu: Gpu,
    environment: &Environment,
) -> Verdict<'a> {
    let judge_on = |driver| {
        judge(
            statement,
            needs,
            environment,
            Some(DriverUnderTest::Candidate(driver)),
        )
    };

    let first = first_driver_to_try(gpu);
    let mut best = judge_on(first);
    let mut untried = later_drivers_to_try(&best, first, gpu);

    while let Some(driver) = untried.pop_first() {
        let verdict = judge_on(driver);
        untried.append(&mut later_drivers_to_try(&verdict, driver, gpu));

        // Of two that do equally well the later wins, since its reasons are not about its age.
        if Shortfall::of(&verdict) <= Shortfall::of(&best) {
            best = verdict;
        }
    }
    best
}

/// How far a verdict is from the best. Each field weighs more than all that follow it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Shortfall {
    fails: usize,
    unknown: usize,
    min_driver: Option<Driver>,
}

impl Shortfall {
    fn of(verdict: &Verdict<'_>) -> Self {
        let tally = verdict.tally_with_host_needs();
        Self {
            fails: tally.fails,
            unknown: tally.unknown,
            min_driver: verdict.min_driver(),
        }
    }
}

fn first_driver_to_try(gpu: Gpu) -> Driver {
    if let Some(first) = gpu.first_driver() {
        return first;
    }

    // A GPU that is newer than the catalog needs a driver that is at least as new.
    let catalog = gpu.catalog();
    match gpu.api() {
        Api::Rocm if gpu.has_known_drivers() => catalog.floors.oldest_rocm,
        Api::Rocm => catalog.floors.newest_rocm,
        _ => catalog.releases.newest().linux_driver(),
    }
}

fn later_drivers_to_try(verdict: &Verdict<'_>, tried: Driver, gpu: Gpu) -> BTreeSet<Driver> {
    let supports_gpu = |driver| {
        gpu.last_driver()
            .is_none_or(|last| last.is_at_least(driver))
    };
    let of_hosts = verdict.hosts.iter().flat_map(HostVerdict::parts);
    verdict
        .counting_verdicts()
        .chain(of_hosts)
        .flat_map(ModuleVerdict::drivers_worth_trying)
        .filter(|&driver| driver > tried && supports_gpu(driver))
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::*;
    use crate::*;

    #[test]
    fn the_oldest_driver_is_the_one_that_the_newest_module_needs() {
        let modules = ["7.0", "8.7", "8.2"].map(|version| fat_binary([ptx("sm_80", version)]));
        let input = statement([library("k.so", modules)]);

        let verdict = input.check(&environment("a100"));
        assert!(verdict.loads());
        assert_eq!(verdict.min_driver().unwrap().to_string(), "570.26");
    }

    #[test]
    fn the_search_finds_a_driver_that_chooses_another_image() {
        let module = fat_binary([cubin("sm_90").with_grouped(true), ptx("sm_90", "7.0")]);
        let verdict = judge(module, "h100");
        assert_eq!(verdict.route(), Some(Route::Native));
        assert_eq!(verdict.min_driver().unwrap().to_string(), "595.45.04");
    }

    #[test]
    fn an_older_driver_that_loads_another_image_is_enough() {
        let module = fat_binary([cubin("sm_90").with_grouped(true), ptx("sm_90", "8.4")]);
        assert_eq!(
            judge(module, "h100").min_driver().unwrap().to_string(),
            "550.54.14"
        );
    }

    #[test]
    fn the_search_stops_at_the_gpus_last_driver() {
        let verdict = judge(fat_binary([ptx("sm_70", "9.1")]), "v100");
        assert_eq!(codes(&verdict), [ReasonCode::PtxTooNew]);
    }
}
