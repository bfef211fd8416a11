//! The main reason why an input is not ready on a GPU, and the packages or parts that have it.

use crate::inspect::names;
use crate::text::escape;
use crate::text::lists::first_few;
use gpuport::{AffectedFile, Assessment, Cpu, PackageStatus, PackageVerdict, Problem, ReasonCode};
use indexmap::IndexSet;
use std::cmp::Reverse;

const CULPRITS_SHOWN: usize = 2;
const LONGEST_SUMMARY: usize = 80;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Cause {
    pub(super) trouble: Trouble,
    /// Such as `torch, vllm and 3 more`; `None` where it is the input as a whole. It holds no
    /// path, since it goes into release notes.
    pub(super) culprits: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Trouble {
    /// The GPU is only found with this CPU, and the input is built for another.
    OtherHost(Cpu),
    NotBuilt,
    Unreadable,
    /// No known rule says what the driver does with it.
    NoRule,
    /// In the judge's words.
    Other(String),
}

impl Cause {
    /// `None` if the input is ready. `host_cpu` is the only CPU that the GPU is found with.
    pub(super) fn of(assessment: &Assessment<'_>, host_cpu: Option<Cpu>) -> Option<Self> {
        if let Some(cpu) = host_cpu
            && has_problem_of_other_host(assessment, cpu)
        {
            return Some(Self {
                trouble: Trouble::OtherHost(cpu),
                culprits: None,
            });
        }

        let worst = worst_problems(assessment);
        let first = worst.first()?.problem;
        let trouble = match first.code() {
            ReasonCode::NoCompatibleImage => Trouble::NotBuilt,
            ReasonCode::Unreadable => Trouble::Unreadable,
            ReasonCode::NotInCatalog => Trouble::NoRule,
            _ => Trouble::Other(escape::shortened(summary(first), LONGEST_SUMMARY)),
        };

        let has_others = has_several_packages(assessment);
        let mut culprits = IndexSet::new();
        for each in &worst {
            if each.problem.code() == first.code() {
                culprits.extend(each.culprits(has_others));
            }
        }
        let culprits = (!culprits.is_empty()).then(|| first_few(culprits, CULPRITS_SHOWN));
        Some(Self { trouble, culprits })
    }

    pub(super) fn is_other_host(&self) -> bool {
        matches!(self.trouble, Trouble::OtherHost(_))
    }

    /// Whether the input was never meant for this GPU, so that no driver makes a difference.
    pub(super) fn is_lack_of_build(&self) -> bool {
        matches!(self.trouble, Trouble::OtherHost(_) | Trouble::NotBuilt)
    }
}

/// A problem in words that are the same for every driver that has it.
pub(super) fn summary<'p>(problem: &'p Problem<'_>) -> &'p str {
    match problem.reason() {
        Some(reason) => reason.summary(),
        None => problem.message(),
    }
}

struct PackageProblem<'j, 'a> {
    package: &'j PackageVerdict<'a>,
    problem: &'j Problem<'a>,
}

impl PackageProblem<'_, '_> {
    /// What to name: a package that is broken, and the parts of one that is not.
    fn culprits(&self, has_other_packages: bool) -> Vec<String> {
        let status = self.problem.status();
        let files = self.problem.files().iter();
        let package = self.package.package().map(names::package);

        match (status, package) {
            (PackageStatus::Limited, Some(package)) if has_other_packages => files
                .map(|file| format!("{} in {package}", part(file)))
                .collect(),
            (PackageStatus::Limited, _) => files.map(part).collect(),
            _ if !has_other_packages => Vec::new(),
            (_, Some(package)) => vec![package],
            (_, None) => files.map(names::library).collect(),
        }
    }
}

/// `FlashAttention 2`, or `part of _C.so` if the rest of the file is not affected.
fn part(affected: &AffectedFile<'_>) -> String {
    let name = names::library(affected);
    let modules = affected.file().modules().iter();
    let working = modules.filter(|module| !module.is_idle()).count();
    if affected.modules().len() < working {
        format!("part of {name}")
    } else {
        name
    }
}

fn needed_problems<'j, 'a>(
    assessment: &'j Assessment<'a>,
) -> impl Iterator<Item = PackageProblem<'j, 'a>> {
    let packages = assessment.packages().iter();
    let needed = packages.filter(|package| !package.is_optional());
    needed.flat_map(|package| {
        let problems = package.problems().iter();
        problems.map(move |problem| PackageProblem { package, problem })
    })
}

/// The problems that set the status, with the most code first.
fn worst_problems<'j, 'a>(assessment: &'j Assessment<'a>) -> Vec<PackageProblem<'j, 'a>> {
    let status = assessment.status();
    let mut worst: Vec<_> = needed_problems(assessment)
        .filter(|each| each.problem.status() == status)
        .collect();
    worst.sort_by_cached_key(|each| Reverse(each.problem.code_size()));
    worst
}

/// This goes by the file, not by the reason, since a file for another CPU does not run even if
/// its modules could not be read.
fn has_problem_of_other_host(assessment: &Assessment<'_>, cpu: Cpu) -> bool {
    let mut files = needed_problems(assessment).flat_map(|each| each.problem.files());
    files.any(|affected| affected.file().host().cpu().is_some_and(|own| own != cpu))
}

fn has_several_packages(assessment: &Assessment<'_>) -> bool {
    assessment.packages().len() > 1
}
