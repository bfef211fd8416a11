//! `gate` for people.

use crate::gate::analysis::Analysis;
use crate::text::code::{file_in_words, module_in_words};
use crate::text::numbers::counted;
use crate::text::printer::Printer;
use crate::text::style::Style;
use crate::text::{escape, remarks};
use gpuport::gate::{Finding, Rule};
use indexmap::IndexMap;
use std::io::{self, Write};

const MODULES_SHOWN: usize = 3;

pub(super) fn write(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    // Shaders come by the hundred, and are told by what they need.
    let mut by_need: IndexMap<&str, Vec<&Finding<'_>>> = IndexMap::new();
    let mut others = Vec::new();
    for finding in analysis.standing() {
        if finding.rule == Rule::ProfileNotMet && finding.file.is_some() {
            by_need.entry(&finding.message).or_default().push(finding);
        } else {
            others.push(finding);
        }
    }

    // A library that lacks three targets has its modules listed once, below the three findings.
    for findings in others.chunk_by(|a, b| have_same_modules(a, b)) {
        for finding in findings {
            let name = out.paint(Style::Bad, finding.rule.as_str());
            writeln!(out, "{name}: {}", heading(finding))?;
        }
        for line in module_lines(findings[0]) {
            writeln!(out, "    {line}")?;
        }
    }
    for (message, findings) in by_need {
        let name = out.paint(Style::Bad, Rule::ProfileNotMet.as_str());
        writeln!(out, "{name}: {}", escape::terminal(message))?;
        for finding in findings {
            write_shader_file(finding, out)?;
        }
    }
    write_conclusion(analysis, out)
}

fn have_same_modules(a: &Finding<'_>, b: &Finding<'_>) -> bool {
    let mut pairs = a.modules.iter().zip(&b.modules);
    a.modules.len() == b.modules.len() && pairs.all(|(&a, &b)| std::ptr::eq(a, b))
}

fn write_shader_file(finding: &Finding<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let Some(file) = finding.file else {
        return Ok(());
    };
    writeln!(out, "    {}", file_in_words(file))?;
    if file.modules().len() > 1 {
        for line in module_lines(finding) {
            writeln!(out, "        {line}")?;
        }
    }
    Ok(())
}

/// What is wrong and where, and then the first few of its modules.
pub(super) fn finding_lines(finding: &Finding<'_>) -> Vec<String> {
    let mut lines = vec![heading(finding)];
    lines.extend(module_lines(finding));
    lines
}

fn heading(finding: &Finding<'_>) -> String {
    let message = escape::terminal(&finding.message);
    match finding.file {
        Some(file) => format!("{}: {message}", file_in_words(file)),
        None => message.into_owned(),
    }
}

fn module_lines(finding: &Finding<'_>) -> Vec<String> {
    let mut lines = Vec::new();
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
    if !analysis.gate.profiles.is_empty() {
        out.line(Style::Faint, remarks::NOT_VALIDATED)?;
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
