//! Judges the needs of each host binary on one machine.

use super::compiler::CompilerKind;
use super::needs::{FileNeeds, HostNeeds};
use crate::judge::cause::Cause;
use crate::judge::environment::Environment;
use crate::judge::machine::{DriverUnderTest, Machine};
use crate::judge::module_verdict::ModuleVerdict;
use crate::judge::outcome::Outcome;
use crate::judge::reason::Reason;
use crate::model::driver::Driver;
use crate::model::file::File;
use crate::model::target::Api;
use std::collections::HashMap;

/// What one machine makes of the needs of one file. Its parts hold only reasons and a driver.
#[derive(Clone, Debug)]
pub(in crate::judge) struct HostVerdict<'a> {
    /// The file's position among [all files](crate::Statement::all_files).
    pub(in crate::judge) position: usize,
    pub(in crate::judge) file: &'a File,
    /// Whether the file can be opened. If it cannot, none of its modules loads.
    pub(in crate::judge) opening: ModuleVerdict,
    /// Whether what it compiles will load; `None` if it compiles nothing for this kind of driver.
    pub(in crate::judge) compiling: Option<ModuleVerdict>,
    /// Why it does harm as a forward-compatibility driver.
    pub(in crate::judge) compat: Option<Reason>,
    /// The compiler that the file is.
    pub(in crate::judge) bundled: Option<CompilerKind>,
}

/// How far a file is from working. Less is better, and the first field weighs more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::judge) struct HostStanding {
    health: Health,
    driver: Option<Driver>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Health {
    Works,
    MayFail,
    /// It fails, and a later driver is all that it takes.
    NeedsDriver,
    Fails,
}

impl HostVerdict<'_> {
    /// The verdict of the file at `position`, among those that [`judge`] gave.
    pub(in crate::judge) fn at(position: usize, all: &[Self]) -> Option<&Self> {
        let index = all.binary_search_by_key(&position, |each| each.position);
        all.get(index.ok()?)
    }

    pub(in crate::judge) fn parts(&self) -> impl Iterator<Item = &ModuleVerdict> {
        [&self.opening].into_iter().chain(&self.compiling)
    }

    pub(in crate::judge) fn reasons(&self) -> impl Iterator<Item = &Reason> {
        let of_parts = self.parts().flat_map(ModuleVerdict::reasons);
        of_parts.chain(&self.compat)
    }

    /// It loads only if it compiles: a file that merely opens has no GPU code to speak of.
    pub(in crate::judge) fn outcome(&self) -> Outcome {
        match self.health() {
            Health::NeedsDriver | Health::Fails => Outcome::Fails,
            Health::MayFail => Outcome::Unknown,
            Health::Works if self.compiling.is_some() => Outcome::Loads,
            Health::Works => Outcome::NotApplicable,
        }
    }

    fn health(&self) -> Health {
        let health_with = |reason: &Reason| match (reason.is_certain(), reason.better_driver()) {
            (false, _) => Health::MayFail,
            (true, Some(_)) => Health::NeedsDriver,
            (true, None) => Health::Fails,
        };
        self.reasons()
            .map(health_with)
            .max()
            .unwrap_or(Health::Works)
    }

    /// The oldest driver that meets its needs, if this machine does.
    pub(in crate::judge) fn min_driver(&self) -> Option<Driver> {
        let standing = self.standing();
        match standing.health {
            Health::Works => standing.driver,
            _ => None,
        }
    }

    pub(in crate::judge) fn standing(&self) -> HostStanding {
        HostStanding {
            health: self.health(),
            driver: self.parts().filter_map(|part| part.min_driver).max(),
        }
    }
}

/// The verdicts are in order of position. A Vulkan or OpenCL device has none.
pub(in crate::judge) fn judge<'a>(
    needs: &HostNeeds<'a>,
    environment: &Environment,
    driver: Option<DriverUnderTest>,
) -> Vec<HostVerdict<'a>> {
    let Some(gpu) = environment.gpu() else {
        return Vec::new();
    };
    let Some(driver) = driver else {
        return Vec::new();
    };

    let mut verdicts = Vec::new();
    for of_file in &needs.files {
        let machine = Machine::new(gpu, driver, environment, of_file.file);
        let mut verdict = judge_file(of_file, &machine, environment);
        if let Some(compat) = of_file.compat
            && let DriverUnderTest::Named(driver) = driver
            && is_usable(of_file.file, &machine, environment)
            && gpu.api() == Api::Cuda
        {
            verdict.compat = compat.trouble(gpu, driver).map(Reason::new);
        }
        verdicts.push(verdict);
    }
    keep_best_compilers(&mut verdicts);
    verdicts
}

fn judge_file<'a>(
    needs: &FileNeeds<'a>,
    machine: &Machine,
    environment: &Environment,
) -> HostVerdict<'a> {
    let file = needs.file;
    let api = environment.api();

    let mut opening = ModuleVerdict::default();
    if is_usable(file, machine, environment) {
        if api == Api::Cuda
            && let Some(imports) = &needs.driver_imports
        {
            imports.judge(machine, &mut opening);
        }
        for mismatch in needs.mismatches.iter().filter(|each| each.api == api) {
            opening.add(mismatch.cause.clone());
        }
    }

    let compiler = match api {
        Api::Cuda => needs.compiler,
        _ => None,
    };
    let compiling = compiler.map(|compiler| match why_unusable(file, machine, environment) {
        Some(cause) => ModuleVerdict::because(cause),
        None => {
            let mut verdict = machine.start_verdict();
            compiler.judge(machine, &mut verdict);
            verdict
        }
    });
    let bundled = compiler.filter(|compiler| compiler.is_bundled());
    HostVerdict {
        position: needs.position,
        file,
        opening,
        compiling,
        compat: None,
        bundled: bundled.map(|compiler| compiler.kind()),
    }
}

/// Why the file cannot be used on this machine, whatever it needs.
fn why_unusable(file: &File, machine: &Machine, environment: &Environment) -> Option<Cause> {
    if file.host().conflicts_with(environment.host()) {
        return Some(Cause::HostMismatch {
            file: file.host(),
            machine: environment.host(),
        });
    }
    machine.mismatch()
}

fn is_usable(file: &File, machine: &Machine, environment: &Environment) -> bool {
    why_unusable(file, machine, environment).is_none()
}

/// Of the compilers of one kind in one folder, the caller picks one that works. Triton has
/// `ptxas` and `ptxas-blackwell`.
fn keep_best_compilers(verdicts: &mut [HostVerdict<'_>]) {
    let mut best = HashMap::new();
    for index in 0..verdicts.len() {
        let verdict = &verdicts[index];
        let Some(kind) = verdict.bundled else {
            continue;
        };
        let Some(linkage) = verdict.file.linkage() else {
            continue;
        };
        let rival: &mut usize = best.entry((kind, &linkage.folder)).or_insert(index);
        if *rival == index {
            continue;
        }

        let mut worse = index;
        if verdict.standing() < verdicts[*rival].standing() {
            worse = std::mem::replace(rival, index);
        }
        // The search for a driver must still try those on which it would be the better one.
        let worse = &mut verdicts[worse];
        if let Some(unused) = worse.compiling.take() {
            let drivers = unused.drivers_worth_trying();
            worse.opening.drivers_that_differ.extend(drivers);
        }
    }
}
