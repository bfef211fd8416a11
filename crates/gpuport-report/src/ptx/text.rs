//! `ptx` for people.

use crate::note::Note;
use crate::ptx::analysis::{Images, instruction_count, refusals, unknown_features};
use crate::text::code::kernel_name;
use crate::text::excerpt::Excerpt;
use crate::text::lists::{first_few, joined};
use crate::text::numbers::{counted, grouped};
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::table::Table;
use gpuport::ptx::{Analysis, Feature, Header, Report};
use gpuport::{Catalog, PtxVersion};
use std::io::{self, Write};

const ERRORS_SHOWN: usize = 10;
const KERNELS_SHOWN: usize = 2;
const OPCODES_SHOWN: usize = 8;
const FEATURES_SHOWN: usize = 3;

pub(super) fn write(images: &Images<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    if images.reports.is_empty() && !images.inputs.has_only_errors() {
        writeln!(out, "no PTX")?;
    }
    for report in images.reports {
        write_heading(report, out)?;
        details(report, images.catalog).write(out)?;
    }
    Ok(())
}

/// The first few syntax errors of an image, each with its line.
pub(super) fn syntax_errors(report: &Report) -> impl Iterator<Item = Note> {
    report.errors.iter().take(ERRORS_SHOWN).map(|error| {
        let (before, after) = &error.excerpt;
        Note::error_in(&Excerpt {
            name: &report.path,
            message: &error.message,
            line: error.line,
            column: error.column,
            before,
            after,
        })
    })
}

fn write_heading(report: &Report, out: &mut Printer<'_>) -> io::Result<()> {
    let path = out.paint(Style::Heading, &report.path);
    write!(out, "{path}")?;
    if report.offset > 0 || report.image > 0 {
        write!(out, " at {:#x}, image {}", report.offset, report.image)?;
    }

    let analysis = &report.analysis;
    match analysis.header() {
        Some(header) => write!(out, ": PTX {} for {}", header.version, header.target)?,
        None => write!(out, ": no header")?,
    }
    let kernels = counted(analysis.kernels().len(), "kernel");
    let instructions = counted(instruction_count(analysis.features()), "instruction");
    writeln!(out, "; {kernels}, {instructions}")
}

fn details(report: &Report, catalog: &'static Catalog) -> Table<2> {
    let analysis = &report.analysis;
    let mut table = Table::without_headings().indented(2);

    let kernels = analysis.kernels().iter().take(KERNELS_SHOWN);
    let names = kernels.map(|kernel| kernel_name(&kernel.name));
    table.push_labelled("Kernels", joined(names, ", "));

    let mix = analysis.instruction_mix().into_iter();
    let counts = mix.map(|(opcode, count)| format!("{opcode} {}", grouped(count)));
    table.push_labelled("Mix", first_few(counts, OPCODES_SHOWN));

    if let Some(declared) = analysis.header() {
        add_version(analysis, declared, catalog, &mut table);
        add_target(analysis, declared, &mut table);
    }
    table.push_labelled("Unknown", with_lines(unknown_features(analysis)));
    for refusal in refusals(analysis) {
        table.push_labelled("Refused", refusal);
    }
    if !report.errors.is_empty() {
        table.push_labelled("Errors", grouped(report.errors.len()));
    }
    table
}

fn add_version(
    analysis: &Analysis,
    declared: Header,
    catalog: &'static Catalog,
    table: &mut Table<2>,
) {
    let Some(lowest) = analysis.lowest_version() else {
        return;
    };
    let comparison = compare_versions(declared.version, lowest.version, catalog);
    table.push_labelled("Version", comparison);

    let mut cause = with_lines(analysis.forcing_version(lowest));
    if cause.is_empty() {
        cause = declared.target.to_string();
    }
    table.push_labelled("", format!("because of {cause}"));
}

fn compare_versions(declared: PtxVersion, needed: PtxVersion, catalog: &'static Catalog) -> String {
    if needed == declared {
        return format!("needs the {declared} that it declares");
    }
    if needed > declared {
        return format!("declares {declared} but needs {needed}");
    }

    let mut words = format!("declares {declared} but needs only {needed}");
    let branch = |version| catalog.first_driver_for_ptx(version)?.nvidia_branch();
    if let (Some(possible), Some(actual)) = (branch(needed), branch(declared)) {
        words += &format!(": it would load on driver {possible} instead of {actual}");
    }
    words
}

fn add_target(analysis: &Analysis, declared: Header, table: &mut Table<2>) {
    let Some(lowest) = analysis.lowest_header() else {
        return;
    };
    let comparison = if lowest.target == declared.target {
        format!("needs the {} that it declares", declared.target)
    } else {
        format!(
            "declares {} but needs {}, with .version {}",
            declared.target, lowest.target, lowest.version
        )
    };
    table.push_labelled("Target", comparison);

    let cause = with_lines(analysis.forcing_target(lowest));
    if !cause.is_empty() {
        table.push_labelled("", format!("because of {cause}"));
    }
}

/// `redux.sync (line 12), cp.async (line 40)`
fn with_lines<'a>(features: impl Iterator<Item = &'a Feature>) -> String {
    let uses = features.map(|feature| format!("{} (line {})", feature.name(), feature.line()));
    first_few(uses, FEATURES_SHOWN)
}
