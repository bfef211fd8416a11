//! `inspect` as a table for release notes.

use super::{Inspection, rows, shaders};
use crate::text::plain;
use std::io::{self, Write};

/// Text from an input, with nothing left that Markdown or HTML would act on.
fn escaped(text: &str) -> String {
    let inert = |c: char| match c {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        _ if "\\`*_[]()|#!~@:$".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    plain(text).chars().map(inert).collect()
}

pub(super) fn write(inspection: &Inspection, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        "### GPUs supported by {}\n",
        escaped(&inspection.title)
    )?;
    let rows = rows::rows(&inspection.support);
    if !rows.is_empty() {
        writeln!(
            out,
            "| Generation | Chips | Such as | Loads | Driver |\n| --- | --- | --- | --- | --- |"
        )?;
        for row in rows {
            writeln!(
                out,
                "| {} | {} | {} | {} | {} |",
                row.generation,
                row.chips,
                row.products,
                row.result,
                row.drivers.replace('*', "\\*")
            )?;
        }
        writeln!(out)?;
    }
    if let Some((_, words)) = inspection.future() {
        writeln!(out, "Future GPUs: {words}.\n")?;
    }
    for summary in shaders::summaries(&inspection.inputs.statement) {
        writeln!(
            out,
            "{}.\n\n| Needs | Offered by | Modules |\n| --- | --- | --- |",
            summary.headline()
        )?;
        for need in &summary.needs {
            writeln!(
                out,
                "| {} | {} | {} |",
                escaped(&need.subject),
                escaped(&need.alternatives.join(" or ")),
                need.modules
            )?;
        }
        writeln!(out)?;
    }
    inspection
        .footnotes()
        .iter()
        .try_for_each(|note| writeln!(out, "{}", escaped(note)))
}
