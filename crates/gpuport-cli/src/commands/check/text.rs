//! `check` for people: the culprits, then one line for each environment.

use crate::environments::Named;
use crate::text::{
    BOLD, CAVEAT, DIM, GOOD, counted, grouped, joined, module_in_words, paint, plain, some_of,
    style_of, table,
};
use gpuport::{Api, File, FileVerdict, JudgedModule, Outcome, Route, Tally, Verdict};
use indexmap::{IndexMap, IndexSet};
use std::io::{self, Write};

const FILES_SHOWN: usize = 10;
const CAUSES_SHOWN: usize = 3;
const REASONS_SHOWN: usize = 5;
/// With more devices than this, the table alone says which can load what.
const DEVICES_IN_DETAIL: usize = 3;

pub(super) fn write(check: &super::Check<'_>, out: &mut dyn Write) -> io::Result<()> {
    let verdicts = &check.verdicts;
    let is_survey = verdicts
        .iter()
        .filter(|(named, _)| named.file.is_some())
        .count()
        > DEVICES_IN_DETAIL;
    // Several drivers often fail one GPU for one cause, which is then told once.
    let mut explanations: IndexMap<Vec<u8>, Vec<String>> = IndexMap::new();
    for (named, verdict) in verdicts.iter().filter(|_| !is_survey) {
        let mut text = Vec::new();
        culprits(verdict, &mut text)?;
        explanations
            .entry(text)
            .or_default()
            .push(plain(&named.environment.to_string()).into());
    }
    for (text, names) in explanations.iter().filter(|(text, _)| !text.is_empty()) {
        writeln!(out, "{}", paint(BOLD, names.join("; ")))?;
        out.write_all(text)?;
        writeln!(out)?;
    }
    let rows: Vec<_> = verdicts
        .iter()
        .map(|(named, verdict)| summary(named, verdict, is_survey))
        .collect();
    table(out, "", &["", "", ""], &rows)?;

    let mut notes: IndexSet<String> = IndexSet::new();
    for (named, verdict) in verdicts {
        notes.extend(
            verdict
                .inferred()
                .into_iter()
                .map(|fact| format!("Inferred: {fact}.")),
        );
        let rules = verdict
            .files()
            .iter()
            .flat_map(FileVerdict::modules)
            .flat_map(|each| each.verdict.not_checked());
        notes.extend(
            rules
                .collect::<IndexSet<_>>()
                .into_iter()
                .map(|rule| format!("Not checked: {rule}.")),
        );
        notes.extend(
            (named.environment.api() == Api::Rocm)
                .then(|| "AMD's rules are documented, not measured.".into()),
        );
    }
    let unchecked = check.inputs.statement.unchecked_dependencies();
    notes.extend((!unchecked.is_empty()).then(|| {
        format!(
            "Depends on GPU packages that were not checked: {}.",
            joined(unchecked, ", ")
        )
    }));
    notes.extend(
        verdicts
            .iter()
            .any(|(_, verdict)| verdict.tally().loads > 0)
            .then(|| CAVEAT.into()),
    );
    notes
        .iter()
        .try_for_each(|note| writeln!(out, "{}", paint(DIM, plain(note))))
}

fn counts(tally: Tally) -> String {
    let total = counted(tally.loads + tally.fails + tally.unknown, "module");
    let parts = [(tally.fails, "failing"), (tally.unknown, "unknown")]
        .into_iter()
        .filter(|&(count, _)| count > 0);
    let parts = joined(
        parts.map(|(count, word)| format!("{} {word}", grouped(count))),
        " and ",
    );
    let gaps = if tally.gaps > 0 {
        format!("; {} could not be read", counted(tally.gaps, "part"))
    } else {
        String::new()
    };
    if parts.is_empty() {
        format!("{total}{gaps}")
    } else {
        format!("{parts} of {total}{gaps}")
    }
}

fn summary(named: &Named, verdict: &Verdict<'_>, is_survey: bool) -> Vec<String> {
    let outcome = if verdict.is_expected() {
        "partial, as expected".into()
    } else {
        verdict.outcome().to_string()
    };
    let mut details = vec![match verdict.outcome() {
        Outcome::NotApplicable => "no GPU code for this environment".into(),
        _ => counts(verdict.tally()),
    }];
    if named.environment.gpu().is_some() {
        details.extend(verdict.route().map(|route| match route {
            Route::Native => "native".into(),
            Route::Link => "linked by the driver".into(),
            _ => "needs JIT".into(),
        }));
        let vendor = if named.environment.api() == Api::Rocm {
            "ROCm"
        } else {
            "driver"
        };
        let oldest = verdict
            .min_driver()
            .filter(|_| named.environment.driver().is_none());
        details.extend(oldest.map(|driver| format!("from {vendor} {driver}")));
    }
    if is_survey {
        let failing = verdict.files().iter().filter(|file| {
            matches!(
                file.outcome(),
                Outcome::Fails | Outcome::Partial | Outcome::Unknown
            )
        });
        let reasons = failing
            .clone()
            .flat_map(FileVerdict::modules)
            .flat_map(|each| each.verdict.reasons());
        let subjects: IndexSet<_> = reasons
            .map(|reason| reason.subject().unwrap_or(reason.code().as_str()))
            .collect();
        let names = failing.map(|file| file.file().path().rsplit('/').next().unwrap_or_default());
        details.extend(
            (verdict.files().len() > 1 && !subjects.is_empty())
                .then(|| format!("in {}", some_of(names, 3))),
        );
        details.extend((!subjects.is_empty()).then(|| format!("needs {}", some_of(subjects, 3))));
    }
    let name = plain(&named.environment.to_string()).into();
    vec![
        paint(style_of(verdict.effective_outcome()), outcome),
        name,
        plain(&details.join("; ")).into(),
    ]
}

pub(crate) fn file_in_words(file: &File) -> String {
    let package = file
        .package()
        .map(|package| format!(" (from {} {})", package.name, package.version));
    plain(&format!("{}{}", file.path(), package.unwrap_or_default())).into()
}

/// The modules that fail or are unknown, in groups with one cause, failures and large groups first.
pub(crate) fn causes<'a>(file: &'a FileVerdict<'_>) -> Vec<Vec<JudgedModule<'a>>> {
    let mut groups: IndexMap<_, Vec<JudgedModule<'_>>> = IndexMap::new();
    for each in file
        .modules()
        .filter(|each| each.counts && !each.verdict.reasons().is_empty())
    {
        let kinds: Vec<_> = each
            .verdict
            .reasons()
            .iter()
            .map(|reason| (reason.code(), reason.subject()))
            .collect();
        groups.entry(kinds).or_default().push(each);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups
        .iter_mut()
        .for_each(|group| group.sort_by_key(|each| each.module.example_kernel().is_none()));
    groups.sort_by_key(|group| {
        (
            group[0].verdict.outcome() != Outcome::Fails,
            std::cmp::Reverse(group.len()),
        )
    });
    groups
}

fn culprits(verdict: &Verdict<'_>, out: &mut dyn Write) -> io::Result<()> {
    let is_excused = |file: &FileVerdict<'_>| {
        file.is_expected() && file.tally().unknown + file.tally().gaps == 0
    };
    let troubled = verdict
        .files()
        .iter()
        .filter(|file| !matches!(file.outcome(), Outcome::Loads | Outcome::NotApplicable));
    let (excused, mut culprits): (Vec<_>, Vec<_>) = troubled.partition(|file| is_excused(file));
    culprits.sort_by_key(|file| file.tally().fails == 0 || file.is_expected());
    for file in culprits.iter().take(FILES_SHOWN) {
        let outcome = paint(style_of(file.outcome()), file.outcome());
        writeln!(
            out,
            "  {outcome}: {}: {}",
            file_in_words(file.file()),
            counts(file.tally())
        )?;
        let mut causes = causes(file);
        causes.retain(|group| !file.is_expected() || group[0].verdict.outcome() != Outcome::Fails);
        causes
            .iter()
            .take(CAUSES_SHOWN)
            .try_for_each(|group| cause(group, out))?;
        if causes.len() > CAUSES_SHOWN {
            writeln!(
                out,
                "    and {}; --json has every module",
                counted(causes.len() - CAUSES_SHOWN, "other cause")
            )?;
        }
    }
    if culprits.len() > FILES_SHOWN {
        writeln!(
            out,
            "  and {}; --json has every file",
            counted(culprits.len() - FILES_SHOWN, "more file")
        )?;
    }
    for file in excused.iter().take(FILES_SHOWN) {
        let (label, others) = (
            paint(GOOD, "expected partial"),
            counted(file.tally().fails, "module"),
        );
        writeln!(
            out,
            "  {label}: {}: it picks at run time, and has {others} for other GPUs",
            file_in_words(file.file())
        )?;
    }
    Ok(())
}

fn cause(group: &[JudgedModule<'_>], out: &mut dyn Write) -> io::Result<()> {
    let JudgedModule {
        module, verdict, ..
    } = group[0];
    writeln!(out, "    {}", module_in_words(module))?;
    if group.len() > 1 {
        writeln!(
            out,
            "    and {} with the same cause",
            counted(group.len() - 1, "more module")
        )?;
    }
    let shown = &verdict.reasons()[..verdict.reasons().len().min(REASONS_SHOWN)];
    for reason in shown {
        writeln!(
            out,
            "      why    {} {}",
            plain(reason.message()),
            paint(DIM, format_args!("[{}]", reason.code()))
        )?;
    }
    if let more @ 1.. = verdict.reasons().len() - shown.len() {
        writeln!(out, "      why    and {}", counted(more, "more reason"))?;
    }
    if let Some(error) = verdict.driver_error() {
        writeln!(out, "      error  {error}: {}", error.description())?;
    }
    let fixes: IndexSet<_> = shown.iter().filter_map(|reason| reason.fix()).collect();
    fixes
        .iter()
        .try_for_each(|fix| writeln!(out, "      fix    {}", plain(fix)))
}
