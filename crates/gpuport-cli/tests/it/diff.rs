//! `diff`

use crate::support::{Folder, Run, corpus, items, run};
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
    result.exits(0).says("gained").says("native to JIT: Hopper");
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
    assert_eq!(pairs[0]["new"], renamed);
    assert_eq!(pairs[0]["kernels_added"], json!(["k"]));
}
