//! The script of the GitHub Action, given its inputs as `action.yml` gives them.

use crate::support::{Folder, Run, corpus, root, run};
use std::fs;
use std::process::Command;

/// It has machine code for 8.0, 8.9 and 12.0.
const BUILD: &str = "field/native-only-80-89-120.fatbin";
/// It has only PTX, for 8.0.
const OTHER_BUILD: &str = "field/ptx-only-80.fatbin";

/// The variable through which `action.yml` passes an input.
fn variable_of(input: &str) -> String {
    let action = fs::read_to_string(root().join("action.yml")).unwrap();
    let value = format!(": ${{{{ inputs.{input} }}}}");
    let variable = action.lines().find_map(|line| line.strip_suffix(&value));
    variable.expect(input).trim().to_owned()
}

fn action(folder: &Folder, inputs: &[(&str, &str)]) -> Run {
    let mut command = Command::new("bash");
    command.arg(root().join(".github/action/gate.sh"));
    command.current_dir(folder.path());
    command.env("MOCK_PROGRAM", env!("CARGO_BIN_EXE_gpuport"));
    command.env(
        variable_of("program"),
        root().join("crates/gpuport-cli/tests/mocks/gpuport"),
    );
    for (input, value) in inputs {
        command.env(variable_of(input), value);
    }
    Run::of(&mut command)
}

fn dist() -> Folder {
    Folder::new()
        .with_file("my dist/good one.so", corpus(BUILD))
        .with_file("my dist/other.so", corpus(OTHER_BUILD))
}

fn gate(paths: &str) -> Run {
    action(&dist(), &[("paths", paths), ("arch", "8.0 8.9;12.0")])
}

#[test]
fn a_promise_that_is_kept_passes() {
    gate("my dist/good one.so").exits(0).does_not_say("::error");
}

#[test]
fn a_broken_promise_fails_with_an_annotation() {
    gate("my dist/other.so")
        .exits(1)
        .says("::error file=my dist/other.so,title=gpuport missing-target::");
}

#[test]
fn each_line_is_a_path() {
    gate("  my dist/good one.so\r\n\nmy dist/other.so\n").exits(1);
}

#[test]
fn wildcards_are_expanded_to_every_match() {
    gate("my dist/g*.so").exits(0);
    gate("my d?st/*.so").exits(1).says("file=my dist/other.so");
}

#[test]
fn a_pattern_that_matches_nothing_fails() {
    gate("my dist/good one.so\n*.whl").exits(2).says("*.whl");
}

#[test]
fn no_paths_are_an_error() {
    gate("\n").exits(2).says("the input paths is empty");
}

#[test]
fn a_build_without_gpu_code_fails() {
    let folder = Folder::new().with_file("k.txt", "text");
    action(&folder, &[("paths", "k.txt"), ("arch", "8.0")]).exits(3);
}

#[test]
fn a_name_is_neither_shell_code_nor_a_flag_nor_a_pattern() {
    for name in ["$(touch a); `touch b`'\".so", "--help", "k[1].so"] {
        let folder = Folder::new()
            .with_file(name, corpus(OTHER_BUILD))
            .with_file("k1.so", corpus(BUILD));
        action(&folder, &[("paths", name), ("arch", "8.9")]).exits(1);
        assert_eq!(folder.count_entries("."), 2, "{name}");
    }
}

#[test]
fn the_globs_of_options_are_left_to_the_gate() {
    let promises = "*/good*=8.9\n*/other.so=80-virtual";
    action(&dist(), &[("paths", "my dist"), ("arch-for", promises)]).exits(0);
}

#[test]
fn a_switch_is_true_or_false() {
    let with_switch = |value| {
        let path = ("paths", "my dist/good one.so");
        action(
            &dist(),
            &[path, ("arch", "8.0"), ("no-extra-targets", value)],
        )
    };
    with_switch("false").exits(0);
    with_switch("true").exits(1);
    with_switch("yes").exits(2).says("must be true or false");
}

#[test]
fn every_flag_of_the_gate_is_an_input() {
    let help = run("gate --help").stdout;
    let (own_flags, _) = help.split_once("--format").unwrap();
    let flags = own_flags
        .lines()
        .filter_map(|line| line.strip_prefix("      --")?.split(' ').next());

    for flag in flags.chain(["catalog"]) {
        let inputs = [("program", "echo"), ("paths", "k.so"), (flag, "true")];
        action(&Folder::new(), &inputs).says(&format!(" --{flag}"));
    }
}
