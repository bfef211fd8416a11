//! `diff`

use crate::support::{Folder, Run, corpus, items, native, run};
use serde_json::json;

fn diff(old: &str, new: &str, flags: &str) -> Run {
    let files = "corpus/driver/files";
    run(&format!(
        "diff {files}/{old}.fatbin {files}/{new}.fatbin {flags}"
    ))
}

#[test]
fn lost_gpus_fail() {
    let result = diff("nvcc12.4-arch80", "nvcc12.4-arch90", "--json");
    let json = result.exits(1).json();
    let lost = json!(["sm_80", "sm_86", "sm_87", "sm_88", "sm_89"]);
    assert_eq!(json["lost"], lost);
    assert_eq!(json["gained"], json!([]));
}

#[test]
fn a_slower_route_is_reported_and_passes() {
    let result = diff("nvcc12.4-arch90", "nvcc12.4-arch80", "");
    result
        .exits(0)
        .says("gained")
        .says("native to JIT (about 20 ms): Hopper");
}

#[test]
fn newer_ptx_raises_the_driver() {
    let result = diff("nvcc13.0-arch80", "nvcc13.5-arch80", "");
    result.exits(0).says("driver raised").says("9.0 to 9.5");
}

#[test]
fn a_build_that_cannot_be_read_is_unknown() {
    run("diff corpus/field/lz4.fatbin corpus/archives/encrypted.zip").exits(3);
}

#[test]
fn files_are_paired_although_their_versions_and_hashes_changed() {
    let renamed = "a-1.1/libk-9f8e7dff.so.12";
    let folder = Folder::new()
        .with_file("a-1.0/libk-1a2b3c4d.so.11", corpus("hosts/kernels.fatbin"))
        .with_file("a-1.0/other.so", corpus("field/lz4.fatbin"))
        .with_file(renamed, corpus("field/ptx-only-80.fatbin"))
        .with_file("a-1.1/other.so", corpus("field/lz4.fatbin"));

    let json = folder.run("diff a-1.0 a-1.1 --json").json();
    let pairs = items(&json["files"]);
    assert_eq!(pairs.len(), 2);
    assert_eq!(pairs[0]["new"], native(renamed));
    assert_eq!(pairs[0]["kernels_added"], json!(["k"]));
}

#[test]
fn a_loss_names_the_package_and_the_library() {
    let line = "diff corpus/packages/newer-only corpus/packages/forgotten-unit";
    run(line)
        .exits(1)
        .says("Hopper (sm_90): widget goes from ready to limited")
        .says("in widget/_C.so");

    let json = run(&format!("{line} --json")).json();
    let on_hopper = items(&json["losses"]).last().unwrap();
    assert_eq!(on_hopper["gpu"], "sm_90");
    assert_eq!(
        on_hopper["status"],
        json!({"old": "ready", "new": "limited"})
    );
}

#[test]
fn a_new_library_for_one_gpu_loses_no_other() {
    run("diff corpus/packages/no-kernels corpus/packages/accelerator")
        .exits(0)
        .says("file added");
}

#[test]
fn a_package_that_changed_its_version_is_named() {
    let mut folder = Folder::new();
    for version in ["1.0", "1.1"] {
        let info = format!("{version}/k-{version}.dist-info");
        let metadata = format!("Name: k\nVersion: {version}\n");
        folder = folder
            .with_file(&format!("{info}/METADATA"), metadata)
            .with_file(&format!("{info}/RECORD"), "k/lib.so,,\n")
            .with_file(&format!("{version}/k/lib.so"), corpus("field/lz4.fatbin"));
    }
    folder.run("diff 1.0 1.1").exits(0).says("k 1.0 to 1.1");
    let json = folder.run("diff 1.0 1.1 --json").json();
    assert_eq!(json["packages"][0]["version"]["new"], "1.1");
}

#[test]
fn an_optional_package_loses_no_gpu() {
    let line = "diff corpus/packages/newer-only corpus/packages/forgotten-unit";
    run(&format!("{line} --optional widget")).exits(0);
    run(&format!("{line} --optional wigdet"))
        .exits(1)
        .says("`wigdet`");
}

#[test]
fn unreadable_test_data_leaves_no_doubt() {
    let line = "diff corpus/packages/bystander corpus/packages/bystander";
    run(line).exits(0);
    run(&format!("{line} --strict")).exits(3);
}
