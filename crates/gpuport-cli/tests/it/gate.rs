//! `gate`, with its promises given as flags.

use crate::support::{Run, command, corpus, run};

/// It has a cubin and PTX for sm_80.
const AMPERE: &str = "driver/files/nvcc13.0-arch80.fatbin";

fn gate(file: &str, arch: &str) -> Run {
    Run::of(command(&format!("gate corpus/{file} --arch")).arg(arch))
}

#[test]
fn lists_are_read_as_build_systems_spell_them() {
    for list in [
        "8.0+PTX",
        "8.0 8.6;8.9",
        "80",
        "80-REAL,80-virtual",
        "-gencode arch=compute_80,code=[sm_80,compute_80]",
        "-arch=sm_80",
    ] {
        gate(AMPERE, list).exits(0).says("passes");
    }
}

#[test]
fn a_mistake_in_the_list_is_pointed_at() {
    let result = gate(AMPERE, "8.0;9.O");
    result.exits(2).says("`9.O`").says("--arch:1:5");
}

#[test]
fn a_missing_target_differs_from_missing_ptx() {
    gate(AMPERE, "9.0").exits(1).says("missing-target");
    gate(AMPERE, "86").exits(1).says("missing-ptx");
}

#[test]
fn a_finding_names_its_module_and_a_kernel() {
    let result = gate("driver/programs/one-unit-sm80", "90-real");
    result.exits(1).says("module at 0x").says("kb(int*)");
}

#[test]
fn a_linked_module_has_its_ptx_in_its_units() {
    gate("driver/programs/rdc-sm80-with-ptx", "80").exits(0);
}

#[test]
fn amd_targets_can_be_promised() {
    gate("offload/hip.bundle", "gfx90a;gfx1101").exits(0);
    let lacking = gate("offload/hip.bundle", "gfx1030");
    lacking.exits(1).says("missing-target");
}

/// Asserts that `line` passes, and has `finding` once `flag` is added, unless that is ignored.
#[track_caller]
fn assert_flag_finds(line: &str, flag: &str, finding: &str) {
    let with = |more: &str| run(&format!("gate corpus/{line} {more}"));
    with("").exits(0);
    with(&format!("{flag} --format github"))
        .exits(1)
        .says("::error ")
        .says(&format!("title=gpuport {finding}::"));

    let ignored = with(&format!("{flag} --ignore {finding}"));
    ignored.exits(0).says("ignored");
    let ignored_elsewhere = with(&format!("{flag} --ignore {finding}:elsewhere/*"));
    ignored_elsewhere.exits(1).says(finding);
}

#[test]
fn min_driver_finds_code_that_needs_a_later_one() {
    let line = "field/zstd.fatbin --arch 7.0";
    assert_flag_finds(line, "--min-driver 535", "driver-too-old");
}

#[test]
fn max_size_finds_too_much_code() {
    let line = "field/zstd.fatbin --arch 7.0";
    assert_flag_finds(line, "--max-size 100B", "too-large");
}

#[test]
fn no_extra_targets_finds_code_that_was_not_promised() {
    let line = "field/native-only-80-89-120.fatbin --arch 8.0";
    assert_flag_finds(line, "--no-extra-targets", "extra-target");
}

#[test]
fn no_debug_finds_a_debug_build() {
    let line = "ptx/nvcc-debug.ptx --arch compute_120";
    assert_flag_finds(line, "--no-debug", "debug-code");
}

#[test]
fn vulkan_finds_a_shader_that_needs_more() {
    let line = "hosts/embed.dll --max-size 1GB";
    assert_flag_finds(line, "--vulkan 1.1", "profile-not-met");
}

#[test]
fn a_gpu_that_came_after_the_oldest_driver_is_checked_on_its_own_first_one() {
    let built_with = |toolkit: &str| {
        let file = format!("corpus/driver/files/cubin-sm_120-cuda{toolkit}.cubin");
        run(&format!("gate {file} --arch 12.0 --min-driver 535"))
    };
    built_with("12.8").exits(0);
    built_with("13.0").exits(1).says("driver-too-old");
}

#[test]
fn a_promise_that_cannot_be_checked_does_not_pass() {
    gate("text", "8.0").exits(3).says("no-gpu-code");
    gate("field/half.spv", "8.0").exits(3).says("no-gpu-code");
    let encrypted = gate("archives/encrypted.zip", "7.0");
    encrypted.exits(3).says("unreadable");
}

#[test]
fn a_gate_without_a_promise_is_bad_usage() {
    let gate = "gate corpus/field/lz4.fatbin";
    run(gate).exits(2).says("nothing to check");
    let no_list = run(&format!("{gate} --no-debug --no-extra-targets"));
    no_list.exits(2).says("needs the list of targets");
}

#[test]
fn a_module_that_may_not_load_does_not_pass() {
    let file = "corpus/driver/files/packed13.4-concat-sass.fatbin";
    let result = run(&format!("gate {file} --arch 9.0 --min-driver 590"));
    result.says("does-not-load").says("does not pass");
}

/// Its `_C.so` is for sm_70 to sm_90, and its `_hopper.so` for sm_90a alone.
const ACCELERATOR: &str = "gate corpus/packages/accelerator";

#[test]
fn a_file_takes_the_promise_for_its_path() {
    let with = |flags: &str| run(&format!("{ACCELERATOR} --arch 8.0;9.0 {flags}"));
    with("").exits(1);
    with("--arch-for _hopper.so=9.0a").exits(0);
    with("--arch-for _hopper.so=10.0a").exits(1).says("sm_100a");
}

#[test]
fn extra_targets_are_those_beyond_the_files_own_promise() {
    let general = "--arch 7.0;7.5;8.0;8.9;9.0 --no-extra-targets";
    run(&format!(
        "{ACCELERATOR} {general} --arch-for _hopper.so=9.0a"
    ))
    .exits(0);
}

#[test]
fn a_promise_for_no_file_does_not_pass() {
    let with = |flags: &str| run(&format!("{ACCELERATOR} --arch 9.0 {flags}"));
    let mistyped = with("--arch-for _hoper.so=9.0a");
    mistyped
        .exits(3)
        .says("unmatched-promise")
        .says("`_hoper.so`");
    let shadowed = with("--arch-for *.so=9.0 --arch-for _hopper.so=9.0a");
    shadowed.exits(3).says("takes an earlier promise");
    with("--arch-for 9.0a").exits(2).says("expected a glob");
}

#[test]
fn specialised_modules_pass_if_they_are_allowed() {
    for package in ["accelerator", "newer-only", "no-kernels", "per-gpu-files"] {
        let line = format!("gate corpus/packages/{package} --arch 8.0;9.0");
        run(&line).exits(1);
        run(&format!("{line} --allow-specialised")).exits(0);
        run(&format!("{line} --allow-specialized")).exits(0);
    }
}

#[test]
fn forgotten_code_fails_although_specialised_modules_are_allowed() {
    for package in ["forgotten-unit", "old-extension"] {
        let line = format!("gate corpus/packages/{package} --arch 9.0 --allow-specialised");
        run(&line).exits(1).says("missing-target");
    }
}

#[test]
fn one_target_of_a_file_can_be_ignored() {
    let ignore = "--ignore missing-target@7.5:_hopper.so";
    run(&format!("{ACCELERATOR} --arch 7.5;9.0 {ignore}")).exits(0);

    let result = run(&format!("{ACCELERATOR} --arch 7.5;8.0 {ignore} --json"));
    let findings = &result.exits(1).json()["findings"];
    assert_eq!(findings[0]["target"], "sm_75");
    assert_eq!(findings[0]["ignored"], true);
    assert_eq!(findings[1]["target"], "sm_80");
    assert_eq!(findings[1]["ignored"], false);
}

#[test]
fn an_ignore_that_matches_nothing_is_reported() {
    let result = run(&format!(
        "{ACCELERATOR} --arch 9.0 --ignore *:typo.so --json"
    ));
    result.exits(0).says("warning: `*:typo.so`");
    assert_eq!(result.json()["unused_ignores"][0], "*:typo.so");
}

#[test]
fn max_download_finds_a_large_input() {
    let line = "archives/k.deb --no-debug";
    assert_flag_finds(line, "--max-download 100B", "download-too-large");
}

#[test]
fn a_download_may_be_as_large_as_its_ceiling() {
    let size = corpus("archives/k.deb").len();
    let with = |ceiling| {
        run(&format!(
            "gate corpus/archives/k.deb --max-download {ceiling}"
        ))
    };
    with(size).exits(0);
    with(size - 1).exits(1);
}

#[test]
fn modules_that_share_several_findings_are_listed_once() {
    let result = gate("driver/programs/one-unit-sm80", "10.0+PTX");
    result.says("missing-target").says("missing-ptx");
    assert_eq!(result.stdout.matches("kb(int*)").count(), 1, "{result}");
}
