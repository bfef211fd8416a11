//! Every command answers for what host binaries need.

use crate::support::{Folder, corpus, run};

fn folder_with(files: &[[&str; 2]]) -> Folder {
    let mut folder = Folder::new();
    for [path, source] in files {
        folder = folder.with_file(path, corpus(&format!("linkage/{source}")));
    }
    folder
}

#[test]
fn check_names_the_import_and_the_driver() {
    run("check corpus/linkage/libgreen.so --gpu v100@535")
        .exits(1)
        .says("cuGreenCtxDestroy")
        .says("use driver 550.54.14 or later");
}

#[test]
fn inspect_gives_the_driver_that_an_import_needs() {
    run("inspect corpus/linkage/libgreen.so").says("550.54.14");
}

#[test]
fn a_gate_fails_on_an_import_and_on_a_compiler() {
    run("gate corpus/linkage/libgreen.so --arch 7.0 --min-driver 525")
        .exits(1)
        .says("driver-too-old")
        .says("1 finding");
    run("gate corpus/linkage/ptxas --min-driver 470")
        .exits(1)
        .says("driver-too-old");
    run("gate corpus/linkage/ptxas --min-driver 525").exits(0);
}

#[test]
fn diff_sees_a_new_import_raise_the_driver() {
    let folder = folder_with(&[["a/k.so", "libgreen-weak.so"], ["b/k.so", "libgreen.so"]]);
    folder.run("diff a b").exits(0).says("550.54.14");
}

#[test]
fn a_compiler_is_gpu_code() {
    run("check corpus/linkage/ptxas --gpu a100@535")
        .exits(0)
        .says("ptxas 12.3");
    run("inspect corpus/linkage/ptxas")
        .does_not_say("no GPU code")
        .says("525.60.13");

    let json = run("inspect corpus/linkage/ptxas --json").json();
    let compiler = &json["host_needs"]["compilers"][0];
    assert_eq!(compiler["name"], "ptxas");
    assert_eq!(compiler["min_driver"], "525.60.13");
}

#[test]
fn an_absent_library_is_listed_as_not_checked() {
    run("check corpus/linkage/libsparse.so --gpu v100@560")
        .exits(0)
        .says("not checked: libnvJitLink.so.12");
}

#[test]
fn a_compatibility_driver_is_named_with_its_errors() {
    let driver = "libcuda.so.575.57.08";
    let path = format!("image/compat/{driver}");
    let folder = folder_with(&[["image/k.so", "libgreen.so"], [&path, driver]]);
    folder
        .run("check image --gpu v100@580")
        .exits(0)
        .says("803")
        .says("804");
}
