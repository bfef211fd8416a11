//! Gathers a package's problems and inferences, so that each is told once.

use super::findings::{AffectedFile, LeftOut, Problem};
use super::inference::Inference;
use super::layout::Entry;
use super::member::{Fit, Member};
use super::status::PackageStatus;
use crate::catalog::facts::Catalog;
use crate::judge::code::ReasonCode;
use crate::judge::host::verdict::HostVerdict;
use crate::judge::loaded::Loaded;
use crate::judge::outcome::{Outcome, Route};
use crate::judge::reason::Reason;
use crate::model::driver::Driver;
use crate::model::package::Package;
use crate::model::target::Target;
use indexmap::{IndexMap, IndexSet};
use std::cmp::Reverse;
use std::collections::BTreeSet;

const MOST_TARGETS_NAMED: usize = 16;

/// The files of one problem or inference, by their positions in the statement.
#[derive(Default)]
struct Files<'a>(IndexMap<usize, AffectedFile<'a>>);

impl<'a> Files<'a> {
    fn add_file(&mut self, entry: &Entry<'a>) -> &mut AffectedFile<'a> {
        self.0
            .entry(entry.position)
            .or_insert_with(|| AffectedFile {
                file: entry.file,
                known_name: None,
                modules: Vec::new(),
                code_size: 0,
            })
    }

    fn add_module(&mut self, member: &Member<'_, 'a>) {
        let file = self.add_file(member.entry);
        // A module can have several reasons of one kind.
        if file
            .modules
            .last()
            .is_some_and(|&last| std::ptr::eq(last, member.module))
        {
            return;
        }
        file.modules.push(member.module);
        file.code_size = file.code_size.saturating_add(member.size);
    }

    fn largest_first(self, catalog: &Catalog) -> Vec<AffectedFile<'a>> {
        let mut files: Vec<_> = self.0.into_values().collect();
        for file in &mut files {
            file.known_name = catalog.packages.library_name(file.file.path());
            file.modules.sort_by_key(|module| module.offset());
        }
        files.sort_by_key(|file| Reverse(file.code_size));
        files
    }
}

/// What makes two reasons one problem.
#[derive(PartialEq, Eq, Hash)]
struct ProblemKey<'j> {
    status: PackageStatus,
    code: ReasonCode,
    subject: Option<&'j str>,
    is_pruned: bool,
}

impl<'j> ProblemKey<'j> {
    fn of(reason: &'j Reason, status: PackageStatus) -> Self {
        Self {
            status,
            code: reason.code(),
            is_pruned: reason.is_pruned(),
            // PTX of several versions is one problem, with the newest one's fix.
            subject: match reason.code() {
                ReasonCode::PtxTooNew => None,
                _ => reason.subject(),
            },
        }
    }
}

struct OpenProblem<'j, 'a> {
    /// The reason that speaks for all, and the size of its module.
    reason: &'j Reason,
    reason_size: u64,
    /// The lists of targets that its modules have.
    target_lists: IndexSet<&'j BTreeSet<Target>>,
    files: Files<'a>,
}

impl OpenProblem<'_, '_> {
    /// One module's reason lists its own targets, which would mislead where the others' differ.
    fn message(&self) -> String {
        let reason = self.reason;
        let Some(gpu) = reason.subject() else {
            return reason.message().to_owned();
        };
        let is_no_image =
            reason.code() == ReasonCode::NoCompatibleImage && reason.is_missing_target();
        if !is_no_image || self.target_lists.len() == 1 {
            return reason.message().to_owned();
        }

        let targets: BTreeSet<&Target> = self.target_lists.iter().copied().flatten().collect();
        let mut names: Vec<String> = targets
            .iter()
            .take(MOST_TARGETS_NAMED)
            .map(ToString::to_string)
            .collect();
        if targets.len() > MOST_TARGETS_NAMED {
            names.push("others".into());
        }
        format!("there is no code for {gpu}, only for {}", names.join(", "))
    }
}

#[derive(Default)]
pub(super) struct Ledger<'j, 'a> {
    problems: IndexMap<ProblemKey<'j>, OpenProblem<'j, 'a>>,
    unread: Files<'a>,
    left_out: IndexMap<Inference, Files<'a>>,
    /// The builds that count in place of those that were left out as alternatives.
    chosen_builds: Vec<&'a str>,
    has_loaded: bool,
    pub(super) loaded: Vec<Loaded<'a>>,
    pub(super) idle: Vec<Loaded<'a>>,
    /// Whether a file compiles GPU code at run time, and that code will load.
    compiles: bool,
    pub(super) route: Option<Route>,
    pub(super) min_driver: Option<Driver>,
}

impl<'j, 'a> Ledger<'j, 'a> {
    /// Records a module that counts. If it lacks the GPU, that gives its package `if_not_built`.
    pub(super) fn count(&mut self, member: &Member<'j, 'a>, if_not_built: PackageStatus) {
        let status = match member.fit {
            Fit::Loads => {
                self.has_loaded = true;
                self.loaded.extend(member.loaded());
                self.route = self.route.max(member.verdict.route());
                self.min_driver = self.min_driver.max(member.verdict.min_driver());
                return;
            }
            Fit::OtherHardware => if_not_built,
            Fit::Fails => PackageStatus::Broken,
            Fit::Unknown => PackageStatus::Unknown,
        };

        // A module that certainly fails is not also in doubt.
        let is_certain = member.fit != Fit::Unknown;
        for reason in member.verdict.reasons() {
            if reason.is_certain() == is_certain {
                self.add_reason(reason, status, member);
            }
        }
    }

    fn add_reason(&mut self, reason: &'j Reason, status: PackageStatus, member: &Member<'j, 'a>) {
        let problem = self.open_problem(reason, status);
        if (reason.better_driver(), member.size)
            > (problem.reason.better_driver(), problem.reason_size)
        {
            problem.reason = reason;
            problem.reason_size = member.size;
        }
        problem.target_lists.insert(&member.reach.targets);
        problem.files.add_module(member);
    }

    fn open_problem(
        &mut self,
        reason: &'j Reason,
        status: PackageStatus,
    ) -> &mut OpenProblem<'j, 'a> {
        let key = ProblemKey::of(reason, status);
        self.problems.entry(key).or_insert_with(|| OpenProblem {
            reason,
            reason_size: 0,
            target_lists: IndexSet::new(),
            files: Files::default(),
        })
    }

    /// Records what a file that counts needs of the host. Call it after counting all modules.
    pub(super) fn count_host_needs(&mut self, entry: &Entry<'a>, verdict: &'j HostVerdict<'a>) {
        let outcome = verdict.outcome();
        self.compiles |= outcome == Outcome::Loads;
        // A package whose modules all fail has no driver to name.
        if self.has_loaded || self.problems.is_empty() {
            self.min_driver = self.min_driver.max(verdict.min_driver());
        }

        let is_certain = outcome == Outcome::Fails;
        // A forward-compatibility driver that fails takes everything with it.
        let is_one_part = self.route.is_some() && verdict.compat.is_none();
        let status = match outcome {
            Outcome::Fails if is_one_part => PackageStatus::Limited,
            Outcome::Fails => PackageStatus::Broken,
            _ => PackageStatus::Unknown,
        };
        for reason in verdict.reasons() {
            if reason.is_certain() == is_certain && !self.has_problem(entry, reason) {
                self.open_problem(reason, status).files.add_file(entry);
            }
        }
    }

    /// Whether the file's modules are already known to fail for this reason.
    fn has_problem(&self, entry: &Entry<'_>, reason: &'j Reason) -> bool {
        let problem = self
            .problems
            .get(&ProblemKey::of(reason, PackageStatus::Broken));
        problem.is_some_and(|problem| problem.files.0.contains_key(&entry.position))
    }

    /// Records a file whose host needs do not count. If they are met, there is nothing to explain.
    pub(super) fn leave_out_host_needs(
        &mut self,
        entry: &Entry<'a>,
        verdict: &HostVerdict<'a>,
        inference: Inference,
    ) {
        if verdict.reasons().next().is_some() {
            self.left_out.entry(inference).or_default().add_file(entry);
        }
    }

    /// Records a module that does not count. If it loads, there is nothing to explain, and it sets
    /// no driver floor.
    pub(super) fn leave_out(&mut self, member: &Member<'j, 'a>, inference: Inference) {
        if member.fit == Fit::Loads && inference != Inference::Alternative {
            // Test data that loads does not make its package one that runs here.
            let is_in_package = member.entry.file.package().is_some();
            self.has_loaded |= inference == Inference::NoKernels || !is_in_package;
            if inference == Inference::NoKernels {
                self.idle.extend(member.loaded());
            }
            return;
        }
        self.left_out
            .entry(inference)
            .or_default()
            .add_module(member);
    }

    pub(super) fn count_gaps(&mut self, entry: &Entry<'a>) {
        if !entry.file.gaps().is_empty() {
            self.unread.add_file(entry);
        }
    }

    pub(super) fn leave_out_gaps(&mut self, entry: &Entry<'a>, inference: Inference) {
        if !entry.file.gaps().is_empty() {
            self.left_out.entry(inference).or_default().add_file(entry);
        }
    }

    pub(super) fn note_chosen_build(&mut self, entry: &Entry<'a>) {
        self.chosen_builds.push(entry.file.path_in_input());
    }

    pub(super) fn has_loaded(&self) -> bool {
        self.has_loaded || self.compiles
    }

    pub(super) fn take_problems(
        &mut self,
        package: Option<&Package>,
        catalog: &Catalog,
    ) -> Vec<Problem<'a>> {
        let mut problems = Vec::new();
        for (key, open) in self.problems.drain(..) {
            // The gap itself says more than its modules' doubt.
            let is_told_by_gap = |position| self.unread.0.contains_key(position);
            if key.code == ReasonCode::Unreadable && open.files.0.keys().all(is_told_by_gap) {
                continue;
            }
            problems.push(Problem {
                code: key.code,
                status: key.status,
                message: open.message(),
                reason: Some(open.reason.clone()),
                fix: fix_for(open.reason, package),
                files: open.files.largest_first(catalog),
            });
        }

        let unread = std::mem::take(&mut self.unread).largest_first(catalog);
        if let Some(gap) = unread.first().and_then(|first| first.file.gaps().first()) {
            problems.push(Problem {
                code: ReasonCode::Unreadable,
                status: PackageStatus::Unknown,
                message: format!("part of it could not be read: {}", gap.message()),
                reason: None,
                fix: None,
                files: unread,
            });
        }

        problems.sort_by_key(|problem| Reverse((problem.status, problem.code_size())));
        problems
    }

    pub(super) fn take_left_out(&mut self, catalog: &Catalog) -> Vec<LeftOut<'a>> {
        let mut left_out = Vec::new();
        for (inference, files) in self.left_out.drain(..) {
            let words = inference.words();
            let message = match (inference, &self.chosen_builds[..]) {
                (Inference::Alternative, [only]) => format!("{words}; {only} counts"),
                (Inference::Alternative, [first, others @ ..]) => {
                    format!("{words}; {first} and {} more count", others.len())
                }
                _ => words.to_owned(),
            };
            left_out.push(LeftOut {
                code: inference.code(),
                basis: inference.basis(),
                message,
                files: files.largest_first(catalog),
            });
        }
        left_out
    }
}

/// The users of a package cannot rebuild it, so a compiler's flag is no use to them.
fn fix_for(reason: &Reason, package: Option<&Package>) -> Option<String> {
    let Some(package) = package else {
        return reason.fix().map(String::from);
    };
    if let Some(fix) = reason.machine_fix() {
        return Some(fix.to_owned());
    }
    reason.is_certain().then(|| another_release(package))
}

pub(super) fn another_release(package: &Package) -> String {
    format!("use another release or build of {}", package.name)
}
