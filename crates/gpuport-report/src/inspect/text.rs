//! `inspect` for people, on one screen.

use crate::inspect::analysis::{Analysis, Footnote};
use crate::inspect::shaders::{self, Summary, Users};
use crate::inspect::{contents, names, wording};
use crate::text::escape;
use crate::text::lists::{first_few, joined};
use crate::text::numbers::{bytes, counted};
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::table::{Cell, Column, Table};
use gpuport::{Api, DescriptorBinding, EntryPoint, Extent, Statement, Suffix, Target};
use std::io::{self, Write};

const PACKAGES_SHOWN: usize = 20;
const LONGEST_TARGET_LIST: usize = 170;
const NEEDS_SHOWN: usize = 16;
const PATHS_SHOWN: usize = 10;
const BINDINGS_SHOWN: usize = 16;
const ENTRY_POINTS_SHOWN: usize = 4;
const LONGEST_ENTRY_POINT_NAME: usize = 60;

pub(super) fn write(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    if analysis.inputs.has_only_errors() {
        return Ok(());
    }
    let statement = analysis.statement();
    let title = out.paint(Style::Heading, &wording::title(analysis.inputs));
    if !analysis.has_gpu_code() {
        return if statement.has_gaps() {
            writeln!(out, "{title}: no GPU code could be read")
        } else {
            writeln!(out, "{title}: no GPU code")
        };
    }

    let mut overview = wording::overview(analysis);
    if let [only] = &analysis.packages[..] {
        overview = format!("{}; {overview}", names::release(only.package));
    }
    writeln!(out, "{title}: {}", escape::terminal(&overview))?;
    if analysis.packages.len() > 1 {
        write_packages(analysis, out)?;
    } else {
        write_contents(statement, out)?;
    }
    write_gpus(analysis, out)?;
    if let Some(future) = &analysis.future {
        let status = out.paint(Style::of_status(future.status), future.status.as_str());
        let remark = wording::future_remark(future);
        writeln!(out, "Future GPUs: {status}; {}", escape::terminal(&remark))?;
    }
    for summary in &analysis.spirv {
        write_spirv(summary, statement, out)?;
    }
    write_entry_points(statement, out)?;
    for footnote in analysis.footnotes() {
        out.line(Style::Faint, &footnote_with_advice(&footnote))?;
    }
    Ok(())
}

fn footnote_with_advice(footnote: &Footnote<'_>) -> String {
    let advice = match footnote {
        Footnote::LeftOut => " With --strict it does.",
        Footnote::Inferred => " gpuport check names it.",
        _ => "",
    };
    wording::footnote(footnote) + advice
}

fn write_packages(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let columns = [Column::left(""), Column::right(""), Column::right("")];
    let mut table = Table::new(columns).indented(2);
    for contents in analysis.packages.iter().take(PACKAGES_SHOWN) {
        table.push([
            Cell::plain(names::release(contents.package)),
            Cell::plain(counted(contents.modules, "module")),
            Cell::plain(bytes(contents.stored_size)),
        ]);
    }
    table.write(out)?;

    let hidden = analysis.packages.len().saturating_sub(PACKAGES_SHOWN);
    if hidden > 0 {
        writeln!(out, "  and {}", counted(hidden, "smaller package"))?;
    }
    let loose = contents::count_loose_files(analysis.statement());
    if loose > 0 {
        writeln!(out, "  and {} outside any package", counted(loose, "file"))?;
    }
    Ok(())
}

/// A line for each kind of image, with its targets. Those that only some modules have are counted.
fn write_contents(statement: &Statement, out: &mut Printer<'_>) -> io::Result<()> {
    let module_count = statement.modules().count();
    for (kind, images) in contents::by_kind(statement) {
        let mut targets = Vec::new();
        for (&target, &count) in &images.count_by_target {
            let mut name = short_name(target);
            if count < module_count {
                name += &format!("({count})");
            }
            targets.push(name);
        }

        let targets = escape::shortened(&targets.join(" "), LONGEST_TARGET_LIST);
        write!(out, "  {kind}: {targets}")?;
        if !images.ptx_versions.is_empty() {
            write!(out, "; version {}", joined(&images.ptx_versions, ", "))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// `90a` or `gfx942`
fn short_name(target: Target) -> String {
    let Target::Cuda(target) = target else {
        return target.to_string();
    };
    let suffix = match target.suffix() {
        Suffix::Architecture => "a",
        Suffix::Family => "f",
        _ => "",
    };
    format!("{}{suffix}", target.sm().number())
}

fn write_gpus(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    if analysis.rows.is_empty() {
        return Ok(());
    }
    let headings = ["GPU", "", "Such as", "Status", "Code", "Driver", ""];
    let mut table = Table::new(headings.map(Column::left));
    for row in &analysis.rows {
        let answer = &row.answer;
        table.push([
            Cell::plain(wording::family(row)),
            Cell::plain(wording::chips(row)),
            Cell::plain(wording::products(row, &analysis.cpus)),
            Cell::styled(Style::of_status(answer.status), answer.status.as_str()),
            Cell::plain(wording::route(answer)),
            Cell::plain(wording::drivers(answer)),
            Cell::plain(wording::cause(answer)),
        ]);
    }
    writeln!(out)?;
    table.write(out)
}

fn write_spirv(
    summary: &Summary<'_>,
    statement: &Statement,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    writeln!(out, "\n{}", wording::spirv_headline(summary))?;
    let needs = Vec::from_iter(summary.distinct_needs());
    let (shown, others) = needs.split_at(needs.len().min(NEEDS_SHOWN));
    for (need, users) in shown {
        write!(out, "  {}", escape::terminal(&need.subject))?;
        if !need.alternatives.is_empty() {
            write!(out, " needs {}", need.alternatives.join(" or "))?;
        }
        if users.modules < summary.modules {
            let count = out.paint(Style::Faint, &counted(users.modules, "module"));
            write!(out, "  {count}")?;
        }
        writeln!(out)?;
        if statement.files().len() > 1 && summary.api == Api::Vulkan {
            write_paths(users, out)?;
        }
    }
    if !others.is_empty() {
        let subjects = first_few(
            others.iter().map(|(need, _)| &need.subject),
            2 * NEEDS_SHOWN,
        );
        out.line(
            Style::Plain,
            &format!("  Also {subjects}; --json has them all"),
        )?;
    }
    Ok(())
}

fn write_paths(users: &Users<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    for path in users.paths.iter().take(PATHS_SHOWN) {
        out.line(Style::Faint, &format!("      {path}"))?;
    }
    if users.paths.len() > PATHS_SHOWN {
        let more = counted(users.paths.len() - PATHS_SHOWN, "more file");
        out.line(Style::Faint, &format!("      and {more}"))?;
    }
    Ok(())
}

/// Only for an input with one SPIR-V module, where they fit.
fn write_entry_points(statement: &Statement, out: &mut Printer<'_>) -> io::Result<()> {
    let first_two: Vec<_> = shaders::modules(statement).take(2).collect();
    let [module] = first_two[..] else {
        return Ok(());
    };
    for entry in module.entry_points.iter().take(ENTRY_POINTS_SHOWN) {
        writeln!(out, "{}", entry_point_in_words(entry))?;
        let bindings = module.bindings_of(entry);
        for binding in bindings.iter().take(BINDINGS_SHOWN) {
            writeln!(out, "  {}", binding_in_words(binding))?;
        }
        if bindings.len() > BINDINGS_SHOWN {
            let more = counted(bindings.len() - BINDINGS_SHOWN, "more binding");
            writeln!(out, "  and {more}; gpuport list --json has them all")?;
        }
    }
    Ok(())
}

/// `set 0, binding 2: sampled-image, an array of 4`
fn binding_in_words(it: &DescriptorBinding) -> String {
    let array = match it.count {
        Some(Extent::Fixed(1)) => String::new(),
        Some(Extent::Unknown) | None => ", an array of unknown length".to_owned(),
        Some(count) => format!(", an array of {count}"),
    };
    format!("set {}, binding {}: {}{array}", it.set, it.binding, it.kind)
}

fn entry_point_in_words(entry: &EntryPoint) -> String {
    let name = escape::shortened(&entry.name, LONGEST_ENTRY_POINT_NAME);
    let mut words = format!("{} entry point {name}", entry.stage);
    if let Some(size) = entry.workgroup_size {
        words += &format!("; workgroup {}", joined(size, " x "));
    }
    if entry.shared_memory != Extent::Fixed(0) {
        words += &format!("; bytes of shared memory: {}", entry.shared_memory);
    }
    if entry.push_constants != Extent::Fixed(0) {
        words += &format!("; bytes of push constants: {}", entry.push_constants);
    }
    words
}
