//! A table of packages by environment, for fleets and for choosing among releases.

use crate::check::analysis::Judgement;
use crate::check::text::grid::{self, Cell};
use crate::check::text::lists::Lists;
use crate::check::text::names::{other_vendors_build, package_name};
use crate::text::lists::joined;
use crate::text::numbers::counted;
use crate::text::printer::Printer;
use crate::text::style::Style;
use gpuport::{PackageStatus, PackageVerdict, member_path};
use indexmap::IndexMap;
use std::cmp::Reverse;
use std::io;

/// Up to this many packages are listed even if all is well with them.
const FEW_PACKAGES: usize = 5;
const FILES_SHOWN: usize = 10;

/// One package in every environment.
struct Row<'r, 'a> {
    verdicts: Vec<&'r PackageVerdict<'a>>,
    /// Whether the input has another package of the same name.
    has_namesake: bool,
    /// Whether it has another of the same version too, so that only their places tell them apart.
    has_twin: bool,
}

impl Row<'_, '_> {
    fn first(&self) -> &PackageVerdict<'_> {
        self.verdicts[0]
    }

    fn is_ready_everywhere(&self) -> bool {
        self.verdicts
            .iter()
            .all(|each| each.status() == PackageStatus::Ready)
    }

    /// Whether its only GPU code is test data or the like.
    fn runs_no_gpu_code(&self, results: &[Judgement<'_>]) -> bool {
        self.verdicts.iter().zip(results).all(|(verdict, result)| {
            verdict.status() == PackageStatus::NotApplicable
                && other_vendors_build(verdict, result.environment().api()).is_none()
        })
    }

    fn worst(&self) -> Option<PackageStatus> {
        let needed = self.verdicts.iter().filter(|each| !each.is_optional());
        needed.map(|each| each.status()).max()
    }
}

pub(super) fn write(
    results: &[Judgement<'_>],
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    let mut rows = rows(results);
    if lists != Lists::Full {
        rows.retain(|row| row.has_namesake || !row.runs_no_gpu_code(results));
    }
    if !is_worth_showing(&rows, results, lists) {
        return Ok(());
    }
    // Releases of one package stay together, so that they can be compared.
    rows.sort_by_key(|row| {
        if row.has_namesake {
            None
        } else {
            Some(Reverse(row.worst()))
        }
    });

    let mut lines = vec![headings(results)];
    let shown = choose_rows(&rows, lists);
    for row in &shown {
        let mut line = vec![Cell::new(Style::Plain, &label(row))];
        line.extend(
            row.verdicts
                .iter()
                .zip(results)
                .map(|(verdict, result)| cell(verdict, result)),
        );
        lines.push(line);
    }
    grid::write(&lines, out)?;

    let hidden = rows.len() - shown.len();
    let hidden_ready = rows.iter().filter(|row| row.is_ready_everywhere()).count()
        - shown.iter().filter(|row| row.is_ready_everywhere()).count();
    if hidden_ready > 0 {
        out.line(
            Style::Plain,
            &format!("{} ready everywhere", counted(hidden_ready, "other")),
        )?;
    }
    if hidden > hidden_ready {
        let more = counted(hidden - hidden_ready, "more file");
        out.line(
            Style::Plain,
            &format!("{more} with problems; --all lists them"),
        )?;
    }
    write_choices(&rows, out)
}

/// The packages that have GPU code or a problem.
fn rows<'r, 'a>(results: &'r [Judgement<'a>]) -> Vec<Row<'r, 'a>> {
    let packages = results.first().map(Judgement::packages).unwrap_or_default();
    let mut count_by_name: IndexMap<&str, usize> = IndexMap::new();
    let mut count_by_release: IndexMap<String, usize> = IndexMap::new();
    for package in packages {
        *count_by_release.entry(package_name(package)).or_default() += 1;
        *count_by_name.entry(package.name()).or_default() += 1;
    }

    let mut rows = Vec::new();
    for (position, package) in packages.iter().enumerate() {
        let row = Row {
            verdicts: results
                .iter()
                .map(|result| &result.packages()[position])
                .collect(),
            has_namesake: package.package().is_some() && count_by_name[package.name()] > 1,
            has_twin: count_by_release[&package_name(package)] > 1,
        };
        if !package.apis().is_empty() || row.worst() > Some(PackageStatus::Ready) {
            rows.push(row);
        }
    }
    rows
}

fn is_worth_showing(rows: &[Row<'_, '_>], results: &[Judgement<'_>], lists: Lists) -> bool {
    let has_package = rows.iter().any(|row| row.first().package().is_some());
    let is_fleet = results.iter().any(|result| result.entry.is_from_fleet());
    let has_two_ways = rows.len() > 1 && (results.len() > 1 || lists == Lists::Full);
    rows.iter().any(|row| row.has_namesake)
        || (has_package && (has_two_ways || is_fleet))
        || (is_fleet && has_two_ways)
}

/// Every package that is not simply ready, and the worst of the files outside any package.
fn choose_rows<'s, 'r, 'a>(rows: &'s [Row<'r, 'a>], lists: Lists) -> Vec<&'s Row<'r, 'a>> {
    let shows_ready = rows.len() <= lists.most(FEW_PACKAGES);
    let mut files_left = lists.most(FILES_SHOWN);

    let mut shown = Vec::new();
    for row in rows {
        if row.is_ready_everywhere() && !row.has_namesake && !shows_ready {
            continue;
        }
        if row.first().package().is_none() {
            let Some(fewer) = files_left.checked_sub(1) else {
                continue;
            };
            files_left = fewer;
        }
        shown.push(row);
    }
    shown
}

fn label(row: &Row<'_, '_>) -> String {
    let name = package_name(row.first());
    match row.first().package() {
        Some(package) if row.has_twin => {
            let place = package.location.trim_end_matches(member_path::SEPARATOR);
            format!("{name} in {place}")
        }
        _ => name,
    }
}

fn headings(results: &[Judgement<'_>]) -> Vec<Cell> {
    let mut headings = vec![Cell::new(Style::Faint, "Package")];
    for result in results {
        let environment = result.environment();
        let heading = match (environment.gpu(), environment.driver()) {
            (Some(gpu), Some(driver)) => format!("{}@{driver}", gpu.id()),
            (Some(gpu), None) => gpu.id(),
            (None, _) => environment.to_string(),
        };
        headings.push(Cell::new(Style::Faint, &heading));
    }
    headings
}

fn cell(verdict: &PackageVerdict<'_>, result: &Judgement<'_>) -> Cell {
    let status = verdict.status();
    if let Some(build) = other_vendors_build(verdict, result.environment().api()) {
        return Cell::new(Style::Doubtful, &build);
    }
    if verdict.is_optional() && status != PackageStatus::Ready {
        return Cell::new(Style::Faint, "not needed");
    }

    let style = Style::of_status(status);
    match verdict.min_driver() {
        Some(oldest)
            if status == PackageStatus::Ready && result.environment().driver().is_none() =>
        {
            Cell::new(style, &format!("ready from {oldest}"))
        }
        _ => Cell::new(style, status.as_str()),
    }
}

/// For each package that came in several releases, says which of them can be pinned.
fn write_choices(rows: &[Row<'_, '_>], out: &mut Printer<'_>) -> io::Result<()> {
    let mut ready_by_name: IndexMap<&str, Vec<String>> = IndexMap::new();
    for row in rows.iter().filter(|row| row.has_namesake) {
        let ready = ready_by_name.entry(row.first().name()).or_default();
        if row.is_ready_everywhere() {
            ready.push(label(row));
        }
    }

    for (name, ready) in ready_by_name {
        let sentence = if ready.is_empty() {
            format!("No release of {name} here is ready everywhere.")
        } else {
            format!("Ready everywhere: {}.", joined(ready, ", "))
        };
        out.line(Style::Plain, &sentence)?;
    }
    Ok(())
}
