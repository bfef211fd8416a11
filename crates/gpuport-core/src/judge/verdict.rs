//! The answers for a file and for a whole input.

use super::host::verdict::HostVerdict;
use super::module_verdict::ModuleVerdict;
use super::outcome::{Outcome, Route, Tally};
use super::reason::Reason;
use crate::model::driver::Driver;
use crate::model::file::File;
use crate::model::module::Module;
use indexmap::IndexSet;

/// A module with its verdict.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct JudgedModule<'a> {
    /// The module.
    pub module: &'a Module,
    /// What the environment does with it.
    pub verdict: &'a ModuleVerdict,
    /// Whether it counts towards its file's outcome. Link inputs mostly do not, nor does a linked
    /// module that its units stand in for.
    pub counts: bool,
}

/// Which of its file's verdicts a module has, and whether it counts towards the file's outcome.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slot {
    pub(super) verdict: usize,
    pub(super) counts: bool,
}

/// What one environment does with one file.
#[derive(Clone, Debug)]
pub struct FileVerdict<'a> {
    pub(super) file: &'a File,
    /// Modules of one shape share a verdict.
    pub(super) verdicts: Vec<ModuleVerdict>,
    /// One for each module.
    pub(super) slots: Vec<Slot>,
    pub(super) tally: Tally,
    pub(super) is_expected: bool,
}

impl<'a> FileVerdict<'a> {
    /// The file.
    pub fn file(&self) -> &'a File {
        self.file
    }

    /// The outcome of the modules that count, taken together.
    pub fn outcome(&self) -> Outcome {
        self.tally.outcome()
    }

    /// Whether modules fail only because this is a selective library, which would never load
    /// them here.
    pub fn is_expected(&self) -> bool {
        self.is_expected
    }

    /// How many modules have each outcome.
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// Every module with its verdict, in file order.
    pub fn modules(&self) -> impl Iterator<Item = JudgedModule<'_>> {
        let modules = self.file.modules().iter().zip(&self.slots);
        modules.map(|(module, slot)| JudgedModule {
            module,
            verdict: &self.verdicts[slot.verdict],
            counts: slot.counts,
        })
    }

    /// Each verdict that a counting module has, once.
    pub(super) fn counting_verdicts(&self) -> impl Iterator<Item = &ModuleVerdict> {
        let mut is_used = vec![false; self.verdicts.len()];
        for slot in &self.slots {
            is_used[slot.verdict] |= slot.counts;
        }
        let verdicts = self.verdicts.iter().enumerate();
        verdicts
            .filter(move |&(index, _)| is_used[index])
            .map(|(_, verdict)| verdict)
    }
}

/// What one environment does with a whole input.
#[derive(Clone, Debug)]
pub struct Verdict<'a> {
    pub(super) files: Vec<FileVerdict<'a>>,
    pub(super) hosts: Vec<HostVerdict<'a>>,
}

impl<'a> Verdict<'a> {
    /// The outcome of all modules that count, taken together with what host binaries need.
    pub fn outcome(&self) -> Outcome {
        self.tally_with_host_needs().outcome()
    }

    /// Whether the outcome is partial only because of selective libraries.
    pub fn is_expected(&self) -> bool {
        let mut failing = self.files.iter().filter(|file| file.tally.fails > 0);
        let mut hosts = self.hosts.iter();
        self.outcome() == Outcome::Partial
            && failing.all(FileVerdict::is_expected)
            && hosts.all(|host| host.outcome() != Outcome::Fails)
    }

    /// The outcome with expected failures set aside: the one to act on.
    pub fn effective_outcome(&self) -> Outcome {
        let mut tally = self.tally_with_host_needs();
        if self.is_expected() {
            tally.fails = 0;
        }
        tally.outcome()
    }

    /// Whether the [effective outcome](Self::effective_outcome) is that it loads.
    pub fn loads(&self) -> bool {
        self.effective_outcome() == Outcome::Loads
    }

    /// How many modules have each outcome.
    pub fn tally(&self) -> Tally {
        self.files
            .iter()
            .map(FileVerdict::tally)
            .fold(Tally::default(), Tally::plus)
    }

    /// The tally, with one more for each file whose host needs are not met. A run-time compiler
    /// that works counts as loading only where there is no module to speak for the input.
    pub(super) fn tally_with_host_needs(&self) -> Tally {
        let mut tally = self.tally();
        let has_modules = tally.loads + tally.fails + tally.unknown > 0;
        for host in &self.hosts {
            let outcome = host.outcome();
            if outcome != Outcome::Loads || !has_modules {
                tally.count(outcome);
            }
        }
        tally
    }

    /// Why the [host needs](crate::HostNeeds) of a file are not met, or may not be. The file is
    /// given by its position among [all files](crate::Statement::all_files).
    ///
    /// A reason why the file cannot be opened is also a reason of each of its modules.
    pub fn host_reasons(&self, position: usize) -> impl Iterator<Item = &Reason> {
        let host = HostVerdict::at(position, &self.hosts);
        host.into_iter().flat_map(HostVerdict::reasons)
    }

    /// The slowest route among the modules that load.
    pub fn route(&self) -> Option<Route> {
        self.counting_verdicts()
            .filter_map(ModuleVerdict::route)
            .max()
    }

    /// The oldest driver that loads every module that loads here, and meets every host need that
    /// is met here.
    pub fn min_driver(&self) -> Option<Driver> {
        // A file with modules that all fail says nothing about the drivers of those that load.
        let without_modules = self
            .hosts
            .iter()
            .filter(|host| host.file.modules().is_empty());
        self.counting_verdicts()
            .filter_map(ModuleVerdict::min_driver)
            .chain(without_modules.filter_map(HostVerdict::min_driver))
            .max()
    }

    /// Each inferred fact that the verdict rests on, once.
    pub fn inferred(&self) -> Vec<&str> {
        let facts = self.counting_verdicts().flat_map(ModuleVerdict::inferred);
        let distinct: IndexSet<&str> = facts.map(String::as_str).collect();
        distinct.into_iter().collect()
    }

    /// Each thing that was [not looked at](ModuleVerdict::not_checked), once.
    pub fn not_checked(&self) -> Vec<&'static str> {
        let things = self
            .counting_verdicts()
            .flat_map(ModuleVerdict::not_checked);
        let distinct: IndexSet<&str> = things.copied().collect();
        distinct.into_iter().collect()
    }

    /// Whether a chosen image was not read in full, so that a deep reading would check more.
    pub fn is_shallow(&self) -> bool {
        self.counting_verdicts().any(|verdict| verdict.is_shallow)
    }

    /// The verdict of each file.
    pub fn files(&self) -> &[FileVerdict<'a>] {
        &self.files
    }

    pub(super) fn counting_verdicts(&self) -> impl Iterator<Item = &ModuleVerdict> {
        self.files.iter().flat_map(FileVerdict::counting_verdicts)
    }
}
