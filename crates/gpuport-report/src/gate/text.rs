//! `gate` for people.

use crate::gate::analysis::Analysis;
use crate::text::code::{file_in_words, module_in_words};
use crate::text::numbers::counted;
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::{escape, remarks};
use gpuport::gate::Finding;
use std::io::{self, Write};

const MODULES_SHOWN: usize = 3;

pub(super) fn write(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    for finding in analysis.standing() {
        let name = out.paint(Style::Bad, finding.rule.as_str());
        writeln!(out, "{name}: {}", finding_lines(finding).join("\n    "))?;
    }
    write_conclusion(analysis, out)
}

/// What is wrong and where, and then the first few of its modules.
pub(super) fn finding_lines(finding: &Finding<'_>) -> Vec<String> {
    let message = escape::terminal(&finding.message);
    let mut lines = vec![match finding.file {
        Some(file) => format!("{}: {message}", file_in_words(file)),
        None => message.into_owned(),
    }];

    for module in finding.modules.iter().take(MODULES_SHOWN) {
        lines.push(module_in_words(module));
    }
    if finding.modules.len() > MODULES_SHOWN {
        let more = counted(finding.modules.len() - MODULES_SHOWN, "more module");
        lines.push(format!("and {more}"));
    }
    lines
}

/// What was not checked, and then, as the last line, whether the gate passes.
pub(super) fn write_conclusion(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    for sentence in remarks::not_checked(&analysis.unchecked) {
        out.line(Style::Faint, &sentence)?;
    }

    let standing = analysis.standing().count();
    let ignored = analysis.findings.len() - standing;
    let mut counts = vec![
        counted(analysis.inputs.statement().modules().count(), "module"),
        counted(standing, "finding"),
    ];
    if ignored > 0 {
        counts.push(format!("{ignored} ignored"));
    }

    let result = if analysis.passes() {
        out.paint(Style::Good, "passes")
    } else {
        out.paint(Style::Bad, "does not pass")
    };
    writeln!(out, "{result}: {}", counts.join(", "))
}
