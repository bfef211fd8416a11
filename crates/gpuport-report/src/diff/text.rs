//! `diff` for people: a line for each change, and then the sizes.

use crate::analysis::loading::Loading;
use crate::diff::analysis::Analysis;
use crate::diff::losses::{kernels_in_words, lost_in_words, narrowed_in_words, short_path};
use crate::text::hardware::{gpu_list, loading_in_words};
use crate::text::lists::{first_few, or_else};
use crate::text::numbers::{about, bytes, counted, jit_time};
use crate::text::printer::Printer;
use crate::text::stubs::new_stub_lines;
use crate::text::style::Style;
use crate::text::table::{Cell, Column, Table};
use gpuport::VulkanVersion;
use gpuport::diff::{Diff, FilePair, PackagePair};
use gpuport::{Gpu, Route, Support};
use indexmap::IndexMap;
use std::collections::HashSet;
use std::io::{self, Write};

const FILES_SHOWN: usize = 20;
const NEEDS_SHOWN: usize = 20;
const FILES_OF_A_NEED_SHOWN: usize = 3;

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

    for pair in &diff.packages {
        add_package(pair, &mut table);
    }
    add_gpus(Style::Bad, "lost", &diff.lost, &mut table);
    add_lines(Cell::plain(""), lost_in_words(&diff.losses), &mut table);
    let stubs = new_stub_lines(&diff.stubs);
    add_lines(Cell::styled(Style::Bad, "now stubs"), stubs, &mut table);
    add_gpus(Style::Doubtful, "now unknown", &diff.in_doubt, &mut table);
    add_gpus(Style::Good, "gained", &diff.gained, &mut table);
    add_grouped(&diff.routes, route_change, &mut table);
    add_grouped(&diff.jit_times, jit_time_change, &mut table);
    add_grouped(&diff.floors, driver_change, &mut table);
    add_ptx_version(analysis, &mut table);
    add_shader_needs(diff, &mut table);
    let narrowed = narrowed_in_words(&diff.narrowed);
    add_lines(
        Cell::styled(Style::Doubtful, "narrowed"),
        narrowed,
        &mut table,
    );
    add_files(diff, &mut table);
    table
}

fn add_package(pair: &PackagePair<'_>, table: &mut Table<2>) {
    let row = match (pair.old, pair.new) {
        (Some(old), Some(new)) if old.version != new.version => {
            let words = format!("{} {} to {}", new.name, old.version, new.version);
            [Cell::plain("package"), Cell::plain(words)]
        }
        (None, Some(new)) => {
            let words = format!("{} {}", new.name, new.version);
            [Cell::plain("package added"), Cell::plain(words)]
        }
        (Some(old), None) => {
            let words = format!("{} {}", old.name, old.version);
            [Cell::plain("package removed"), Cell::plain(words)]
        }
        _ => return,
    };
    table.push(row);
}

/// Only the first line has the label.
fn add_lines(mut label: Cell, lines: Vec<String>, table: &mut Table<2>) {
    for line in lines {
        let label = std::mem::replace(&mut label, Cell::plain(""));
        table.push([label, Cell::plain(line)]);
    }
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
        from: loading_with_time(old),
        to: loading_with_time(new),
    }
}

fn loading_with_time(support: &Support) -> String {
    let words = loading_in_words(Loading::of(support));
    match support.jit.modules {
        0 => words,
        _ => format!("{words} ({})", jit_time(support.jit)),
    }
}

fn jit_time_change(old: &Support, new: &Support) -> Change {
    let label = if new.jit.time > old.jit.time {
        Cell::styled(Style::Doubtful, "longer JIT")
    } else {
        Cell::styled(Style::Good, "shorter JIT")
    };
    Change {
        label,
        from: about(old.jit.time),
        to: about(new.jit.time),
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

    let mut files_by_need: IndexMap<String, Vec<&str>> = IndexMap::new();
    for pair in &diff.files {
        let Some(file) = pair.new else {
            continue;
        };
        for need in raised_version(pair, old)
            .into_iter()
            .chain(pair.needs_added.clone())
        {
            files_by_need.entry(need).or_default().push(file.path());
        }
    }
    for (need, paths) in files_by_need.iter().take(NEEDS_SHOWN) {
        let words = format!("{need}: {}", first_few(paths, FILES_OF_A_NEED_SHOWN));
        table.push([
            Cell::styled(Style::Doubtful, "now needs"),
            Cell::plain(words),
        ]);
    }
    if files_by_need.len() > NEEDS_SHOWN {
        let more = counted(files_by_need.len() - NEEDS_SHOWN, "more need");
        let words = format!("and {more}; --json lists them all");
        table.push([Cell::plain(""), Cell::plain(words)]);
    }
}

/// An added file is compared with the old build as a whole.
fn raised_version(pair: &FilePair<'_>, of_old_build: Option<VulkanVersion>) -> Option<String> {
    let [old, new] = pair.vulkan;
    let new = new?;
    (new > old.or(of_old_build)?).then(|| format!("Vulkan {new}"))
}

/// A line about one file.
struct FileLine {
    label: &'static str,
    words: String,
}

fn add_files(diff: &Diff<'_>, table: &mut Table<2>) {
    let changed: Vec<_> = diff.files.iter().filter(|pair| has_changed(pair)).collect();
    for pair in changed.iter().take(FILES_SHOWN) {
        for line in file_lines(pair) {
            table.push([Cell::plain(line.label), Cell::plain(line.words)]);
        }
    }
    if changed.len() > FILES_SHOWN {
        let more = counted(changed.len() - FILES_SHOWN, "more file");
        let words = format!("and {more} changed; --json lists them all");
        table.push([Cell::plain(""), Cell::plain(words)]);
    }
}

fn has_changed(pair: &FilePair<'_>) -> bool {
    pair.old.is_none()
        || pair.new.is_none()
        || !pair.kernels_added.is_empty()
        || !pair.kernels_removed.is_empty()
}

/// Kernels that moved are told once, at the file that has them now.
fn file_lines(pair: &FilePair<'_>) -> Vec<FileLine> {
    let Some(file) = pair.new.or(pair.old) else {
        return Vec::new();
    };

    let mut lines = Vec::new();
    if pair.old.is_none() || pair.new.is_none() {
        lines.push(FileLine {
            label: if pair.old.is_none() {
                "file added"
            } else {
                "file removed"
            },
            words: short_path(file).to_owned(),
        });
    }

    let mut add_kernels = |label, kernels: &[&str]| {
        if !kernels.is_empty() {
            let words = kernels_in_words(kernels, file);
            lines.push(FileLine { label, words });
        }
    };
    add_kernels(
        "kernels added",
        &without(&pair.kernels_added, &pair.kernels_moved_in),
    );
    add_kernels("kernels moved", &pair.kernels_moved_in);
    add_kernels(
        "kernels removed",
        &without(&pair.kernels_removed, &pair.kernels_moved_out),
    );
    lines
}

fn without<'a>(kernels: &[&'a str], moved: &[&str]) -> Vec<&'a str> {
    let moved: HashSet<&str> = moved.iter().copied().collect();
    let kernels = kernels.iter().copied();
    kernels.filter(|kernel| !moved.contains(kernel)).collect()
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
