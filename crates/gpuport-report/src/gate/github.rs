//! `gate` as annotations for GitHub Actions.

use crate::gate::analysis::Analysis;
use crate::gate::text::{finding_lines, write_conclusion};
use crate::text::escape;
use crate::text::lists::joined;
use crate::text::printer::Printer;
use gpuport::gate::Finding;
use gpuport::member_path;
use std::io::{self, Write};

/// An annotation is one line, so its line breaks are encoded.
const LINE_BREAK: &str = "%0A";

pub(super) fn write(analysis: &Analysis<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    for finding in analysis.standing() {
        writeln!(out, "{}", annotation(finding))?;
    }
    write_conclusion(analysis, out)
}

/// `::error file=a.whl,title=gpuport missing-target::message`
fn annotation(finding: &Finding<'_>) -> String {
    let mut properties = Vec::new();
    if let Some(file) = finding.file {
        let path = member_path::on_disk(file.path());
        properties.push(format!("file={}", escape::annotation_property(path)));
    }
    properties.push(format!("title=gpuport {}", finding.rule.as_str()));

    let lines = finding_lines(finding);
    let escaped = lines.iter().map(|line| escape::annotation_line(line));
    let message = joined(escaped, LINE_BREAK);
    format!("::error {}::{message}", properties.join(","))
}
