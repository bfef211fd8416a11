//! Paragraphs that several environments may share.

use crate::check::analysis::Judgement;
use crate::check::text::lists::Lists;
use crate::text::lists::joined;
use crate::text::numbers::counted;
use crate::text::printer::Printer;
use crate::text::style::Style;
use indexmap::IndexMap;
use std::io::{self, Write};

const ENVIRONMENTS_NAMED: usize = 3;

/// A kind of paragraph.
pub(super) struct Topic {
    pub(super) title: &'static str,
    /// How many of its paragraphs a shortened text has.
    pub(super) shown: usize,
}

/// Writes each distinct paragraph once, under its title and the environments that have it.
/// `lines_of` gives no lines for an environment that has nothing to say.
pub(super) fn write(
    topic: &Topic,
    results: &[&Judgement<'_>],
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

    let title = topic.title;
    let most = lists.most(topic.shown);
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
        out.line(Style::Faint, "  --all has this for the other GPUs too.")?;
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
