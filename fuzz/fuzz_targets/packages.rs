//! Packages and container images read alike whole and streamed, and one with a part that could not
//! be read is not ready.
//!
//! The input is a list of files. A line `=NAME` starts each, and a file with no contents holds code.
#![no_main]

use gpuport::{Environment, PackageJudge, PackageStatus, Policy, Statement};
use gpuport_fuzz::properties::read;
use gpuport_fuzz::{cost, reports, wrap};

const CODE: [&[u8]; 3] = [
    include_bytes!("../../corpus/driver/files/sass90-ptx90.fatbin"),
    include_bytes!("../../corpus/field/lz4.fatbin"),
    include_bytes!("../../corpus/driver/programs/both-sm80"),
];
const MAX_FILES: usize = 32;

libfuzzer_sys::fuzz_target!(|text: &str| cost::bounded(text, check));

fn check(text: &str) {
    let files = text.split("\n=").take(MAX_FILES).map(file);
    let files: Vec<(&str, Vec<u8>)> = files.collect();
    let archive = wrap::tar_of(files.iter().map(|(name, bytes)| (*name, &**bytes)));

    let statement = read(&archive);
    assert_unread_is_not_ready(&statement);
    reports::assert_is_plain(&reports::write(statement, text.len()));
}

/// A file whose name ends in `.tar` is a layer, and each of its lines names code in it.
fn file(text: &str) -> (&str, Vec<u8>) {
    let (name, contents) = text.split_once('\n').unwrap_or((text, ""));
    let code_for = |name: &str| CODE[name.len() % CODE.len()];
    let bytes = if name.ends_with(".tar") {
        let names = contents.lines().take(MAX_FILES);
        wrap::tar_of(names.map(|name| (name, code_for(name))))
    } else if contents.is_empty() {
        code_for(name).to_vec()
    } else {
        contents.into()
    };
    (name, bytes)
}

fn assert_unread_is_not_ready(statement: &Statement) {
    let environment: Environment = "h100".parse().unwrap();
    let policy = Policy::new().with_strict(true);
    let assessment =
        PackageJudge::new(statement, &policy, environment.catalog()).assess(&environment);
    if statement.has_gaps() {
        assert_ne!(assessment.status(), PackageStatus::Ready);
    }
}
