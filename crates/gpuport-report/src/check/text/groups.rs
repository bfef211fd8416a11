//! Paragraphs that several environments may share.

use crate::check::analysis::Judgement;
use crate::check::text::lists::Lists;
use crate::text::lists::joined;
use crate::text::numbers::counted;
use crate::text::printer::Printer;
use crate::text::style::Style;
use indexmap::IndexMap;
use std::io::{self, Write};

const PARAGRAPHS_SHOWN: usize = 4;
const ENVIRONMENTS_NAMED: usize = 3;

/// Writes each distinct paragraph once, under `title` and the environments that have it.
/// `lines_of` gives no lines for an environment that has nothing to say.
pub(super) fn write(
    title: &str,
    results: &[Judgement<'_>],
    lines_of: impl Fn(&Judgement<'_>) -> Vec<String>,
    lists: Lists,
    out: &mut Printer<'_>,
) -> io::Result<()> {
    let mut paragraphs: IndexMap<Vec<String>, Vec<String>> = IndexMap::new();
    for result in results {
        let lines = lines_of(result);
        if !lines.is_empty() {
            let environments = paragraphs.entry(lines).or_default();
            environments.push(result.environment().to_string());
        }
    }

    let most = lists.most(PARAGRAPHS_SHOWN);
    for (lines, environments) in paragraphs.iter().take(most) {
        let heading = if environments.len() == results.len() {
            title.to_owned()
        } else {
            format!("{title} on {}", in_words(environments, lists))
        };
        writeln!(out)?;
        out.line(Style::Heading, &heading)?;
        for line in lines {
            out.line(Style::Plain, &format!("  {line}"))?;
        }
    }
    if paragraphs.len() > most {
        out.line(Style::Faint, "--all has the same for the other GPUs.")?;
    }
    Ok(())
}

fn in_words(environments: &[String], lists: Lists) -> String {
    let most = lists.most(ENVIRONMENTS_NAMED);
    let (named, others) = environments.split_at(most.min(environments.len()));
    match others.len() {
        0 => joined(named, "; "),
        more => format!("{} and {}", joined(named, "; "), counted(more, "other")),
    }
}
