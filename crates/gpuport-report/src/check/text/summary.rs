//! One line for each environment.

use crate::check::analysis::{Analysis, Judgement};
use crate::check::text::tally::tally_in_words;
use crate::text::lists::first_few;
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::table::{Cell, Table};
use gpuport::{Outcome, Route, member_path};
use std::io;

const NAMES_SHOWN: usize = 3;

/// How much a line says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// The failures have been explained above.
    Brief,
    /// It also names what the device lacks, and which files need that.
    WithNeeds,
}

pub(super) fn write(
    analysis: &Analysis<'_>,
    detail: Detail,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    let mut table = Table::without_headings();
    for result in &analysis.results {
        let mut parts = vec![modules(result)];
        if result.environment().gpu().is_some() {
            parts.extend(route(result));
            parts.extend(oldest_driver(result));
        }
        if detail == Detail::WithNeeds {
            parts.extend(needs(result));
        }
        table.push([
            outcome(result),
            Cell::plain(result.environment().to_string()),
            Cell::plain(parts.join("; ")),
        ]);
    }

    for api in analysis.environments.missing_apis() {
        table.push([
            Cell::styled(Style::Doubtful, Outcome::Unknown.as_str()),
            Cell::plain(api.as_str()),
            Cell::plain("found no device on this machine"),
        ]);
    }
    table.write(out)
}

fn outcome(result: &Judgement<'_>) -> Cell {
    let verdict = &result.verdict;
    let style = Style::of_outcome(verdict.effective_outcome());
    if verdict.is_expected() {
        Cell::styled(style, "partial, as expected")
    } else {
        Cell::styled(style, verdict.outcome().as_str())
    }
}

fn modules(result: &Judgement<'_>) -> String {
    match result.verdict.outcome() {
        Outcome::NotApplicable => "no GPU code for this environment".to_owned(),
        _ => tally_in_words(result.verdict.tally()),
    }
}

fn route(result: &Judgement<'_>) -> Option<String> {
    let words = match result.verdict.route()? {
        Route::Native => "native",
        Route::Link => "linked by the driver",
        _ => "needs JIT",
    };
    Some(words.to_owned())
}

/// Only where no driver was named.
fn oldest_driver(result: &Judgement<'_>) -> Option<String> {
    if result.environment().driver().is_some() {
        return None;
    }
    let driver = result.verdict.min_driver()?;
    let kind = match driver.rocm() {
        Some(_) => "ROCm",
        None => "driver",
    };
    Some(format!("needs {kind} {driver} or later"))
}

fn needs(result: &Judgement<'_>) -> Vec<String> {
    let needs = result.unmet_needs();
    let mut parts = Vec::new();
    if needs.is_empty() {
        return parts;
    }
    if result.verdict.files().len() > 1 {
        let files = result.files_in_trouble();
        let names = files.map(|file| member_path::file_name(file.file().path()));
        parts.push(format!("in {}", first_few(names, NAMES_SHOWN)));
    }
    parts.push(format!("needs {}", first_few(needs, NAMES_SHOWN)));
    parts
}
