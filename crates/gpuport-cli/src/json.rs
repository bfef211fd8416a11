//! The parts of the JSON output that several commands share. Fields and values are only ever added.

use gpuport::{Error, File};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Document<'a, T> {
    /// The version of this format.
    schema: u32,
    #[serde(flatten)]
    body: T,
    /// What made the exit status 2. After bad usage this is the only other field.
    errors: &'a [PathError],
}

impl<'a, T> Document<'a, T> {
    pub(crate) fn new(body: T, errors: &'a [PathError]) -> Self {
        Self {
            schema: 1,
            body,
            errors,
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct PathError {
    pub(crate) path: Option<String>,
    pub(crate) message: String,
}

/// Something that could not be read.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Gap<'a> {
    kind: &'static str,
    offset: Option<u64>,
    message: &'a str,
}

impl<'a> From<&'a Error> for Gap<'a> {
    fn from(error: &'a Error) -> Self {
        Self {
            kind: error.kind().as_str(),
            offset: error.offset(),
            message: error.message(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Package<'a> {
    name: &'a str,
    version: &'a str,
}

/// What is said of every file.
#[derive(Serialize, JsonSchema)]
pub(crate) struct FileHead<'a> {
    path: &'a str,
    package: Option<Package<'a>>,
    /// Such as `linux-x86_64`; `any` for bare GPU code.
    host: String,
    runtimes: Vec<String>,
    gaps: Vec<Gap<'a>>,
}

impl<'a> From<&'a File> for FileHead<'a> {
    fn from(file: &'a File) -> Self {
        Self {
            path: file.path(),
            package: file.package().map(|package| Package {
                name: &package.name,
                version: &package.version,
            }),
            host: file.host().to_string(),
            runtimes: strings(file.runtimes()),
            gaps: file.gaps().iter().map(Gap::from).collect(),
        }
    }
}

/// Counts of the modules that count.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Tally {
    loads: usize,
    fails: usize,
    unknown: usize,
    gaps: usize,
}

impl From<gpuport::Tally> for Tally {
    fn from(tally: gpuport::Tally) -> Self {
        Self {
            loads: tally.loads,
            fails: tally.fails,
            unknown: tally.unknown,
            gaps: tally.gaps,
        }
    }
}

pub(crate) fn string(value: Option<impl ToString>) -> Option<String> {
    value.map(|value| value.to_string())
}

pub(crate) fn strings(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}
