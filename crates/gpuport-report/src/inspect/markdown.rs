//! `inspect` as tables for release notes.

use crate::inspect::analysis::Analysis;
use crate::inspect::rows::Row;
use crate::inspect::shaders::Summary;
use crate::inspect::wording;
use crate::text::escape;
use crate::text::hardware::loading_in_words;
use std::io::{self, Write};

pub(super) fn write(analysis: &Analysis<'_>, out: &mut dyn Write) -> io::Result<()> {
    if analysis.inputs.has_only_errors() {
        return Ok(());
    }
    let title = escape::markdown(&wording::title(analysis.inputs));
    writeln!(out, "### GPUs supported by {title}\n")?;

    if !analysis.rows.is_empty() {
        write_gpus(&analysis.rows, out)?;
    }
    if let Some(future) = analysis.future {
        writeln!(out, "{}.\n", wording::future_gpus(future))?;
    }
    for summary in &analysis.spirv {
        write_spirv(summary, out)?;
    }
    for footnote in analysis.footnotes() {
        writeln!(out, "{}", escape::markdown(&wording::footnote(&footnote)))?;
    }
    Ok(())
}

fn write_gpus(rows: &[Row], out: &mut dyn Write) -> io::Result<()> {
    let cells = rows.iter().map(|row| {
        [
            wording::family(row).to_owned(),
            wording::chips(row),
            wording::products(row),
            loading_in_words(row.loading),
            wording::drivers(row),
        ]
    });
    let headings = ["Generation", "Chips", "Such as", "Loads", "Driver"];
    write_table(headings, cells, out)
}

fn write_spirv(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}.\n", wording::spirv_headline(summary))?;
    let cells = summary.needs.iter().map(|(need, modules)| {
        [
            need.subject.clone(),
            need.alternatives.join(" or "),
            modules.to_string(),
        ]
    });
    write_table(["Needs", "Offered by", "Modules"], cells, out)
}

fn write_table<const N: usize>(
    headings: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "| {} |", headings.join(" | "))?;
    writeln!(out, "| {} |", ["---"; N].join(" | "))?;
    for row in rows {
        let cells = row.map(|cell| escape::markdown(&cell));
        writeln!(out, "| {} |", cells.join(" | "))?;
    }
    writeln!(out)
}
