//! Kernels that load and do nothing, in every command.

use crate::support::{Folder, items, run};

/// A kernel that was meant for sm_90a and built for sm_90, so that it only asserts.
const ASSERTS: &str = "corpus/kernels/asserts-sm90.fatbin";
/// Both have a template of two instances that works from sm_89 on.
const FOR_80: &str = "corpus/kernels/guarded-80.fatbin";
const FOR_80_AND_89: &str = "corpus/kernels/guarded-80-89.fatbin";

#[test]
fn list_marks_them_and_has_the_launch_facts() {
    run(&format!("list {ASSERTS} --kernels")).says("stub, asserts  product(float*)");

    let listing = run("list corpus/kernels/registers-sm62.cubin --kernels --json").json();
    let kernel = &listing["files"][0]["modules"][0]["images"][0]["kernels"][0];
    assert_eq!(kernel["stub"], false);
    assert_eq!(kernel["max_threads"], 768);
    assert_eq!(kernel["static_shared"], 0);
    assert_eq!(kernel["parameters"][0]["size"], 8);
}

#[test]
fn a_deep_check_counts_those_of_the_chosen_image_and_keeps_its_verdict() {
    let check = |arguments| run(&format!("check {FOR_80_AND_89} {arguments}"));
    check("--gpu a100 --deep")
        .exits(0)
        .says("scale (2 kernels that only return)");
    check("--gpu l4 --deep").exits(0).does_not_say("stub");
    check("--gpu a100").exits(0).does_not_say("stub");

    let json = check("--gpu a100 --deep --json").json();
    let families = items(&json["results"][0]["packages"][0]["stubs"]);
    assert_eq!(families[0]["kernels"], 2);
}

#[test]
fn the_gate_fails_on_those_of_a_promised_target() {
    let gate = |arguments| run(&format!("gate {FOR_80_AND_89} {arguments}"));
    gate("--arch 8.0;8.9").exits(0);
    gate("--arch 8.9 --no-stubs").exits(0);
    gate("--arch 8.0;8.9 --no-stubs")
        .exits(1)
        .says("stub-kernels")
        .says("do nothing on sm_80: scale");
    gate("--arch 8.0;8.9 --no-stubs --ignore stub-kernels@8.0").exits(0);
    gate("--no-stubs").exits(1).says("sm_80, sm_86");
}

#[test]
fn the_gate_does_not_pass_code_that_it_cannot_decode() {
    run("gate corpus/kernels/stubs-sm35.cubin --arch 3.5 --no-stubs")
        .exits(3)
        .says("not decoded");
}

#[test]
fn the_empty_kernel_of_cub_is_no_finding() {
    let text = ".version 8.0 .target sm_80 .address_size 64
        .entry _ZN3cub11EmptyKernelIvEEvv() { ret; }";
    let folder = Folder::new().with_file("k.ptx", text);
    folder.run("gate k.ptx --no-stubs").exits(0);
    folder.run("list k.ptx --kernels").says("stub, returns");
}

#[test]
fn size_says_which_kernels_a_drop_would_turn_into_stubs() {
    run(&format!("size {FOR_80_AND_89}"))
        .says("leaves kernels that do nothing on Ada (sm_89)")
        .says("scale (2 kernels that only return)")
        .does_not_say("loses no known GPU");
    run(&format!("size {FOR_80_AND_89} --quick")).says("may also leave kernels that do nothing");
}

#[test]
fn diff_says_which_kernels_became_stubs_and_loses_no_gpu() {
    run(&format!("diff {FOR_80_AND_89} {FOR_80}"))
        .exits(0)
        .says("now stubs  2 kernels on Ada (sm_89)")
        .says("scale (2 kernels that only return)");
    run(&format!("diff {FOR_80} {FOR_80_AND_89}")).does_not_say("stubs");
    run(&format!("diff {FOR_80} {FOR_80}")).does_not_say("stubs");
}
