//! `inspect` as tables for release notes.

use crate::inspect::analysis::{Analysis, Footnote};
use crate::inspect::rows::{Answer, Family, Row};
use crate::inspect::shaders::Summary;
use crate::inspect::support::Support;
use crate::inspect::wording::{self, NAMES_SHOWN};

use crate::text::escape;
use crate::text::hardware::chip;
use crate::text::lists::first_few;
use gpuport::Api;
use std::io::{self, Write};

/// What release notes call a GPU that the input is not built for.
const NOT_SUPPORTED: &str = "not supported";

/// A row of the table of GPUs.
#[derive(Default)]
struct Line {
    gpus: String,
    chips: String,
    products: String,
    status: &'static str,
    route: String,
    drivers: String,
    remark: String,
}

pub(super) fn write(analysis: &Analysis<'_>, out: &mut dyn Write) -> io::Result<()> {
    if analysis.inputs.has_only_errors() {
        return Ok(());
    }
    let statement = analysis.statement();
    let subject = escape::markdown(&wording::subject(analysis));
    if !analysis.has_gpu_code() {
        let verb = if statement.has_gaps() {
            "could be read"
        } else {
            "was found"
        };
        return writeln!(out, "No GPU code {verb} in {subject}.");
    }

    let hosts = wording::hosts(statement).map(|hosts| format!(" on {hosts}"));
    let hosts = escape::markdown(&hosts.unwrap_or_default());
    writeln!(out, "GPU support in {subject}{hosts}:\n")?;
    if !analysis.rows.is_empty() {
        write_gpus(analysis, out)?;
    }
    for summary in &analysis.spirv {
        write_spirv(summary, out)?;
    }

    // How the statuses were reached is of no use to the readers of release notes.
    let mut footnotes = analysis.footnotes();
    footnotes.retain(|footnote| *footnote != Footnote::LeftOut);
    let paragraphs: Vec<_> = footnotes.iter().map(footnote).collect();
    writeln!(out, "{}", paragraphs.join("\n\n"))
}

fn footnote(footnote: &Footnote<'_>) -> String {
    let words = match footnote {
        Footnote::UncheckedDependencies(packages) => format!(
            "It depends on {}, which may support fewer GPUs or need a newer driver.",
            first_few(packages, NAMES_SHOWN)
        ),
        Footnote::Inferred => {
            "* This is inferred, and neither measured nor documented by the vendor.".to_owned()
        }
        Footnote::LoadingOnly => "This was worked out from the compiled GPU code. It says where \
                                  that code loads, and is not a test on each GPU."
            .to_owned(),
        _ => wording::footnote(footnote),
    };
    escape::markdown(&words)
}

fn write_gpus(analysis: &Analysis<'_>, out: &mut dyn Write) -> io::Result<()> {
    let rows_where = |is_wanted: fn(&Row) -> bool| -> Vec<&Row> {
        analysis.rows.iter().filter(|row| is_wanted(row)).collect()
    };
    let nvidia = rows_where(|row| row.api() == Api::Cuda && row.family != Family::Jetson);
    let jetson = rows_where(|row| row.family == Family::Jetson);
    let amd = rows_where(|row| row.api() == Api::Rocm);

    let mut lines = nvidia_lines(&nvidia, analysis);
    lines.extend(with_unsupported_as_one(&jetson, "Jetson modules", analysis));
    lines.extend(analysis.future.as_ref().map(Line::of_future));
    lines.extend(with_unsupported_as_one(&amd, "AMD GPUs", analysis));

    let cells = lines.into_iter().map(|line| {
        [
            line.gpus,
            line.chips,
            line.products,
            line.status.to_owned(),
            line.route.clone(),
            line.drivers,
            line.remark,
        ]
    });
    let headings = [
        "GPUs", "Chips", "Such as", "Status", "Code", "Driver", "Notes",
    ];
    write_table(headings, cells, out)
}

/// The GPUs before the first that is supported share a line. Readers do look for later ones.
fn nvidia_lines(rows: &[&Row], analysis: &Analysis<'_>) -> Vec<Line> {
    let Some(first_built) = rows.iter().position(|row| !row.answer.is_not_built()) else {
        return with_unsupported_as_one(rows, "NVIDIA GPUs", analysis);
    };
    let (older, others) = rows.split_at(first_built);

    let mut lines = Vec::new();
    if !older.is_empty() {
        lines.push(Line {
            gpus: "Older GPUs".to_owned(),
            chips: format!("before {}", chip(others[0].gpus[0])),
            status: NOT_SUPPORTED,
            ..Line::default()
        });
    }
    lines.extend(others.iter().map(|row| Line::of(row, analysis)));
    lines
}

/// A line for each row that the input is built for, and one for all the rest of `kind`.
fn with_unsupported_as_one(rows: &[&Row], kind: &str, analysis: &Analysis<'_>) -> Vec<Line> {
    let (unsupported, others): (Vec<&Row>, Vec<&Row>) =
        rows.iter().partition(|row| row.answer.is_not_built());
    let mut lines: Vec<_> = others.iter().map(|row| Line::of(row, analysis)).collect();

    if let Some(first) = unsupported.first() {
        let mut line = Line {
            gpus: kind.to_owned(),
            status: NOT_SUPPORTED,
            ..Line::default()
        };
        if !others.is_empty() {
            line.gpus = format!("Other {kind}");
        }
        if unsupported.iter().all(|row| row.answer.needs_other_host()) {
            line.remark = wording::cause(&first.answer);
        }
        lines.push(line);
    }
    lines
}

impl Line {
    fn of(row: &Row, analysis: &Analysis<'_>) -> Self {
        Self {
            gpus: wording::family(row).to_owned(),
            chips: wording::chips(row),
            products: wording::products(row, &analysis.cpus),
            status: status(&row.answer),
            route: wording::route(&row.answer),
            drivers: wording::drivers(&row.answer),
            remark: wording::cause(&row.answer),
        }
    }

    fn of_future(future: &Support) -> Self {
        Self {
            gpus: "Future NVIDIA GPUs".to_owned(),
            status: status(&Answer::of(future)),
            remark: wording::future_remark(future),
            ..Self::default()
        }
    }
}

fn status(answer: &Answer) -> &'static str {
    if answer.is_not_built() {
        NOT_SUPPORTED
    } else {
        answer.status.as_str()
    }
}

fn write_spirv(summary: &Summary<'_>, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}.\n", wording::spirv_headline(summary))?;
    if summary.needs.is_empty() {
        return Ok(());
    }
    let cells = summary.distinct_needs().map(|(need, users)| {
        [
            need.subject.clone(),
            need.alternatives.join(" or "),
            users.modules.to_string(),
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
