//! Judges one package in one environment.

use super::assessment::{Optional, PackageVerdict};
use super::findings::Problem;
use super::host_files;
use super::inference::Inference;
use super::layout::{Entry, Form, Group};
use super::ledger::{Ledger, another_release};
use super::library::Library;
use super::member::{Member, size_of};
use super::status::{Basis, PackageStatus};
use super::unused::{why_file_does_not_count, why_no_work};
use crate::judge::code::ReasonCode;
use crate::judge::environment::Environment;
use crate::judge::reason::Reason;
use crate::judge::selective::static_library_of;
use crate::judge::verdict::Verdict;
use indexmap::IndexMap;
use std::collections::HashSet;

pub(super) struct PackageCase<'j, 'a> {
    group: &'j Group<'a>,
    verdict: &'j Verdict<'a>,
    environment: &'j Environment,
    ledger: Ledger<'j, 'a>,
    /// The positions of the files that are taken not to be opened at all.
    set_aside: HashSet<usize>,
}

impl<'j, 'a> PackageCase<'j, 'a> {
    pub(super) fn new(
        group: &'j Group<'a>,
        verdict: &'j Verdict<'a>,
        environment: &'j Environment,
    ) -> Self {
        Self {
            group,
            verdict,
            environment,
            ledger: Ledger::default(),
            set_aside: HashSet::new(),
        }
    }

    /// Every module and every gap counts.
    pub(super) fn judge_strictly(mut self) -> PackageVerdict<'a> {
        let members = self.all_members();
        let for_gpu = members.iter().filter(|member| member.is_for_gpu());
        let if_not_built = limited_if(2 * size_of(for_gpu) >= size_of(&members));

        for member in &members {
            self.ledger.count(member, if_not_built);
        }
        for entry in &self.group.entries {
            self.ledger.count_gaps(entry);
        }
        host_files::count_all(self.group, self.verdict, &mut self.ledger);
        self.into_verdict()
    }

    pub(super) fn judge(mut self) -> PackageVerdict<'a> {
        let files = self.libraries_of_files();
        let best_builds = self.keep_best_builds(files);
        let mut libraries = self.join_families(best_builds);
        self.excuse_side_libraries(&mut libraries);

        let if_not_built = limited_if(is_general_code_built(&libraries));
        for library in &libraries {
            self.record(library, if_not_built);
        }

        let group = self.group;
        host_files::count_those_that_run(group, self.verdict, &self.set_aside, &mut self.ledger);

        let unsupported = self.unsupported_by_vendor();
        let is_unsupported = unsupported.is_some();
        let mut verdict = self.into_verdict();
        if let Some(problem) = unsupported
            && verdict.status != PackageStatus::Broken
            && verdict.status != PackageStatus::NotApplicable
        {
            verdict.status = problem.status;
            verdict.problems.insert(0, problem);
        }
        verdict.optional = optional(group, &verdict.problems, is_unsupported);
        verdict
    }

    fn members_of(&self, entry: &'j Entry<'a>) -> Vec<Member<'j, 'a>> {
        Member::all_of(entry, &self.verdict.files()[entry.position])
    }

    fn all_members(&self) -> Vec<Member<'j, 'a>> {
        let entries = self.group.entries.iter();
        entries.flat_map(|entry| self.members_of(entry)).collect()
    }

    /// Judges each file that may be run as a library of its own, and settles all others.
    fn libraries_of_files(&mut self) -> Vec<Library<'j, 'a>> {
        let has_code = self.group.entries.iter().any(Entry::has_code);

        let mut libraries = Vec::new();
        for entry in &self.group.entries {
            let members = self.members_of(entry);
            if let Some(inference) =
                why_file_does_not_count(entry, &members, self.environment.api(), has_code)
            {
                self.leave_out_file(entry, &members, inference);
                continue;
            }

            let working = self.keep_working_modules(entry, members);
            if !working.is_empty() || !entry.file.gaps().is_empty() {
                libraries.push(Library::judge(vec![entry], working, self.environment));
            }
        }
        libraries
    }

    fn leave_out_file(
        &mut self,
        entry: &Entry<'a>,
        members: &[Member<'j, 'a>],
        inference: Inference,
    ) {
        for member in members {
            self.ledger.leave_out(member, inference);
        }
        self.ledger.leave_out_gaps(entry, inference);
        self.set_aside.insert(entry.position);
    }

    /// Settles the modules that hold nothing to run, and returns the others.
    fn keep_working_modules(
        &mut self,
        entry: &Entry<'_>,
        members: Vec<Member<'j, 'a>>,
    ) -> Vec<Member<'j, 'a>> {
        // If a file outside a package, or one that was named, holds nothing else, then these
        // modules are what the caller asked about.
        let is_part_of_package = self.group.package.is_some() && !entry.is_named();
        if !is_part_of_package && members.iter().all(|member| why_no_work(member).is_some()) {
            return members;
        }

        let mut working = Vec::with_capacity(members.len());
        for member in members {
            match why_no_work(&member) {
                Some(inference) => self.ledger.leave_out(&member, inference),
                None => working.push(member),
            }
        }
        working
    }

    /// Of files whose paths differ only by a toolkit, a target or a platform, the best one counts.
    fn keep_best_builds(&mut self, files: Vec<Library<'j, 'a>>) -> Vec<Library<'j, 'a>> {
        let mut kept = Vec::new();
        let mut builds_by_pattern: IndexMap<&str, Vec<Library<'j, 'a>>> = IndexMap::new();
        for file in files {
            // A loose file for another GPU is no alternative; its family accounts for it.
            let entry = file.entries[0];
            let can_compete =
                entry.form == Form::Library || (entry.form == Form::Loose && file.is_built);
            match &entry.words.pattern {
                Some(pattern) if can_compete => {
                    builds_by_pattern.entry(pattern).or_default().push(file)
                }
                _ => kept.push(file),
            }
        }

        for mut builds in builds_by_pattern.into_values() {
            builds.sort_by_cached_key(Library::standing);
            let best = builds.remove(0);
            if !builds.is_empty() {
                self.ledger.note_chosen_build(best.entries[0]);
            }
            for other in builds {
                let members: Vec<_> = other.members().copied().collect();
                self.leave_out_file(other.entries[0], &members, Inference::Alternative);
            }
            kept.push(best);
        }
        kept
    }

    /// Makes one library of all loose files, and one of the objects of each static library.
    fn join_families(&self, files: Vec<Library<'j, 'a>>) -> Vec<Library<'j, 'a>> {
        let mut libraries = Vec::new();
        let mut loose = Vec::new();
        let mut static_libraries: IndexMap<&str, Vec<Library<'j, 'a>>> = IndexMap::new();
        for file in files {
            let entry = file.entries[0];
            if entry.form == Form::Loose {
                loose.push(file);
            } else if let Some(archive) = static_library_of(entry.file.path()) {
                static_libraries.entry(archive).or_default().push(file);
            } else {
                libraries.push(file);
            }
        }

        for files in static_libraries.into_values().chain([loose]) {
            let entries: Vec<_> = files.iter().map(|file| file.entries[0]).collect();
            let members = files.iter().flat_map(Library::members).copied().collect();
            if !entries.is_empty() {
                libraries.push(Library::judge(entries, members, self.environment));
            }
        }
        libraries
    }

    /// Excuses missing targets in libraries that a package can do without.
    fn excuse_side_libraries(&self, libraries: &mut Vec<Library<'j, 'a>>) {
        let is_linked = |library: &&Library<'_, '_>| {
            library.entries[0].form == Form::Library && !library.rulings.is_empty()
        };
        let has_linked_code = libraries.iter().any(|library| is_linked(&library));
        let has_main_library = libraries
            .iter()
            .filter(is_linked)
            .any(|library| library.is_built && library.is_substantial);

        for library in libraries {
            let first = library.entries[0];
            if first.form == Form::Object && has_linked_code {
                library.set_aside(Inference::LinkerInput);
            } else if has_main_library
                && library.is_pinned
                && !library.is_built
                && !first.is_named()
            {
                library.set_aside(Inference::Accelerator);
            }
        }
    }

    fn record(&mut self, library: &Library<'j, 'a>, if_not_built: PackageStatus) {
        let if_not_built = if library.is_built {
            PackageStatus::Limited
        } else {
            if_not_built
        };
        for ruling in &library.rulings {
            match ruling.left_out {
                Some(inference) => self.ledger.leave_out(&ruling.member, inference),
                None => self.ledger.count(&ruling.member, if_not_built),
            }
        }
        for entry in &library.entries {
            self.ledger.count_gaps(entry);
            if library.is_side_library {
                self.set_aside.insert(entry.position);
            }
        }
    }

    /// The problem, if the package's vendor does not support the GPU whatever the package holds.
    fn unsupported_by_vendor(&self) -> Option<Problem<'a>> {
        let package = self.group.package?;
        let sm = self.environment.gpu()?.sm()?;
        let oldest = self.environment.catalog().packages.oldest_gpu(package)?;
        if sm >= oldest.sm {
            return None;
        }
        Some(Problem {
            code: ReasonCode::NoCompatibleImage,
            status: PackageStatus::Broken,
            message: format!(
                "it needs {} or later, by {}",
                oldest.sm,
                oldest.source.name()
            ),
            reason: None,
            fix: Some(another_release(package)),
            files: Vec::new(),
        })
    }

    fn into_verdict(mut self) -> PackageVerdict<'a> {
        let group = self.group;
        let catalog = self.environment.catalog();
        let problems = self.ledger.take_problems(group.package, catalog);
        let status = match problems.first() {
            Some(worst) => worst.status,
            None if self.ledger.has_loaded() => PackageStatus::Ready,
            None => PackageStatus::NotApplicable,
        };

        let entries = if group.entries.is_empty() {
            &group.host_entries
        } else {
            &group.entries
        };
        PackageVerdict {
            package: group.package,
            name: group.name.clone(),
            files: entries.iter().map(|entry| entry.file).collect(),
            apis: group.apis.clone(),
            code_size: size_of(&self.all_members()).try_into().unwrap_or(u64::MAX),
            status,
            optional: None,
            route: self.ledger.route,
            min_driver: self.ledger.min_driver,
            problems,
            left_out: self.ledger.take_left_out(catalog),
            loaded: self.ledger.loaded,
            idle: self.ledger.idle,
        }
    }
}

/// Whether most of the package's general code is built for the GPU. As within a library, that is
/// the code that spans more than half as many generations as the widest does.
fn is_general_code_built(libraries: &[Library<'_, '_>]) -> bool {
    let needed = libraries.iter().filter(|library| !library.is_side_library);
    let widest = needed
        .clone()
        .map(|library| library.span)
        .max()
        .unwrap_or(0);
    let general = needed.filter(|library| 2 * library.span > widest || widest == 0);

    let whole: u128 = general.clone().map(|library| library.general_size).sum();
    let built: u128 = general
        .filter(|library| library.is_built)
        .map(|library| library.general_size)
        .sum();
    2 * built >= whole
}

fn limited_if(is_general_code_built: bool) -> PackageStatus {
    if is_general_code_built {
        PackageStatus::Limited
    } else {
        PackageStatus::Broken
    }
}

fn optional(group: &Group<'_>, problems: &[Problem<'_>], is_unsupported: bool) -> Option<Optional> {
    if group.is_optional {
        return Some(Optional {
            basis: Basis::User,
            message: "marked as optional".into(),
        });
    }

    // A caller tests the GPU, not the driver. So a failure on the driver is excused only where the
    // package's vendor does not support the GPU, and it is therefore never used.
    let caller = group.careful_caller?;
    // Nor can a caller tell that the code was pruned away.
    let lacks_gpu = |problem: &Problem<'_>| {
        problem.code == ReasonCode::NoCompatibleImage
            && !problem.reason.as_ref().is_some_and(Reason::is_pruned)
    };
    let only_lacks_gpu = !problems.is_empty() && problems.iter().all(lacks_gpu);
    if !is_unsupported && !only_lacks_gpu {
        return None;
    }
    Some(Optional {
        basis: Basis::Catalog,
        message: format!("{} uses it only on GPUs that it is built for", caller.name),
    })
}
