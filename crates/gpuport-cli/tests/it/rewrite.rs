//! `prune` and `repair`

use crate::support::{Folder, corpus};
use serde_json::json;

fn with_input(path: &str) -> Folder {
    Folder::new().with_file("in/k", corpus(path))
}

/// It has cubins for sm_80, sm_89 and sm_120.
fn with_cubins() -> Folder {
    with_input("field/native-only-80-89-120.fatbin")
}

#[test]
fn pruning_says_what_was_saved_and_lost() {
    let folder = with_cubins();
    let result = folder.run("prune in/k -o out --gpu l4,rtx5090 --json");
    let json = result.exits(0).json();
    assert_eq!(json["removed_images"], 1);
    assert!(json["lost"].as_array().unwrap().contains(&json!("sm_80")));

    folder.run("check out --gpu l4,rtx5090").exits(0);
    folder.run("check out --gpu a100").exits(1);
}

#[test]
fn check_says_that_a_lost_gpus_code_was_pruned() {
    let folder = with_cubins();
    folder.run("prune in -o out --gpu l4").exits(0);
    let result = folder.run("check out --gpu a100");
    result.exits(1).says("removed by `gpuport prune`");
}

#[test]
fn a_dry_run_writes_nothing() {
    let folder = with_cubins();
    for line in ["prune in -o out", "prune in/k"] {
        let result = folder.run(&format!("{line} --gpu l4 --dry-run"));
        result.exits(0).says("removed 2 images");
    }
    assert_eq!(folder.count_entries("."), 1);
}

#[test]
fn the_gpus_must_be_named() {
    with_cubins().run("prune in -o out").exits(2).says("--gpu");
}

#[test]
fn nothing_is_overwritten_without_force() {
    let folder = with_cubins().with_file("out", "precious");
    let line = "prune in/k -o out --gpu l4";
    folder.run(line).exits(2).says("--force");
    folder.run(&format!("{line} --force")).exits(0);
}

#[test]
fn a_repaired_program_is_ready() {
    let folder = with_input("driver/programs/one-unit-ptx-too-new");
    let result = folder.run("repair in/k -o out --gpu h100@580");
    result.exits(0).says("lowered from PTX 9.5");
    folder.run("check out --gpu h100@580 --deep").exits(0);
}

#[test]
fn what_cannot_be_repaired_is_refused_with_the_reason() {
    let folder = with_cubins();
    let result = folder.run("repair in/k -o out --gpu t4@580");
    result.exits(1).says("no code for sm_75");
    assert_eq!(folder.count_entries("."), 1);
}

#[test]
#[cfg(unix)] // Windows has no limit on the size of a process's files.
fn a_write_that_fails_leaves_nothing() {
    let folder = with_cubins().with_file("in/k.zip", corpus("archives/k.zip"));
    for input in ["in", "in/k", "in/k.zip"] {
        let prune = folder.command(&format!("prune {input} -o out --gpu l4"));
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", r#"ulimit -f 0; exec "$0" "$@""#]);
        shell.arg(prune.get_program()).args(prune.get_args());
        let result = crate::support::Run::of(shell.current_dir(folder.path()));
        result.exits(2).says("out was not written");
        assert!(result.stderr.starts_with("error: "), "{result}");
        assert_eq!(folder.count_entries("."), 1);
    }
}
