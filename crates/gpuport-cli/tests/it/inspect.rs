//! `gpuport inspect`, with the flags and settings that say which parts matter.

use crate::support::{Folder, Run, corpus, items, run};

/// Its package `gadget` lacks Hopper, and `widget` does not.
const ENVIRONMENT: &str = "corpus/packages/old-extension";

fn status_on_hopper(result: &Run) -> String {
    let json = result.json();
    let mut support = items(&json["support"]).iter();
    let hopper = support.find(|row| row["gpu"] == "sm_90").unwrap();
    hopper["status"].as_str().unwrap().to_owned()
}

fn inspect(arguments: &str) -> String {
    status_on_hopper(&run(&format!("{arguments} --json")))
}

#[test]
fn an_optional_or_excluded_package_does_not_count() {
    assert_eq!(inspect(ENVIRONMENT), "broken");
    assert_eq!(
        inspect(&format!("{ENVIRONMENT} --optional gadget")),
        "ready"
    );
    assert_eq!(inspect(&format!("{ENVIRONMENT} --exclude gadget")), "ready");
}

#[test]
fn strict_counts_code_for_other_gpus() {
    assert_eq!(inspect("corpus/packages/per-gpu-files"), "ready");
    assert_ne!(inspect("corpus/packages/per-gpu-files --strict"), "ready");
}

#[test]
fn the_settings_name_optional_parts() {
    let folder = Folder::new()
        .with_file("gpuport.toml", r#"optional = ["_ops.so"]"#)
        .with_file("_C.so", corpus("packages/old-extension/widget/_C.so"))
        .with_file("_ops.so", corpus("packages/old-extension/gadget/_ops.so"));
    assert_eq!(status_on_hopper(&folder.run(". --json")), "ready");
}

#[test]
fn each_status_is_the_one_that_check_gives() {
    for name in ["accelerator", "alternatives", "forgotten-unit", "needle"] {
        let path = format!("corpus/packages/{name}");
        let checked = run(&format!("check {path} --gpu sm_90 --json")).json();
        assert_eq!(inspect(&path), checked["results"][0]["status"], "{name}");
    }
}
