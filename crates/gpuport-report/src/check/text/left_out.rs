//! What did not count, and on what basis.

use crate::check::analysis::Judgement;
use crate::check::text::lists::Lists;
use crate::check::text::names::{
    file_names, needs_file_names, other_vendors_build, package_name, with_article,
};
use crate::text::code::kernel_name;
use crate::text::lists::first_few;
use crate::text::numbers::counted;
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::table::{Cell, Table};
use gpuport::{AffectedFile, Basis, LeftOut, LeftOutCode, PackageStatus, PackageVerdict};
use indexmap::IndexSet;
use std::cmp::Reverse;
use std::io::{self, Write};

const LINES_SHOWN: usize = 8;
const FILE_NAMES_SHOWN: usize = 1;
/// More files than this are counted, and none is named.
const FILES_COUNTED_FROM: usize = 4;
const PACKAGES_NAMED: usize = 4;

const STRICT_COUNTS_IT: &str = "--strict counts it";

struct Line {
    package: String,
    what: String,
    basis: Option<Basis>,
    /// Lines about a whole package or library come before those about some modules of one.
    is_whole: bool,
    code_size: u64,
}

pub(super) fn write(
    results: &[Judgement<'_>],
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    match results {
        [result] => write_list("Left out", result, lists, out),
        _ if lists == Lists::Full => {
            for result in results {
                write_list(
                    &format!("Left out on {}", result.environment()),
                    result,
                    lists,
                    out,
                )?;
            }
            Ok(())
        }
        _ => write_sentence(results, out),
    }
}

/// Each environment leaves out other things, so for several only the packages are named.
fn write_sentence(results: &[Judgement<'_>], out: &mut Printer<'_>) -> io::Result<()> {
    let has_left_out =
        |package: &&PackageVerdict<'_>| !package.left_out().is_empty() || is_set_aside(package);
    let packages = results
        .iter()
        .flat_map(Judgement::packages)
        .filter(has_left_out);
    let names: IndexSet<&str> = packages.map(PackageVerdict::name).collect();
    if names.is_empty() {
        return Ok(());
    }

    writeln!(out)?;
    let names = first_few(names, PACKAGES_NAMED);
    out.line(
        Style::Plain,
        &format!("Code that these GPUs do not need was left out of {names}."),
    )?;
    out.line(
        Style::Faint,
        &format!("--all lists it, and {STRICT_COUNTS_IT}."),
    )
}

fn write_list(
    title: &str,
    result: &Judgement<'_>,
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    let mut lines = lines(result, lists);
    if lines.is_empty() {
        return Ok(());
    }
    lines.sort_by_key(|line| Reverse((line.is_whole, line.code_size)));

    writeln!(out)?;
    out.line(
        Style::Heading,
        &format!("{title}, as not needed here ({STRICT_COUNTS_IT}):"),
    )?;
    let mut table = Table::without_headings().indented(2);
    for line in lines.iter().take(lists.most(LINES_SHOWN)) {
        let basis = line
            .basis
            .map(|basis| format!(" [{basis}]"))
            .unwrap_or_default();
        table.push([
            Cell::plain(&line.package),
            Cell::plain(format!("{}{basis}", line.what)),
        ]);
    }
    table.write(out)?;

    if let Some(more @ 1..) = lines.len().checked_sub(lists.most(LINES_SHOWN)) {
        writeln!(
            out,
            "  and {}; --all lists them",
            counted(more, "smaller part")
        )?;
    }
    Ok(())
}

/// Whether the package has a problem that does not count.
fn is_set_aside(package: &PackageVerdict<'_>) -> bool {
    package.is_optional() && !package.problems().is_empty()
}

fn lines(result: &Judgement<'_>, lists: Lists) -> Vec<Line> {
    // If nothing applies, the answer has said whose build it is.
    let names_other_builds = result.assessment.status() != PackageStatus::NotApplicable;

    let mut lines = Vec::new();
    for package in result.packages() {
        let whole = |what, basis| Line {
            package: package_name(package),
            what,
            basis,
            is_whole: true,
            code_size: u64::MAX,
        };

        if is_set_aside(package) {
            let why = package.optional_message().unwrap_or_default();
            lines.push(whole(
                format!("{} here, but {why}", package.status()),
                package.optional_basis(),
            ));
        } else if let Some(build) = other_vendors_build(package, result.environment().api()) {
            if names_other_builds {
                lines.push(whole(with_article(&build), None));
            }
        } else {
            lines.extend(
                package
                    .left_out()
                    .iter()
                    .map(|part| line_for(part, package, lists)),
            );
        }
    }
    lines
}

/// `44 modules in _C.abi3.so and 1 more: built for other GPUs`
fn line_for(part: &LeftOut<'_>, package: &PackageVerdict<'_>, lists: Lists) -> Line {
    let files = part.files();
    let place = match files {
        [_] if !needs_file_names(package) => None,
        _ if files.len() > lists.most(FILES_COUNTED_FROM) => Some(counted(files.len(), "file")),
        _ => Some(file_names(files, lists.most(FILE_NAMES_SHOWN))),
    };
    let subject = match (modules_in_words(part), place) {
        (_, Some(place)) if files.len() > 1 && files.len() == part.module_count() => place,
        (Some(modules), Some(place)) => format!("{modules} in {place}"),
        (modules, place) => modules.or(place).unwrap_or_else(|| "part of it".to_owned()),
    };

    Line {
        package: package_name(package),
        what: format!("{subject}: {}", part.message()),
        basis: Some(part.basis()),
        is_whole: matches!(
            part.code(),
            LeftOutCode::Accelerator | LeftOutCode::Alternative | LeftOutCode::Optional
        ),
        code_size: files
            .iter()
            .map(AffectedFile::code_size)
            .fold(0, u64::saturating_add),
    }
}

fn modules_in_words(part: &LeftOut<'_>) -> Option<String> {
    let only_kernel = || part.files().first()?.modules().first()?.example_kernel();
    match part.module_count() {
        0 => None,
        1 if let Some(kernel) = only_kernel() => {
            Some(format!("the module with {}", kernel_name(kernel)))
        }
        count => Some(counted(count, "module")),
    }
}
