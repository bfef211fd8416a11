//! Counts verdicts against ptxas's answers, and reports the differences in groups.

use super::answers::Answer;
use super::case::Case;
use super::verdict::Verdict;
use anyhow::{Result, ensure};
use gpuport::Outcome;
use regex_lite::Regex;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

#[derive(clap::Args)]
pub(crate) struct ReportOptions {
    /// How many modules to show of each group of differences
    #[arg(long, default_value_t = 2)]
    examples: usize,
    /// Show only the differences in which a message or the module's description has this text
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
    /// Write the modules that are shown into this folder
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    WrongLoads,
    WrongFails,
    UnknownButRefused,
    UnknownButAccepted,
    RefusedByDriver,
    LoadedByDriver,
    Empty,
    NoAnswer,
    RightLoads,
    RightFails,
}

impl Agreement {
    fn of(answer: &Answer, verdict: &Verdict) -> Self {
        match (answer, verdict.outcome) {
            (Answer::Nothing, _) => Self::NoAnswer,
            (Answer::Accepts, Outcome::Loads) => Self::RightLoads,
            (Answer::Accepts, Outcome::NotApplicable) => Self::Empty,
            (Answer::Accepts, _) if verdict.is_refused_by_driver => Self::RefusedByDriver,
            (Answer::Accepts, Outcome::Fails) => Self::WrongFails,
            (Answer::Accepts, _) => Self::UnknownButAccepted,
            (_, Outcome::Loads) if answer.is_only_about_shared_memory() => Self::LoadedByDriver,
            (Answer::Refuses(_), Outcome::Loads) => Self::WrongLoads,
            (Answer::Refuses(_), Outcome::Fails) => Self::RightFails,
            (Answer::Refuses(_), _) => Self::UnknownButRefused,
        }
    }

    fn heading(self) -> &'static str {
        match self {
            Self::WrongLoads => "wrong `loads`",
            Self::WrongFails => "wrong `fails`",
            Self::UnknownButRefused => "`unknown`, and ptxas refuses",
            Self::UnknownButAccepted => "`unknown`, and ptxas accepts",
            Self::RefusedByDriver => "ptxas accepts what the driver is known to refuse",
            Self::LoadedByDriver => "ptxas refuses shared memory that the driver is known to load",
            Self::Empty => "ptxas accepts, and it defines nothing to load",
            Self::NoAnswer => "ptxas crashed or did not finish",
            Self::RightLoads => "right `loads`",
            Self::RightFails => "right `fails`",
        }
    }
}

/// The differences whose messages are alike.
#[derive(Default)]
struct Group {
    count: usize,
    examples: Vec<Example>,
}

struct Example {
    case: Case,
    /// What ptxas said, and what gpuport said.
    messages: Vec<String>,
}

pub(crate) struct Tally<'a> {
    options: &'a ReportOptions,
    counts: BTreeMap<Agreement, usize>,
    groups: BTreeMap<Agreement, BTreeMap<String, Group>>,
}

impl<'a> Tally<'a> {
    pub(crate) fn new(options: &'a ReportOptions) -> Self {
        Self {
            options,
            counts: BTreeMap::new(),
            groups: BTreeMap::new(),
        }
    }

    pub(crate) fn add(&mut self, case: Case, answer: &Answer, verdict: &Verdict) {
        let agreement = Agreement::of(answer, verdict);
        *self.counts.entry(agreement).or_default() += 1;
        if matches!(agreement, Agreement::RightLoads | Agreement::RightFails) {
            return;
        }

        let mut messages = Vec::new();
        if let Answer::Refuses(error) = answer {
            messages.push(format!("ptxas: {error}"));
        }
        if !verdict.reason.is_empty() {
            messages.push(format!("gpuport: {}", verdict.reason));
        }
        if let Some(text) = &self.options.only
            && !case.description.contains(text)
            && !messages.iter().any(|message| message.contains(text))
        {
            return;
        }

        let title = without_particulars(messages.first().map_or("no message", String::as_str));
        let groups = self.groups.entry(agreement).or_default();
        let group = groups.entry(title).or_default();
        group.count += 1;
        if group.examples.len() < self.options.examples {
            group.examples.push(Example { case, messages });
        }
    }

    /// Prints the differences and the totals, and fails if any verdict is wrong.
    pub(crate) fn report(&self) -> Result<()> {
        self.print_differences()?;

        println!();
        for (agreement, count) in &self.counts {
            println!("{count:>7}  {}", agreement.heading());
        }

        let total: usize = self.counts.values().sum();
        let wrong = self.count(Agreement::WrongLoads) + self.count(Agreement::WrongFails);
        let unknown =
            self.count(Agreement::UnknownButRefused) + self.count(Agreement::UnknownButAccepted);
        let answered = total - self.count(Agreement::NoAnswer);
        let decided = 100.0 * (1.0 - unknown as f64 / answered.max(1) as f64);
        println!("{total:>7}  modules: {wrong} wrong, {decided:.2}% decided");

        ensure!(wrong == 0, "{wrong} verdicts differ from ptxas");
        Ok(())
    }

    fn count(&self, agreement: Agreement) -> usize {
        self.counts.get(&agreement).copied().unwrap_or(0)
    }

    fn print_differences(&self) -> Result<()> {
        let mut shown = 0;
        for (agreement, groups) in &self.groups {
            println!("\n== {}", agreement.heading());
            let mut groups = Vec::from_iter(groups);
            groups.sort_by_key(|(_, group)| Reverse(group.count));

            for (title, group) in groups {
                println!("{:>7}  {title}", group.count);
                for example in &group.examples {
                    shown += 1;
                    self.print_example(example, shown)?;
                }
            }
        }
        Ok(())
    }

    fn print_example(&self, example: &Example, number: usize) -> Result<()> {
        let Example { case, messages } = example;
        for line in case.description.lines() {
            println!("{:9}{line}", "");
        }
        for message in messages {
            println!("{:11}{message}", "");
        }

        if let Some(folder) = &self.options.keep {
            let path = folder.join(format!("{number}.ptx"));
            fs::create_dir_all(folder)?;
            fs::write(&path, &case.bytes)?;
            println!("{:11}kept as {}, for {}", "", path.display(), case.gpu);
        }
        Ok(())
    }
}

/// A message without its line, and with `_` for each name, modifier and number.
fn without_particulars(message: &str) -> String {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(PTX )?line \d+(, column \d+)?: ").expect("it is valid"));
    static PARTICULAR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\B'[^']*'|`[^`]*`|[%$\w]*[.%$_\d][\w.:$]*").expect("it is valid")
    });
    let message = PLACE.replace_all(message, "");
    PARTICULAR.replace_all(&message, "_").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(outcome: Outcome) -> Verdict {
        Verdict {
            outcome,
            reason: String::new(),
            is_refused_by_driver: false,
        }
    }

    #[test]
    fn loading_what_ptxas_refuses_is_wrong() {
        let refusal = Answer::Refuses(String::new());
        let agreement = Agreement::of(&refusal, &verdict(Outcome::Loads));
        assert_eq!(agreement, Agreement::WrongLoads);
    }

    #[test]
    fn failing_what_ptxas_accepts_is_wrong() {
        let agreement = Agreement::of(&Answer::Accepts, &verdict(Outcome::Fails));
        assert_eq!(agreement, Agreement::WrongFails);
    }

    #[test]
    fn messages_that_differ_only_in_particulars_are_alike() {
        assert_eq!(
            without_particulars("ptxas: line 4: Argument 2 of instruction 'add': %r1 is no .pred"),
            "ptxas: Argument _ of instruction _: _ is no _"
        );
    }
}
