//! What must not change between releases, and the examples in the manual.
//!
//! `SNAPSHOTS=overwrite cargo test -p gpuport-cli` refreshes the snapshots. A line may be added, never taken away.

use crate::{Run, command, root, run};
use std::{collections::BTreeSet, fs};

const EXAMPLES: [(&str, &str); 11] = [
    (
        "inspect",
        "corpus/field/half.spv corpus/field/sm120f.fatbin",
    ),
    (
        "check",
        "corpus/driver/programs/one-unit-sm80 corpus/archives/k.deb --gpu h100 --driver 580",
    ),
    (
        "list",
        "corpus/hosts/kernels.fatbin corpus/archives/encrypted.zip --kernels",
    ),
    ("ptx", "corpus/driver/files/redux-under-75.ptx"),
    (
        "gate",
        "corpus/driver/programs/one-unit-sm80 --arch 90-real",
    ),
    ("diff", "corpus/field/lz4.fatbin corpus/field/zstd.fatbin"),
    ("size", "corpus/driver/files/sass90-ptx90.fatbin"),
    ("extract", "corpus/field/lz4.fatbin --kind ptx -o target"),
    ("gpus", "gb10"),
    ("usage-error", ""),
    ("check", "missing --vulkan 1.1"),
];

fn snapshot(path: &str, actual: &str) {
    snapbox::assert_data_eq!(
        actual,
        snapbox::Data::read_from(&root().join(path), None).raw()
    );
}

#[test]
fn json_matches_its_snapshot_and_its_schema() {
    let schema = run("generate schema");
    snapshot("docs/schema.json", &schema.stdout);
    let mut outputs = String::new();
    for (name, arguments) in EXAMPLES {
        let result = run(&format!(
            "{} {arguments} --json",
            name.replace("usage-error", "gpus nothing")
        ));
        let mut own = schema.json();
        own["anyOf"] = serde_json::json!([{ "$ref": format!("#/$defs/{name}") }]);
        let validator = jsonschema::validator_for(&own).unwrap();
        assert_eq!(
            validator
                .validate(&result.json())
                .map_err(|error| error.to_string()),
            Ok(()),
            "{name}"
        );
        assert!(!validator.is_valid(&serde_json::json!({ "schema": "one" })));
        outputs += &format!(
            "# {name} {arguments}: {}\n{:#}\n",
            result.status,
            result.json()
        );
    }
    snapshot("crates/gpuport-cli/tests/snapshots/json.txt", &outputs);
}

#[test]
fn flags_match_their_snapshot() {
    let mut lines = String::new();
    for name in [
        "inspect", "check", "list", "ptx", "gate", "diff", "size", "extract", "gpus",
    ] {
        let help = run(&format!("{name} --help")).stdout;
        let starts = help
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with('-') && !line.starts_with("- "));
        let flags: BTreeSet<_> = starts
            .flat_map(|line| line.split([' ', ',']).filter(|word| word.starts_with('-')))
            .collect();
        flags
            .iter()
            .for_each(|flag| lines += &format!("{name} {flag}\n"));
    }
    snapshot("crates/gpuport-cli/tests/snapshots/flags.txt", &lines);
    run("generate man").says(0, &[".TH gpuport", "\\-\\-min\\-driver"]);
    run("generate completions bash").says(0, &["--min-driver"]);
}

/// Each `console` block of the manual is one command and all that it prints.
#[test]
fn the_manuals_examples_are_real() {
    let pages = fs::read_dir(root().join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages.chain([root().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let mut parts: Vec<String> = text.split("```console\n$ ").map(String::from).collect();
        for part in parts.iter_mut().skip(1) {
            let (line, rest) = part.split_once('\n').unwrap();
            let arguments = line
                .strip_prefix("gpuport ")
                .or(line.strip_prefix("cargo run -q -- "))
                .unwrap()
                .replace('"', "");
            let Run { stdout, stderr, .. } = Run::from(&mut command(&arguments));
            *part = format!(
                "{line}\n{stderr}{stdout}```{}",
                rest.split_once("```").unwrap().1
            );
            count += 1;
        }
        snapshot(
            page.strip_prefix(root()).unwrap().to_str().unwrap(),
            &parts.join("```console\n$ "),
        );
    }
    assert!(count >= 8);
}
