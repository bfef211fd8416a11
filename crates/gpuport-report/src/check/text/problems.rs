//! The problems by cause, worst first: which packages have each, and what would fix it.

use crate::check::analysis::Judgement;
use crate::check::shaders::is_told_by_feature;
use crate::check::text::lists::Lists;
use crate::check::text::names::{file_names, needs_file_names, package_name};
use crate::check::text::shaders;
use crate::text::code::module_in_words;
use crate::text::escape;
use crate::text::numbers::counted;
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::table::{Cell, Table};
use gpuport::{Module, Package, PackageStatus, PackageVerdict, Problem, ReasonCode};
use indexmap::{IndexMap, IndexSet};
use std::cmp::Reverse;
use std::collections::HashSet;
use std::io::{self, Write};

const CAUSES_SHOWN: usize = 8;
/// Files outside any package, under one cause. Packages are never cut.
const FILES_SHOWN: usize = 8;
const FILE_NAMES_SHOWN: usize = 2;
const HEADINGS_SHOWN: usize = 5;
const FIXES_SHOWN: usize = 3;
/// A problem of so few modules is best known by one of their kernels.
const FEW_MODULES: usize = 5;

/// A package with one of its problems.
#[derive(Clone, Copy)]
struct Case<'r, 'a> {
    package: &'r PackageVerdict<'a>,
    problem: &'r Problem<'a>,
}

impl Case<'_, '_> {
    fn weight(&self) -> (PackageStatus, u64) {
        (self.problem.status(), self.problem.code_size())
    }
}

/// What makes the problems of two packages one cause.
#[derive(PartialEq, Eq, Hash)]
struct CauseKey<'r> {
    code: ReasonCode,
    about: &'r str,
}

impl<'r> CauseKey<'r> {
    fn of(problem: &'r Problem<'_>) -> Self {
        // The message of a missing target lists what each module has instead, which differs.
        let target = problem.reason().and_then(|reason| reason.subject());
        let about = match (problem.code(), target) {
            (ReasonCode::NoCompatibleImage, Some(target)) => target,
            _ => problem.message(),
        };
        Self {
            code: problem.code(),
            about,
        }
    }
}

/// Packages that have the same problems in the same modules.
struct Block<'r, 'a> {
    /// For each of those problems, its case in every package, worst first. None is empty.
    problems: Vec<Vec<Case<'r, 'a>>>,
}

impl<'r, 'a> Block<'r, 'a> {
    fn cases(&self) -> &[Case<'r, 'a>] {
        &self.problems[0]
    }
}

/// Tells which modules a case is about.
#[derive(PartialEq, Eq, Hash)]
struct Place<'a> {
    package: Option<&'a Package>,
    status: PackageStatus,
    path: Option<&'a str>,
    first_offset: Option<u64>,
    module_count: usize,
    code_size: u64,
}

impl<'a> Place<'a> {
    fn of(case: &Case<'_, 'a>) -> Self {
        let first_file = case.problem.files().first();
        Self {
            package: case.package.package(),
            status: case.problem.status(),
            path: first_file.map(|affected| affected.file().path()),
            first_offset: first_file
                .and_then(|affected| affected.modules().first())
                .map(|module| module.offset()),
            module_count: case.problem.module_count(),
            code_size: case.problem.code_size(),
        }
    }
}

pub(super) fn write(
    results: &[Judgement<'_>],
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    // Several drivers often fail on one GPU in the same way. Equal explanations are printed once,
    // under the names of all their environments.
    let mut explanations: IndexMap<Vec<u8>, Vec<String>> = IndexMap::new();
    for result in results {
        let mut text = Vec::new();
        let mut printer = Printer::new(&mut text, out.colour());
        shaders::write_features(result, lists, &mut printer)?;
        write_causes(&causes(result), lists, &mut printer)?;
        if !text.is_empty() {
            let names = explanations.entry(text).or_default();
            names.push(result.environment().to_string());
        }
    }

    for (text, names) in &explanations {
        writeln!(out)?;
        if results.len() > 1 {
            out.line(Style::Heading, &format!("On {}:", names.join("; ")))?;
        }
        out.write_all(text)?;
    }
    Ok(())
}

fn causes<'r, 'a>(result: &'r Judgement<'a>) -> Vec<Block<'r, 'a>> {
    let mut cases = Vec::new();
    for package in result.packages_in_trouble() {
        cases.extend(
            package
                .problems()
                .iter()
                .map(|problem| Case { package, problem }),
        );
    }
    cases.retain(|case| !is_told_by_feature(case.problem, result));
    cases.sort_by_key(|case| Reverse(case.weight()));

    // Each cause takes the place of its worst case.
    let mut by_cause: IndexMap<CauseKey<'r>, Vec<Case<'r, 'a>>> = IndexMap::new();
    for case in cases {
        by_cause
            .entry(CauseKey::of(case.problem))
            .or_default()
            .push(case);
    }

    // A module that has five problems is told once, under five headings.
    let mut by_place: IndexMap<Vec<Place<'a>>, Vec<Vec<Case<'r, 'a>>>> = IndexMap::new();
    for cases in by_cause.into_values() {
        by_place
            .entry(cases.iter().map(Place::of).collect())
            .or_default()
            .push(cases);
    }
    by_place
        .into_values()
        .map(|problems| Block { problems })
        .collect()
}

fn write_causes(causes: &[Block<'_, '_>], lists: Lists, out: &mut Printer<'_>) -> io::Result<()> {
    let mut told = HashSet::new();
    let mut hidden: usize = 0;
    for (position, cause) in causes.iter().enumerate() {
        // Past the first few, a cause is shown only for a package that has had no line yet.
        let packages = cause
            .cases()
            .iter()
            .filter_map(|case| case.package.package());
        let count_before = told.len();
        told.extend(packages);
        if position < lists.most(CAUSES_SHOWN) || told.len() > count_before {
            write_cause(cause, lists, out)?;
        } else {
            hidden += 1;
        }
    }

    if hidden > 0 {
        writeln!(
            out,
            "and {}; --all lists them",
            counted(hidden, "lesser cause")
        )?;
    }
    Ok(())
}

fn write_cause(cause: &Block<'_, '_>, lists: Lists, out: &mut Printer<'_>) -> io::Result<()> {
    write_headings(cause, lists, out)?;

    let mut table = Table::without_headings().indented(2);
    let mut file_count = 0;
    for case in cause.cases() {
        if case.package.package().is_none() {
            file_count += 1;
            if file_count > lists.most(FILES_SHOWN) {
                continue;
            }
        }
        let status = case.problem.status();
        table.push([
            Cell::styled(Style::of_status(status), status.as_str()),
            Cell::plain(case_in_words(case, lists)),
        ]);
    }

    let mut add = |label: &str, text: &str| {
        table.push([Cell::styled(Style::Faint, label), Cell::plain(text)])
    };
    if let Some(more @ 1..) = file_count.checked_sub(lists.most(FILES_SHOWN)) {
        add(
            "",
            &format!("and {}; --all lists them", counted(more, "smaller file")),
        );
    }

    let worst = cause.cases()[0].problem;
    if let Some(module) = example_module(worst) {
        add("in", &module_in_words(module));
    }
    if let Some(error) = worst.driver_error() {
        add("error", &format!("{error}: {}", error.description()));
    }
    let all_cases = cause.problems.iter().flatten();
    let fixes: IndexSet<&str> = all_cases.filter_map(|case| case.problem.fix()).collect();
    for fix in fixes.iter().take(lists.most(FIXES_SHOWN)) {
        add("fix", fix);
    }
    if let Some(more @ 1..) = fixes.len().checked_sub(lists.most(FIXES_SHOWN)) {
        add("fix", &format!("and {more} more; --all lists them"));
    }
    table.write(out)
}

fn write_headings(cause: &Block<'_, '_>, lists: Lists, out: &mut Printer<'_>) -> io::Result<()> {
    let most = lists.most(HEADINGS_SHOWN);
    for cases in cause.problems.iter().take(most) {
        let code = out.paint(Style::Faint, &format!("[{}]", cases[0].problem.code()));
        writeln!(out, "{} {code}", escape::terminal(&heading(cases)))?;
    }
    if cause.problems.len() > most {
        writeln!(
            out,
            "and {}",
            counted(cause.problems.len() - most, "more reason")
        )?;
    }
    Ok(())
}

fn heading(cases: &[Case<'_, '_>]) -> String {
    let first = cases[0].problem;
    if cases
        .iter()
        .all(|case| case.problem.message() == first.message())
    {
        return first.message().to_owned();
    }
    format!("there is no code for {}", CauseKey::of(first).about)
}

/// `vllm 0.19.1: _moe_C.abi3.so; 15 modules, 21% of its GPU code`
fn case_in_words(case: &Case<'_, '_>, lists: Lists) -> String {
    let Case { package, problem } = *case;
    let mut parts = Vec::new();
    if needs_file_names(package) && !problem.files().is_empty() {
        parts.push(file_names(problem.files(), lists.most(FILE_NAMES_SHOWN)));
    }
    if problem.module_count() > 0 {
        parts.push(amount(problem, package));
    }

    let name = package_name(package);
    if parts.is_empty() {
        name
    } else {
        format!("{name}: {}", parts.join("; "))
    }
}

fn amount(problem: &Problem<'_>, package: &PackageVerdict<'_>) -> String {
    let modules = counted(problem.module_count(), "module");
    let percent = u128::from(problem.code_size()) * 100 / u128::from(package.code_size().max(1));
    match percent {
        0 => format!("{modules}, under 1% of its GPU code"),
        100.. => modules,
        _ => format!("{modules}, {percent}% of its GPU code"),
    }
}

/// A module to look for, where the problem has few. One with a kernel's name is the most help.
fn example_module<'a>(problem: &Problem<'a>) -> Option<&'a Module> {
    if problem.module_count() > FEW_MODULES {
        return None;
    }
    let affected = problem.files().first()?;
    let modules = affected.modules();
    let is_whole_file = affected.file().modules().len() == 1 && modules.first()?.offset() == 0;
    if is_whole_file {
        return None;
    }

    let with_kernel = modules
        .iter()
        .find(|module| module.example_kernel().is_some());
    with_kernel.or(modules.first()).copied()
}
