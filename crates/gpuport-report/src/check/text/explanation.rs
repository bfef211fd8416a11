//! Which files and modules do not load, why, and what would fix it.

use crate::analysis::causes::Cause;
use crate::check::analysis::{Judgement, Troubles, unexpected_causes};
use crate::check::text::tally::tally_in_words;
use crate::text::code::{file_in_words, module_in_words};
use crate::text::escape;
use crate::text::numbers::counted;
use crate::text::printer::Printer;
use crate::text::style::Style;
use gpuport::{FileVerdict, ModuleVerdict, Reason};
use indexmap::{IndexMap, IndexSet};
use std::io::{self, Write};

const FILES_SHOWN: usize = 10;
const CAUSES_SHOWN: usize = 3;
const REASONS_SHOWN: usize = 5;

pub(super) fn write(results: &[Judgement<'_>], out: &mut Printer<'_>) -> io::Result<()> {
    // Several drivers often fail on one GPU in the same way. Equal explanations are printed once,
    // under the names of all their environments.
    let mut explanations: IndexMap<Vec<u8>, Vec<String>> = IndexMap::new();
    for result in results {
        let mut text = Vec::new();
        let mut printer = Printer::new(&mut text, out.colour());
        write_troubles(&result.troubles(), &mut printer)?;
        if !text.is_empty() {
            let names = explanations.entry(text).or_default();
            names.push(result.environment().to_string());
        }
    }

    for (text, names) in &explanations {
        out.line(Style::Heading, &names.join("; "))?;
        out.write_all(text)?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_troubles(troubles: &Troubles<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    for file in troubles.problems.iter().take(FILES_SHOWN) {
        write_problem(file, out)?;
    }
    if troubles.problems.len() > FILES_SHOWN {
        let more = counted(troubles.problems.len() - FILES_SHOWN, "more file");
        writeln!(out, "  and {more}; --json has every file")?;
    }

    for file in troubles.expected.iter().take(FILES_SHOWN) {
        let label = out.paint(Style::Good, "partial, as expected");
        let name = file_in_words(file.file());
        let modules = counted(file.tally().fails, "module");
        writeln!(
            out,
            "  {label}: {name}: it chooses modules at run time, and has {modules} for other GPUs"
        )?;
    }
    Ok(())
}

fn write_problem(file: &FileVerdict<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    let outcome = out.paint(Style::of_outcome(file.outcome()), file.outcome().as_str());
    let name = file_in_words(file.file());
    writeln!(out, "  {outcome}: {name}: {}", tally_in_words(file.tally()))?;

    let causes = unexpected_causes(file);
    for cause in causes.iter().take(CAUSES_SHOWN) {
        write_cause(cause, out)?;
    }
    if causes.len() > CAUSES_SHOWN {
        let more = counted(causes.len() - CAUSES_SHOWN, "other cause");
        writeln!(out, "    and {more}; --json has every module")?;
    }
    Ok(())
}

fn write_cause(cause: &Cause<'_>, out: &mut Printer<'_>) -> io::Result<()> {
    writeln!(out, "    {}", module_in_words(cause.example()))?;
    let others = cause.modules().len() - 1;
    if others > 0 {
        let more = counted(others, "more module");
        writeln!(out, "    and {more} with the same cause")?;
    }
    write_reasons(cause.verdict(), out)
}

fn write_reasons(verdict: &ModuleVerdict, out: &mut Printer<'_>) -> io::Result<()> {
    let reasons = verdict.reasons();
    let (shown, hidden) = reasons.split_at(reasons.len().min(REASONS_SHOWN));
    for reason in shown {
        let message = escape::terminal(reason.message());
        let code = out.paint(Style::Faint, &format!("[{}]", reason.code()));
        writeln!(out, "      why    {message} {code}")?;
    }
    if !hidden.is_empty() {
        let more = counted(hidden.len(), "more reason");
        writeln!(out, "      why    and {more}")?;
    }

    if let Some(error) = verdict.driver_error() {
        writeln!(out, "      error  {error}: {}", error.description())?;
    }

    let fixes: IndexSet<&str> = shown.iter().filter_map(Reason::fix).collect();
    for fix in fixes {
        writeln!(out, "      fix    {}", escape::terminal(fix))?;
    }
    Ok(())
}
