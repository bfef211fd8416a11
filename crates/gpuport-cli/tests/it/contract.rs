//! Snapshots of the JSON, the schema and the flags.
//!
//! `SNAPSHOTS=overwrite cargo test -p gpuport-cli` refreshes them. What a release has promised is
//! guarded by `tests/released.rs`, which nothing refreshes.

use crate::support::{Run, assert_snapshot, run};
use serde_json::{Value, json};
use std::collections::BTreeSet;

const COMMANDS: [&str; 11] = [
    "inspect", "check", "list", "ptx", "gate", "diff", "size", "extract", "prune", "repair", "gpus",
];

const JSON_EXAMPLES: [&str; 12] = [
    "inspect corpus/field/half.spv corpus/field/sm120f.fatbin",
    "check corpus/driver/programs/one-unit-sm80 corpus/archives/k.deb --gpu h100 --driver 580",
    "list corpus/hosts/kernels.fatbin corpus/archives/encrypted.zip --kernels",
    "ptx corpus/driver/files/redux-under-75.ptx",
    "gate corpus/driver/programs/one-unit-sm80 --arch 90-real",
    "diff corpus/field/lz4.fatbin corpus/field/zstd.fatbin",
    "size corpus/driver/files/sass90-ptx90.fatbin",
    "extract corpus/field/lz4.fatbin --kind ptx -o target",
    "prune corpus/field/native-only-80-89-120.fatbin --gpu l4 --dry-run",
    "repair corpus/driver/programs/one-unit-ptx-too-new --gpu h100@580,t4 --dry-run",
    "gpus gb10",
    "check missing --vulkan 1.1",
];
const USAGE_ERROR: &str = "gpus nothing";

fn run_json(line: &str) -> Run {
    run(&format!("{line} --json"))
}

/// Validates `document` against one definition of the schema.
fn validate(definition: &str, document: &Value) -> Result<(), String> {
    let mut schema = run("generate schema").json();
    schema["anyOf"] = json!([{ "$ref": format!("#/$defs/{definition}") }]);
    let validator = jsonschema::validator_for(&schema).unwrap();
    let result = validator.validate(document);
    result.map_err(|error| error.to_string())
}

#[test]
fn the_schema_in_the_manual_is_current() {
    assert_snapshot("docs/schema.json", &run("generate schema").stdout);
}

#[test]
fn each_document_follows_the_definition_of_its_command() {
    for line in JSON_EXAMPLES {
        let command = line.split(' ').next().unwrap();
        assert_eq!(validate(command, &run_json(line).json()), Ok(()), "{line}");
    }
    let usage_error = run_json(USAGE_ERROR).json();
    assert_eq!(validate("usage-error", &usage_error), Ok(()));
}

#[test]
fn a_document_of_another_command_is_invalid() {
    assert!(validate("check", &run_json("gpus").json()).is_err());
}

#[test]
fn a_value_that_is_added_later_is_valid() {
    let mut document = run_json("check corpus/field/lz4.fatbin --gpu v100").json();
    document["results"][0]["outcome"] = json!("something-new");
    assert_eq!(validate("check", &document), Ok(()));
}

#[test]
fn json_matches_its_snapshot() {
    let mut text = String::new();
    for line in JSON_EXAMPLES.into_iter().chain([USAGE_ERROR]) {
        let result = run_json(line);
        text += &format!("# {line}: {}\n{:#}\n", result.status, result.json());
    }
    // Each system has its own words for it.
    let not_found = std::fs::metadata("missing").unwrap_err();
    let text = text.replace(
        &not_found.to_string(),
        "No such file or directory (os error 2)",
    );
    assert_snapshot("crates/gpuport-cli/tests/snapshots/json.txt", &text);
}

/// The flags at the start of lines, as in `-j, --jobs <N>`.
fn flags_in(help: &str) -> BTreeSet<&str> {
    let mut flags = BTreeSet::new();
    for line in help.lines() {
        let words = line.split([' ', ',']).filter(|word| !word.is_empty());
        flags.extend(words.take_while(|word| word.starts_with('-') && *word != "-"));
    }
    flags
}

#[test]
fn flags_match_their_snapshot() {
    let mut text = String::new();
    for command in COMMANDS {
        let help = run(&format!("{command} --help"));
        for flag in flags_in(&help.stdout) {
            text += &format!("{command} {flag}\n");
        }
    }
    assert_snapshot("crates/gpuport-cli/tests/snapshots/flags.txt", &text);
}

#[test]
fn the_help_of_a_command_starts_with_its_line_in_the_list_of_commands() {
    let list = run("--help").stdout;
    for command in COMMANDS {
        let help = run(&format!("{command} --help")).stdout;
        let description = help.lines().next().unwrap();
        let row = format!("  {command:<8}  {description}");
        assert!(list.contains(&row), "{row}");
    }
}

#[test]
fn the_manual_page_and_the_completions_have_the_flags_of_commands() {
    let manual = run("generate man");
    manual.exits(0).says(".TH gpuport").says(r"\-\-min\-driver");
    let completions = run("generate completions bash");
    completions.exits(0).says("--min-driver");
}
