//! `check` as JSON.

use crate::json::{FileHead, Tally, string, strings};
use gpuport::{FileVerdict, JudgedModule};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Check<'a> {
    /// One for each environment.
    results: Vec<CheckResult<'a>>,
    unchecked_dependencies: Vec<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct CheckResult<'a> {
    /// The environment in words.
    environment: String,
    gpu: Option<String>,
    driver: Option<String>,
    device_file: Option<&'a str>,
    outcome: &'static str,
    expected: bool,
    route: Option<&'static str>,
    min_driver: Option<String>,
    tally: Tally,
    /// Facts that the verdict rests on, and that are neither measured nor documented.
    inferred: Vec<String>,
    files: Vec<CheckedFile<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct CheckedFile<'a> {
    #[serde(flatten)]
    head: FileHead<'a>,
    outcome: &'static str,
    expected: bool,
    modules: Vec<CheckedModule>,
}

#[derive(Serialize, JsonSchema)]
struct CheckedModule {
    offset: u64,
    name: Option<String>,
    /// One of its kernels, mangled.
    kernel: Option<String>,
    role: &'static str,
    /// Whether it counts towards the file's outcome.
    counts: bool,
    outcome: &'static str,
    route: Option<&'static str>,
    image: Option<usize>,
    min_driver: Option<String>,
    driver_error: Option<&'static str>,
    reasons: Vec<Reason>,
    not_checked: Vec<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct Reason {
    code: &'static str,
    subject: Option<String>,
    message: String,
    fix: Option<String>,
}

impl<'a> Check<'a> {
    pub(super) fn of(check: &'a super::Check<'_>) -> Self {
        let results = check.verdicts.iter().map(|(named, verdict)| CheckResult {
            environment: named.environment.to_string(),
            gpu: string(named.environment.gpu()),
            driver: string(named.environment.driver()),
            device_file: named.file.as_deref(),
            outcome: verdict.outcome().as_str(),
            expected: verdict.is_expected(),
            route: verdict.route().map(|route| route.as_str()),
            min_driver: string(verdict.min_driver()),
            tally: verdict.tally().into(),
            inferred: strings(verdict.inferred()),
            files: verdict.files().iter().map(file).collect(),
        });
        Self {
            results: results.collect(),
            unchecked_dependencies: check.inputs.statement.unchecked_dependencies(),
        }
    }
}

fn file<'a>(verdict: &FileVerdict<'a>) -> CheckedFile<'a> {
    let modules = verdict.modules().map(module).collect();
    CheckedFile {
        head: verdict.file().into(),
        outcome: verdict.outcome().as_str(),
        expected: verdict.is_expected(),
        modules,
    }
}

fn module(
    JudgedModule {
        module,
        verdict,
        counts,
        ..
    }: JudgedModule<'_>,
) -> CheckedModule {
    let reasons = verdict.reasons().iter().map(|reason| Reason {
        code: reason.code().as_str(),
        subject: string(reason.subject()),
        message: reason.message().into(),
        fix: string(reason.fix()),
    });
    CheckedModule {
        offset: module.offset(),
        name: string(module.name()),
        kernel: string(module.example_kernel()),
        role: module.role().as_str(),
        counts,
        outcome: verdict.outcome().as_str(),
        route: verdict.route().map(|route| route.as_str()),
        image: verdict.image(),
        min_driver: string(verdict.min_driver()),
        driver_error: verdict.driver_error().map(|error| error.as_str()),
        reasons: reasons.collect(),
        not_checked: verdict.not_checked().to_vec(),
    }
}
