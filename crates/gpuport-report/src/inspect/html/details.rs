//! What the page says of a chosen cell: each package's problems, and what was left out.

use crate::inspect::cause::summary;
use crate::inspect::rows::Answer;
use crate::inspect::{names, wording};
use crate::text::code::kernel_name;
use crate::text::escape;
use crate::text::lists::first_few;
use crate::text::numbers::counted;
use gpuport::{
    AffectedFile, Assessment, Basis, LeftOut, PackageVerdict, Problem, ReasonCode, Route,
};
use serde::Serialize;
use std::cmp::Reverse;

const PACKAGES_SHOWN: usize = 20;
const PROBLEMS_SHOWN: usize = 5;
const INFERENCES_SHOWN: usize = 5;
const FILES_OF_PROBLEM: usize = 5;
const FILES_OF_INFERENCE: usize = 2;
const LONGEST_SENTENCE: usize = 240;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Details {
    /// The most important first, so that the end can be cut off.
    lines: Vec<Line>,
    /// How many lines were cut from the last package shown, to keep the page small.
    more_lines: usize,
    /// How many packages have something to tell, and are not shown.
    more_packages: usize,
}

/// The page has a style for each kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Summary(String),
    Package {
        name: String,
        status: &'static str,
    },
    Problem(String),
    Fix(String),
    LeftOut(String),
    File(String),
    /// An example from the file before it.
    Kernel(String),
    Remark(String),
}

impl Details {
    pub(super) fn of(assessment: &Assessment<'_>, answer: &Answer) -> Self {
        let has_news = |package: &&PackageVerdict<'_>| {
            !package.problems().is_empty() || !package.left_out().is_empty()
        };
        let mut packages: Vec<_> = assessment.packages().iter().filter(has_news).collect();
        packages.sort_by_key(|package| {
            let counts = !package.is_optional();
            Reverse((counts, package.status(), package.code_size()))
        });

        let mut details = Self {
            more_packages: packages.len().saturating_sub(PACKAGES_SHOWN),
            ..Self::default()
        };
        details.lines.push(Line::Summary(headline(answer)));
        if let Some(compiled) = compiled_packages(assessment, answer) {
            details.lines.push(Line::Remark(compiled));
        }
        for package in packages.into_iter().take(PACKAGES_SHOWN) {
            details.add_package(package);
        }
        details
    }

    fn add_package(&mut self, verdict: &PackageVerdict<'_>) {
        let name = name_of(verdict);
        let status = if verdict.is_optional() {
            "optional"
        } else {
            verdict.status().as_str()
        };
        self.lines.push(Line::Package { name, status });
        if let Some(why) = verdict.optional_message() {
            let remark = format!("This does not count: {}", sentence(why));
            self.lines.push(Line::Remark(remark));
        }

        // On the wrong host, what else is wrong is beside the point.
        let mut problems: Vec<_> = verdict.problems().iter().collect();
        problems.sort_by_key(|problem| problem.code() != ReasonCode::HostMismatch);
        for problem in problems.iter().take(PROBLEMS_SHOWN) {
            self.add_problem(problem);
        }
        if let Some(more) = more(problems.len(), PROBLEMS_SHOWN, "more problem") {
            self.lines.push(Line::Remark(more));
        }

        let left_out = verdict.left_out();
        for inference in left_out.iter().take(INFERENCES_SHOWN) {
            self.add_left_out(inference);
        }
        if let Some(more) = more(left_out.len(), INFERENCES_SHOWN, "more left-out part") {
            self.lines.push(Line::Remark(more));
        }
    }

    fn add_problem(&mut self, problem: &Problem<'_>) {
        let mut words = sentence(summary(problem));
        if problem.module_count() > 0 {
            words = format!("{}: {words}", counted(problem.module_count(), "module"));
        }
        self.lines.push(Line::Problem(words));
        if let Some(fix) = problem.fix() {
            self.lines.push(Line::Fix(sentence(fix)));
        }

        for file in problem.files().iter().take(FILES_OF_PROBLEM) {
            self.lines.push(Line::File(file_in_words(file)));
            let mut modules = file.modules().iter();
            if let Some(kernel) = modules.find_map(|module| module.example_kernel()) {
                self.lines.push(Line::Kernel(kernel_name(kernel)));
            }
        }
        if let Some(more) = more(problem.files().len(), FILES_OF_PROBLEM, "more file") {
            self.lines.push(Line::File(more));
        }
    }

    fn add_left_out(&mut self, left_out: &LeftOut<'_>) {
        let amount = match left_out.module_count() {
            0 => counted(left_out.files().len(), "file"),
            modules => counted(modules, "module"),
        };
        let basis = match left_out.basis() {
            Basis::Catalog => "from the catalog",
            Basis::User => "as asked",
            _ => "inferred",
        };
        let words = format!("{amount}, {} ({basis})", sentence(left_out.message()));
        self.lines.push(Line::LeftOut(words));

        for file in left_out.files().iter().take(FILES_OF_INFERENCE) {
            self.lines.push(Line::File(file_in_words(file)));
        }
        if let Some(more) = more(left_out.files().len(), FILES_OF_INFERENCE, "more file") {
            self.lines.push(Line::File(more));
        }
    }

    /// The bytes that its lines take in the page.
    fn size(&self) -> usize {
        self.lines.iter().map(Line::size).sum()
    }

    /// Drops lines from the end until they take at most `room` bytes, and counts what is lost.
    fn cut_to(&mut self, room: usize) {
        let mut size = self.size();
        while size > room
            && let Some(line) = self.lines.pop()
        {
            size -= line.size();
            if let Line::Package { .. } = line {
                self.more_packages += 1;
                self.more_lines = 0;
            } else {
                self.more_lines += 1;
            }
        }
    }
}

impl Line {
    /// The bytes that it takes in the page, with its comma.
    fn size(&self) -> usize {
        let json = serde_json::to_string(self).unwrap_or_default();
        escape::json_in_html(&json).len() + 1
    }
}

/// Cuts the details until all their lines take at most `room` bytes. Each gets an equal share, and
/// what a short one does not use goes to the longer ones.
pub(super) fn share_room(all: &mut [Details], mut room: usize) {
    let mut shortest_first: Vec<&mut Details> = all.iter_mut().collect();
    shortest_first.sort_by_cached_key(|details| details.size());

    let count = shortest_first.len();
    for (done, details) in shortest_first.into_iter().enumerate() {
        details.cut_to(room / (count - done));
        room -= details.size();
    }
}

fn name_of(verdict: &PackageVerdict<'_>) -> String {
    match verdict.package() {
        Some(package) => names::release(package),
        None => names::path(verdict.name()),
    }
}

/// Which of several packages keep the whole from being native.
fn compiled_packages(assessment: &Assessment<'_>, answer: &Answer) -> Option<String> {
    let route = answer.route.filter(|&route| route != Route::Native)?;
    if assessment.packages().len() < 2 {
        return None;
    }
    let packages = assessment.packages().iter();
    let slowest = packages.filter(|each| !each.is_optional() && each.route() == Some(route));
    let names = first_few(slowest.map(name_of), wording::NAMES_SHOWN);
    Some(format!(
        "The driver first compiles or links code in {names}."
    ))
}

/// `native; needs driver 570.26+; without FlashAttention 2`
fn headline(answer: &Answer) -> String {
    let mut parts = Vec::new();
    if answer.route.is_some() {
        parts.push(wording::route(answer));
    }
    if let Some(drivers) = answer.drivers {
        parts.push(format!("needs {}", wording::drivers_in_prose(drivers)));
    }
    if answer.cause.is_some() {
        parts.push(wording::cause(answer));
    }
    parts.join("; ")
}

/// `vllm/_vllm_fa2_C.abi3.so (FlashAttention 2): 52 modules`
fn file_in_words(affected: &AffectedFile<'_>) -> String {
    let mut words = names::place(affected.file());
    if affected.known_name().is_some() {
        words += &format!(" ({})", names::library(affected));
    }
    if affected.modules().len() > 1 {
        words += &format!(": {}", counted(affected.modules().len(), "module"));
    }
    words
}

fn sentence(text: &str) -> String {
    escape::shortened(text, LONGEST_SENTENCE)
}

/// `and 7 more files`, if there are more than are shown.
fn more(count: usize, shown: usize, noun: &str) -> Option<String> {
    (count > shown).then(|| format!("and {}", counted(count - shown, noun)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two packages, each with two more lines.
    fn two_packages() -> Details {
        let package = Line::Package {
            name: "widget 1.0".into(),
            status: "broken",
        };
        let file = Line::File("<lib.so>".into());
        let lines = [&package, &file, &file, &package, &file, &file];
        Details {
            lines: lines.map(Line::clone).into(),
            ..Details::default()
        }
    }

    #[test]
    fn what_is_cut_off_is_counted() {
        let mut details = two_packages();
        details.cut_to(details.size() / 2 - 1);
        assert_eq!(details.lines.len(), 2);
        assert_eq!(details.more_lines, 1);
        assert_eq!(details.more_packages, 1);
    }

    #[test]
    fn room_that_one_does_not_use_goes_to_another() {
        let mut all = [two_packages(), Details::default()];
        share_room(&mut all, two_packages().size());
        assert_eq!(all[0], two_packages());
    }
}
