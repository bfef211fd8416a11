//! `diff` for people: a line for each change, and then the sizes.

use crate::analysis::loading::Loading;
use crate::diff::analysis::Analysis;
use crate::text::code::kernel_name;
use crate::text::hardware::{gpu_list, loading_in_words};
use crate::text::lists::{first_few, joined, or_else};
use crate::text::numbers::{bytes, counted};
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::table::{Cell, Column, Table};
use gpuport::diff::{Diff, FilePair};
use gpuport::{File, Gpu, Route, Support, member_path};
use indexmap::IndexMap;
use std::io::{self, Write};

const KERNELS_SHOWN: usize = 2;
const NEEDS_SHOWN: usize = 8;

/// How loading changed on one GPU. GPUs with equal changes share a line.
#[derive(PartialEq, Eq, Hash)]
struct Change {
    label: Cell,
    from: String,
    to: String,
}

pub(super) fn write(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    if !analysis.errors.is_empty() {
        return Ok(());
    }
    if !analysis.has_gpu_code() {
        return writeln!(out, "no GPU code in either");
    }

    let changes = changes(analysis);
    if changes.is_empty() {
        writeln!(out, "no change in GPUs, drivers or kernels")?;
    }
    changes.write(out)?;

    let sizes = sizes(&analysis.diff);
    if !sizes.is_empty() {
        writeln!(out)?;
        sizes.write(out)?;
    }
    Ok(())
}

fn changes(analysis: &Analysis<'_>) -> Table<2> {
    let diff = &analysis.diff;
    let mut table = Table::without_headings();

    add_gpus(Style::Bad, "lost", &diff.lost, &mut table);
    add_gpus(Style::Doubtful, "now unknown", &diff.in_doubt, &mut table);
    add_gpus(Style::Good, "gained", &diff.gained, &mut table);
    add_grouped(&diff.routes, route_change, &mut table);
    add_grouped(&diff.floors, driver_change, &mut table);
    add_ptx_version(analysis, &mut table);
    add_shader_needs(diff, &mut table);
    for pair in &diff.files {
        add_file(pair, &mut table);
    }
    table
}

fn add_gpus(style: Style, label: &str, gpus: &[Gpu], table: &mut Table<2>) {
    if !gpus.is_empty() {
        table.push([Cell::styled(style, label), Cell::plain(gpu_list(gpus))]);
    }
}

fn add_grouped(
    pairs: &[[Support; 2]],
    describe: fn(&Support, &Support) -> Change,
    table: &mut Table<2>,
) {
    let mut groups: IndexMap<Change, Vec<Gpu>> = IndexMap::new();
    for [old, new] in pairs {
        groups.entry(describe(old, new)).or_default().push(old.gpu);
    }
    for (change, gpus) in groups {
        let words = format!("{} to {}: {}", change.from, change.to, gpu_list(&gpus));
        table.push([change.label, Cell::plain(words)]);
    }
}

fn route_change(old: &Support, new: &Support) -> Change {
    let label = if new.route == Some(Route::Native) {
        Cell::styled(Style::Good, "now native")
    } else {
        Cell::styled(Style::Doubtful, "now JIT")
    };
    Change {
        label,
        from: loading_in_words(Loading::of(old)),
        to: loading_in_words(Loading::of(new)),
    }
}

fn driver_change(old: &Support, new: &Support) -> Change {
    let label = if new.min_driver > old.min_driver {
        Cell::styled(Style::Doubtful, "driver raised")
    } else {
        Cell::styled(Style::Good, "driver lowered")
    };
    Change {
        label,
        from: or_else(old.min_driver, "unknown"),
        to: or_else(new.min_driver, "unknown"),
    }
}

fn add_ptx_version(analysis: &Analysis<'_>, table: &mut Table<2>) {
    let [old, new] = analysis.diff.ptx;
    if old == new {
        return;
    }
    let mut words = format!("{} to {}", or_else(old, "none"), or_else(new, "none"));
    if let [Some(old), Some(new)] = analysis.ptx_drivers() {
        words += &format!(": the oldest driver that compiles it goes from {old} to {new}");
    }
    table.push([Cell::plain("PTX version"), Cell::plain(words)]);
}

fn add_shader_needs(diff: &Diff<'_>, table: &mut Table<2>) {
    let [old, new] = diff.vulkan;
    if old != new {
        let words = format!("{} to {}", or_else(old, "none"), or_else(new, "none"));
        table.push([Cell::plain("Vulkan"), Cell::plain(words)]);
    }
    if !diff.needs_added.is_empty() {
        table.push([
            Cell::styled(Style::Doubtful, "now needs"),
            Cell::plain(first_few(&diff.needs_added, NEEDS_SHOWN)),
        ]);
    }
}

fn add_file(pair: &FilePair<'_>, table: &mut Table<2>) {
    match (pair.old, pair.new) {
        (Some(_), Some(new)) => {
            add_kernels("kernels added", &pair.kernels_added, new, table);
            add_kernels("kernels removed", &pair.kernels_removed, new, table);
        }
        (None, Some(new)) => table.push(["file added", short_path(new)].map(Cell::plain)),
        (Some(old), None) => table.push(["file removed", short_path(old)].map(Cell::plain)),
        (None, None) => {}
    }
}

fn add_kernels(label: &str, kernels: &[&str], file: &File, table: &mut Table<2>) {
    if kernels.is_empty() {
        return;
    }
    let examples = kernels.iter().copied().take(KERNELS_SHOWN).map(kernel_name);
    let words = format!(
        "{} in {}, such as {}",
        counted(kernels.len(), "kernel"),
        short_path(file),
        joined(examples, ", ")
    );
    table.push([Cell::plain(label), Cell::plain(words)]);
}

fn short_path(file: &File) -> &str {
    member_path::within_archive(file.path())
}

/// The targets whose stored size changed.
fn sizes(diff: &Diff<'_>) -> Table<4> {
    let mut table = Table::new([
        Column::left("Target"),
        Column::right("Old"),
        Column::right("New"),
        Column::right("Change"),
    ]);
    for &(ref target, [old, new]) in &diff.sizes {
        if old == new {
            continue;
        }
        let sign = if new > old { '+' } else { '-' };
        table.push([
            Cell::plain(target),
            size_cell(old),
            size_cell(new),
            Cell::plain(format!("{sign}{}", bytes(new.abs_diff(old)))),
        ]);
    }
    table
}

fn size_cell(size: u64) -> Cell {
    match size {
        0 => Cell::styled(Style::Faint, "none"),
        _ => Cell::plain(bytes(size)),
    }
}
