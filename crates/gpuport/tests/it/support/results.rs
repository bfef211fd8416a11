//! Statements and verdicts in forms that are short to compare and to print.

use gpuport::{Environment, ErrorKind, File, Image, Outcome, ReasonCode, Statement};

/// The environment of a GPU, as `h100`, or of a GPU and a driver, as `h100 580`.
pub(crate) fn on(machine: &str) -> Environment {
    match machine.split_once(' ') {
        Some((gpu, driver)) => on(gpu).with_driver(driver.parse().unwrap()),
        None => machine.parse().unwrap(),
    }
}

/// The outcome on a machine that is written as for [`on`].
pub(crate) fn outcome(statement: &Statement, machine: &str) -> Outcome {
    statement.check(&on(machine)).outcome()
}

/// The code and the subject of each reason of each module that counts.
pub(crate) fn reasons(
    statement: &Statement,
    environment: &Environment,
) -> Vec<(ReasonCode, String)> {
    let verdict = statement.check(environment);
    let modules = verdict.files().iter().flat_map(|file| file.modules());

    let mut reasons = Vec::new();
    for module in modules.filter(|module| module.counts) {
        for reason in module.verdict.reasons() {
            let subject = reason.subject().unwrap_or_default();
            reasons.push((reason.code(), subject.to_owned()));
        }
    }
    reasons
}

/// The codes of [`reasons`], without repeats in a row.
pub(crate) fn reason_codes(statement: &Statement, machine: &str) -> Vec<ReasonCode> {
    let reasons = reasons(statement, &on(machine));
    let mut codes: Vec<_> = reasons.into_iter().map(|(code, _)| code).collect();
    codes.dedup();
    codes
}

/// All that could not be read, with a line of `path: message` for each part.
pub(crate) fn gaps(statement: &Statement) -> String {
    let mut lines = String::new();
    for file in statement.files() {
        for gap in file.gaps() {
            lines += &format!("{}: {gap}\n", file.path());
        }
    }
    lines
}

/// Asserts that the file whose path ends as given has a gap of this kind, with these words.
#[track_caller]
pub(crate) fn assert_gap(statement: &Statement, path_end: &str, kind: ErrorKind, words: &str) {
    let is_found = statement
        .files()
        .iter()
        .filter(|file| file.path().ends_with(path_end))
        .flat_map(|file| file.gaps())
        .any(|gap| gap.kind() == kind && gap.message().contains(words));
    assert!(
        is_found,
        "`{path_end}` has no gap of kind {kind} that says `{words}`. The gaps are:\n{}",
        gaps(statement)
    );
}

/// Each image's target, or its kind if it has none.
pub(crate) fn targets(statement: &Statement) -> Vec<String> {
    let describe = |image: &Image| match image.target() {
        Some(target) => target.to_string(),
        None => image.kind().to_string(),
    };
    statement.images().map(describe).collect()
}

/// Asserts that two statements are equal, and prints only the first part in which they differ.
#[track_caller]
pub(crate) fn assert_same(left: &Statement, right: &Statement) {
    assert_eq!(left.files().len(), right.files().len(), "number of files");
    for (left, right) in left.files().iter().zip(right.files()) {
        let path = left.path();
        assert_eq!(path, right.path());
        assert_eq!(left.gaps(), right.gaps(), "gaps of {path}");
        assert_eq!(left.package(), right.package(), "package of {path}");
        assert_same_code(left, right, path);
    }
    assert!(left == right, "the statements differ outside their files");
}

/// Asserts that two files have the same modules, for the same host.
#[track_caller]
pub(crate) fn assert_same_code(left: &File, right: &File, case: &str) {
    assert_eq!(left.host(), right.host(), "host of {case}");
    assert_eq!(left.runtimes(), right.runtimes(), "runtimes of {case}");
    assert_eq!(
        left.modules().len(),
        right.modules().len(),
        "modules of {case}"
    );
    for (left, right) in left.modules().iter().zip(right.modules()) {
        assert_eq!(left, right, "module at {} of {case}", left.offset());
    }
}
