//! One line for each environment.

use crate::check::analysis::{Analysis, Judgement};
use crate::check::shaders;
use crate::check::text::lists::Lists;
use crate::check::text::names::{api_name, other_vendors_build, with_article};
use crate::text::lists::{first_few, joined};
use crate::text::numbers::{counted, grouped, jit_time};
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::table::{Cell, Table};
use gpuport::{Api, PackageStatus, PackageVerdict, Problem, Route};
use indexmap::IndexSet;
use std::io;

const NAMES_SHOWN: usize = 3;

/// How much a line says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// The problems are explained below.
    Brief,
    /// It also names what the device lacks, and which files need that.
    WithNeeds,
}

pub(super) fn write(
    analysis: &Analysis<'_>,
    detail: Detail,
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    let mut table = Table::without_headings();
    for result in &analysis.results {
        let status = result.assessment.status();
        let mut parts = vec![extent(result)];
        if status == PackageStatus::Ready && result.environment().gpu().is_some() {
            parts.extend(route(result));
            parts.extend(oldest_driver(result));
        }
        if result.is_over_jit_limit() {
            parts.push("JIT takes longer than --max-jit allows".to_owned());
        }
        if detail == Detail::WithNeeds {
            parts.extend(needs(result));
        }
        parts.extend(hosts(result, lists));

        table.push([
            Cell::styled(Style::of_status(status), status.as_str()),
            Cell::plain(result.environment().to_string()),
            Cell::plain(parts.join("; ")),
        ]);
    }

    for api in analysis.environments.missing_apis() {
        table.push([
            Cell::styled(Style::Doubtful, PackageStatus::Unknown.as_str()),
            Cell::plain(api.as_str()),
            Cell::plain("found no device on this machine"),
        ]);
    }
    for report in analysis.environments.skipped_gpus() {
        table.push([
            Cell::styled(Style::Doubtful, PackageStatus::Unknown.as_str()),
            Cell::plain(report),
            Cell::plain("not recognised, so not checked; name its chip with --gpu"),
        ]);
    }
    table.write(out)
}

/// How much was judged, and how much of that has a problem.
fn extent(result: &Judgement<'_>) -> String {
    if result.assessment.status() == PackageStatus::NotApplicable {
        return why_nothing_applies(result);
    }

    let is_judged = |package: &&PackageVerdict<'_>| {
        package.status() != PackageStatus::NotApplicable && !package.is_optional()
    };
    let judged: Vec<_> = result.packages().iter().filter(is_judged).collect();
    let package_count = judged
        .iter()
        .filter(|each| each.package().is_some())
        .count();
    let whole = match (package_count, judged.len() - package_count) {
        (1, 0) | (0, 1) => return modules_of(judged[0], result),
        (packages, 0) => counted(packages, "package"),
        (0, files) => counted(files, "file"),
        (packages, files) => format!(
            "{} and {}",
            counted(packages, "package"),
            counted(files, "file")
        ),
    };

    match result.packages_in_trouble().count() {
        0 => whole,
        1 => format!("a problem in 1 of {whole}"),
        troubled => format!("problems in {} of {whole}", grouped(troubled)),
    }
}

/// The same for an input of one package.
fn modules_of(package: &PackageVerdict<'_>, result: &Judgement<'_>) -> String {
    let tally = result.verdict().tally();
    let count = tally.loads + tally.fails + tally.unknown;
    let whole = counted(count, "module");

    // A module with several problems counts once.
    let affected = package.problems().iter().flat_map(Problem::files);
    let modules = affected.flat_map(|file| {
        file.modules()
            .iter()
            .map(|&module| std::ptr::from_ref(module))
    });
    match modules.collect::<IndexSet<_>>().len() {
        0 if package.problems().is_empty() && count == 0 => "compiles at run time".to_owned(),
        0 if package.problems().is_empty() => whole,
        0 => "see below".to_owned(),
        1 => format!("a problem in 1 of {whole}"),
        troubled => format!("problems in {} of {whole}", grouped(troubled)),
    }
}

fn why_nothing_applies(result: &Judgement<'_>) -> String {
    let api = result.environment().api();
    let builds: IndexSet<String> = result
        .packages()
        .iter()
        .filter_map(|package| other_vendors_build(package, api))
        .collect();
    if !builds.is_empty() {
        let kind = if matches!(api, Api::Cuda | Api::Rocm) {
            "GPU"
        } else {
            "device"
        };
        return format!(
            "this is {}, and the {kind} needs code for {}",
            joined(builds.iter().map(|build| with_article(build)), " and "),
            api_name(api)
        );
    }

    let has_code = result.verdict().tally() != Default::default();
    let words = if has_code {
        "all of its GPU code is left out"
    } else {
        "no GPU code for this environment"
    };
    words.to_owned()
}

fn route(result: &Judgement<'_>) -> Option<String> {
    Some(match result.assessment.route()? {
        Route::Native => "native".to_owned(),
        Route::Link if result.jit.modules == 0 => "linked by the driver".to_owned(),
        Route::Link => format!("linked by the driver; {}", need_for_jit(result)),
        _ => need_for_jit(result),
    })
}

/// `needs JIT for 1 of 21 modules (about 20 ms)`
fn need_for_jit(result: &Judgement<'_>) -> String {
    let compiled = result.jit.modules;
    let tally = result.verdict().tally();
    let all = tally.loads + tally.fails + tally.unknown;
    let time = jit_time(result.jit);
    match compiled {
        // ROCm compiles SPIR-V, for which there is no estimate.
        0 => "needs JIT".to_owned(),
        _ if compiled == all => format!("needs JIT ({time})"),
        _ => format!(
            "needs JIT for {} of {} ({time})",
            grouped(compiled),
            counted(all, "module")
        ),
    }
}

/// Only where no driver was named.
fn oldest_driver(result: &Judgement<'_>) -> Option<String> {
    if result.environment().driver().is_some() {
        return None;
    }
    let driver = result.assessment.min_driver()?;
    let kind = if driver.rocm().is_some() {
        "ROCm"
    } else {
        "driver"
    };
    Some(format!("needs {kind} {driver} or later"))
}

fn hosts(result: &Judgement<'_>, lists: Lists) -> Option<String> {
    let hosts = result.entry.hosts();
    if hosts.is_empty() {
        return None;
    }
    Some(format!("on {}", first_few(hosts, lists.most(NAMES_SHOWN))))
}

/// What a device lacks: capabilities, extensions and limits.
fn needs(result: &Judgement<'_>) -> Vec<String> {
    let problems = || {
        result
            .packages_in_trouble()
            .flat_map(PackageVerdict::problems)
    };
    let features = shaders::features(result).into_iter();
    let others = problems().filter(|problem| !shaders::is_told_by_feature(problem, result));
    let mut needs: IndexSet<String> = features.map(|feature| feature.name).collect();
    needs.extend(others.map(|problem| problem.code().to_string()));
    if needs.is_empty() {
        return Vec::new();
    }

    let mut parts = Vec::new();
    if result.verdict().files().len() > 1 {
        let files = problems().flat_map(Problem::files);
        let names: IndexSet<&str> = files.map(|affected| affected.file().path()).collect();
        parts.push(format!("in {}", first_few(names, NAMES_SHOWN)));
    }
    parts.push(format!("needs {}", first_few(needs, NAMES_SHOWN)));
    parts
}
