//! `size` for people, as a bar chart.

use crate::size::analysis::{Analysis, SizeBy, Total};
use crate::text::code::kernel_name;
use crate::text::escape;
use crate::text::hardware::gpu_list;
use crate::text::numbers::{about, bytes, counted};
use crate::text::printer::Printer;
use crate::text::remarks;
use crate::text::stubs::new_stub_lines;
use crate::text::style::Style;
use crate::text::table::{Cell, Column, Table};
use gpuport::size::Cost;
use gpuport::{Gpu, ImageKind, InputSize};
use std::io::{self, Write};

const LONGEST_BAR: u128 = 20;
const STUBS_NOT_KNOWN: &str =
    "Not all kernels were read, so a drop may also leave kernels that do nothing.";

/// One line of the chart.
#[derive(Default)]
struct Line {
    sizes: Total,
    bar: String,
    name: String,
    cost: String,
}

pub(super) fn write(analysis: &Analysis<'_>, top: usize, out: &mut Printer<'_>) -> io::Result<()> {
    if analysis.inputs.has_only_errors() {
        return Ok(());
    }
    if analysis.rows.is_empty() {
        return writeln!(out, "no GPU code");
    }

    let has_costs = !analysis.costs.is_empty();
    let mut table = Table::new([
        Column::right("Stored"),
        Column::right("Decoded"),
        Column::right("Share"),
        Column::left(""),
        Column::left(""),
        Column::left(if has_costs { "Dropping it" } else { "" }),
    ]);
    let whole = Total::of(&analysis.rows);
    for line in lines(analysis, top) {
        let percent = 100.0 * line.sizes.stored_size as f64 / whole.stored_size.max(1) as f64;
        table.push([
            Cell::plain(bytes(line.sizes.stored_size)),
            Cell::plain(bytes(line.sizes.size)),
            Cell::plain(format!("{percent:.1}%")),
            Cell::plain(line.bar),
            Cell::plain(line.name),
            Cell::plain(line.cost),
        ]);
    }
    table.write(out)?;
    write_downloads(&analysis.downloads, out)?;
    write_stubs(analysis, top, out)?;
    write_footnotes(analysis, out)
}

fn write_stubs(analysis: &Analysis<'_>, top: usize, out: &mut Printer<'_>) -> io::Result<()> {
    for (row, cost) in analysis.rows.iter().zip(&analysis.costs).take(top) {
        if cost.turned_stubs.is_empty() {
            continue;
        }
        writeln!(out)?;
        let heading = format!("Without {}, these would load and do nothing:", row.name);
        out.line(Style::Doubtful, &heading)?;
        for line in new_stub_lines(&cost.turned_stubs) {
            out.line(Style::Plain, &format!("  {line}"))?;
        }
    }
    Ok(())
}

fn write_footnotes(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let costs = &analysis.costs;
    if costs.iter().any(|cost| !cost.added_jit_time.is_zero()) {
        out.line(Style::Faint, remarks::JIT_IS_ESTIMATED)?;
    }

    let images = analysis.inputs.statement().images();
    let mut for_cuda =
        images.filter(|image| matches!(image.kind(), ImageKind::Cubin | ImageKind::Ptx));
    if !costs.is_empty() && for_cuda.any(|image| image.stubs().is_none()) {
        out.line(Style::Faint, STUBS_NOT_KNOWN)?;
    }
    Ok(())
}

/// The `top` rows, the rest of them added up, and all of them added up.
fn lines(analysis: &Analysis<'_>, top: usize) -> Vec<Line> {
    let rows = &analysis.rows;
    let largest = rows.first().map_or(0, |row| row.stored_size);
    let (shown, rest) = rows.split_at(top.min(rows.len()));

    let mut lines = Vec::new();
    for (index, row) in shown.iter().enumerate() {
        let name = match analysis.by {
            SizeBy::Kernel => kernel_name(&row.name),
            SizeBy::Target | SizeBy::File => row.name.clone(),
        };
        let cost = analysis.costs.get(index);
        lines.push(Line {
            sizes: Total::of([row]),
            bar: bar(row.stored_size, largest),
            name,
            cost: cost.map(cost_in_words).unwrap_or_default(),
        });
    }
    if !rest.is_empty() {
        lines.push(Line {
            sizes: Total::of(rest),
            name: counted(rest.len(), "more row"),
            ..Line::default()
        });
    }
    lines.push(Line {
        sizes: Total::of(rows),
        name: "all GPU code".to_owned(),
        ..Line::default()
    });
    lines
}

/// It is rounded up, so that only a size of zero has no bar.
fn bar(size: u64, largest: u64) -> String {
    let length = (u128::from(size) * LONGEST_BAR).div_ceil(largest.max(1).into());
    "█".repeat(length as usize)
}

/// Each GPU is named once, with the worst that happens to it.
fn cost_in_words(cost: &Cost) -> String {
    let mut parts = Vec::new();
    let mut named: Vec<Gpu> = Vec::new();
    let mut add = |words: &str, gpus: &[Gpu]| {
        let unnamed = gpus.iter().copied().filter(|gpu| !named.contains(gpu));
        let gpus: Vec<Gpu> = unnamed.collect();
        if !gpus.is_empty() {
            parts.push(format!("{words} {}", gpu_list(&gpus)));
        }
        named.extend(gpus);
    };
    add("loses", &cost.worse_status);
    add("loses kernels on", &cost.kernels_lost);
    add("stops modules with no kernels from loading on", &cost.lost);
    let with_stubs: Vec<Gpu> = cost.turned_stubs.iter().map(|each| each.gpu).collect();
    add("leaves kernels that do nothing on", &with_stubs);
    if cost.added_jit_time.is_zero() {
        add("needs JIT on", &cost.turned_jit);
    } else {
        let time = about(cost.added_jit_time);
        add(&format!("needs JIT ({time}) on"), &cost.turned_jit);
    }

    if cost.loses_later_gpus {
        parts.push("loses later GPUs".to_owned());
    }
    if cost.loses_devices {
        parts.push("loses Vulkan or OpenCL devices".to_owned());
    }
    if parts.is_empty() {
        return "loses no known GPU".to_owned();
    }
    parts.join("; ")
}

fn write_downloads(downloads: &[InputSize], out: &mut Printer<'_>) -> io::Result<()> {
    if downloads.is_empty() {
        return Ok(());
    }
    let sizes = downloads.iter().map(InputSize::bytes);
    let total = bytes(sizes.fold(0, u64::saturating_add));
    write!(out, "The download is {total}")?;

    let largest = downloads.iter().max_by_key(|download| download.bytes());
    if let Some(largest) = largest
        && downloads.len() > 1
    {
        let path = escape::terminal(largest.path());
        write!(
            out,
            "; its largest part is {path}, with {}",
            bytes(largest.bytes())
        )?;
    }
    writeln!(out, ".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_span_the_whole_range_of_sizes() {
        let length = |size| bar(size, u64::MAX).chars().count() as u128;
        assert_eq!(length(0), 0);
        assert_eq!(length(1), 1);
        assert_eq!(length(u64::MAX), LONGEST_BAR);
    }
}
