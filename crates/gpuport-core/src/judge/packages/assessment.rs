//! The answers for a package, and for an input of many.

use super::findings::{LeftOut, Problem};
use super::status::{Basis, PackageStatus};
use crate::judge::jit::JitCost;
use crate::judge::loaded::{Loaded, LoadedStub, jit_cost};
use crate::judge::outcome::Route;
use crate::judge::verdict::Verdict;
use crate::model::driver::Driver;
use crate::model::file::File;
use crate::model::package::Package;
use crate::model::target::{Api, Target};

/// Whether one package will run in one environment.
///
/// A file outside any package stands for itself, unless its path shows it to be one of several
/// builds for different GPUs or toolkits. Those stand together.
#[derive(Clone, Debug)]
pub struct PackageVerdict<'a> {
    pub(super) package: Option<&'a Package>,
    pub(super) name: String,
    pub(super) files: Vec<&'a File>,
    pub(super) apis: Vec<Api>,
    pub(super) code_size: u64,
    pub(super) status: PackageStatus,
    pub(super) optional: Option<Optional>,
    pub(super) route: Option<Route>,
    pub(super) min_driver: Option<Driver>,
    pub(super) problems: Vec<Problem<'a>>,
    pub(super) left_out: Vec<LeftOut<'a>>,
    /// The modules that count and load.
    pub(super) loaded: Vec<Loaded<'a>>,
    /// The modules that load, and do not count only because they have no kernel that does anything.
    pub(super) idle: Vec<Loaded<'a>>,
}

/// Why a package's status does not count.
#[derive(Clone, Debug)]
pub(super) struct Optional {
    pub(super) basis: Basis,
    pub(super) message: String,
}

impl<'a> PackageVerdict<'a> {
    /// The package; `None` for files outside any.
    pub fn package(&self) -> Option<&'a Package> {
        self.package
    }

    /// The package's name. For files outside any package it is their path, or the folder that
    /// they share followed by `/*`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its files that hold GPU code or could not be read or, if it has none, the host files that
    /// it is judged by.
    pub fn files(&self) -> &[&'a File] {
        &self.files
    }

    /// The kinds of driver that it has code for.
    pub fn apis(&self) -> &[Api] {
        &self.apis
    }

    /// The [size](crate::AffectedFile::code_size) of all its code for this kind of driver.
    pub fn code_size(&self) -> u64 {
        self.code_size
    }

    /// Whether it will run.
    pub fn status(&self) -> PackageStatus {
        self.status
    }

    /// Whether its status does not count towards that of the input.
    pub fn is_optional(&self) -> bool {
        self.optional.is_some()
    }

    /// Who says that it is optional.
    pub fn optional_basis(&self) -> Option<Basis> {
        self.optional.as_ref().map(|optional| optional.basis)
    }

    /// Why it is optional, in words.
    pub fn optional_message(&self) -> Option<&str> {
        self.optional
            .as_ref()
            .map(|optional| optional.message.as_str())
    }

    /// The slowest route among the modules that count and load.
    pub fn route(&self) -> Option<Route> {
        self.route
    }

    /// The oldest driver that loads all modules that count and load here.
    pub fn min_driver(&self) -> Option<Driver> {
        self.min_driver
    }

    /// What it takes the driver to compile the modules that count and load from PTX.
    pub fn jit(&self) -> JitCost {
        jit_cost(self.loaded.iter().copied())
    }

    /// The kernels that load and do nothing, as far as they are [known](Self::has_known_stubs).
    /// The empty kernel that CUB adds to every module is not among them.
    pub fn stubs(&self) -> impl Iterator<Item = LoadedStub<'a>> {
        self.all_loaded().flat_map(Loaded::stubs)
    }

    /// Whether the [stubs](crate::Image::stubs) of every image that loads are known.
    pub fn has_known_stubs(&self) -> bool {
        self.all_loaded().all(Loaded::has_known_stubs)
    }

    fn all_loaded(&self) -> impl Iterator<Item = Loaded<'a>> {
        self.loaded.iter().chain(&self.idle).copied()
    }

    /// Why it is not ready, worst first, and of equals the one with the most code.
    pub fn problems(&self) -> &[Problem<'a>] {
        &self.problems
    }

    /// What was inferred not to matter.
    pub fn left_out(&self) -> &[LeftOut<'a>] {
        &self.left_out
    }
}

/// Whether an input will run in one environment: the verdicts of its modules, which are facts, and
/// those of its packages, which are inferred from them.
#[derive(Clone, Debug)]
pub struct Assessment<'a> {
    pub(super) verdict: Verdict<'a>,
    pub(super) packages: Vec<PackageVerdict<'a>>,
    /// It is kept, as callers ask for it once for each package.
    status: PackageStatus,
}

impl<'a> Assessment<'a> {
    pub(super) fn new(verdict: Verdict<'a>, packages: Vec<PackageVerdict<'a>>) -> Self {
        let needed = packages.iter().filter(|package| !package.is_optional());
        let worst = needed.map(PackageVerdict::status).max();
        Self {
            verdict,
            packages,
            status: worst.unwrap_or(PackageStatus::NotApplicable),
        }
    }

    /// The worst status of the packages that are not optional.
    pub fn status(&self) -> PackageStatus {
        self.status
    }

    /// Every package, in the order of its first file. The order is the same in every environment.
    pub fn packages(&self) -> &[PackageVerdict<'a>] {
        &self.packages
    }

    /// What the environment does with each module. A file here [is expected] to fail if none of
    /// its failures counts towards the status.
    ///
    /// [is expected]: crate::FileVerdict::is_expected
    pub fn verdict(&self) -> &Verdict<'a> {
        &self.verdict
    }

    /// Whether modules fail, and none of those failures counts towards the status.
    pub fn is_expected(&self) -> bool {
        self.verdict.tally().fails > 0 && self.status() < PackageStatus::Limited
    }

    /// The slowest route among the modules that count and load.
    pub fn route(&self) -> Option<Route> {
        self.needed().filter_map(PackageVerdict::route).max()
    }

    /// The oldest driver that loads all modules that count and load here.
    pub fn min_driver(&self) -> Option<Driver> {
        self.needed().filter_map(PackageVerdict::min_driver).max()
    }

    /// What it takes the driver to compile the PTX of the packages that are not optional.
    pub fn jit(&self) -> JitCost {
        let costs = self.needed().map(PackageVerdict::jit);
        costs.fold(JitCost::default(), JitCost::plus)
    }

    /// The [stubs](PackageVerdict::stubs) of the packages that are not optional.
    pub fn stubs(&self) -> impl Iterator<Item = LoadedStub<'a>> {
        self.needed().flat_map(PackageVerdict::stubs)
    }

    /// Whether all of those are [known](PackageVerdict::has_known_stubs).
    pub fn has_known_stubs(&self) -> bool {
        self.needed().all(PackageVerdict::has_known_stubs)
    }

    /// The targets of the images that count and load.
    pub(in crate::judge) fn loaded_targets(&self) -> impl Iterator<Item = Target> {
        let loaded = self.needed().flat_map(|package| &package.loaded);
        loaded.filter_map(|each| each.target())
    }

    fn needed(&self) -> impl Iterator<Item = &PackageVerdict<'a>> {
        self.packages
            .iter()
            .filter(|package| !package.is_optional())
    }
}
