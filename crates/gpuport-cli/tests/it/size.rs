//! `size`

use crate::support::{corpus, items, run};
use serde_json::Value;

fn stored_size(items: &[Value]) -> u64 {
    let sizes = items.iter().map(|item| item["stored_size"].as_u64());
    sizes.map(Option::unwrap).sum()
}

#[test]
fn rows_add_up_to_the_images() {
    let listing = run("list corpus/hosts --json").json();
    let mut total = 0;
    for file in items(&listing["files"]) {
        for module in items(&file["modules"]) {
            total += stored_size(items(&module["images"]));
        }
    }
    assert!(total > 0);

    for by in ["target", "file", "kernel"] {
        let json = run(&format!("size corpus/hosts --by {by} --json")).json();
        assert_eq!(stored_size(items(&json["rows"])), total, "{by}");
    }
}

#[test]
fn each_target_says_what_dropping_it_costs() {
    run("size corpus/driver/files/sass90-ptx90.fatbin")
        .exits(0)
        .says("needs JIT (about 20 ms) on Hopper (sm_90)")
        .says("loses Blackwell")
        .says("loses later GPUs");
}

#[test]
fn top_sums_up_the_smaller_rows() {
    run("size corpus/driver/files/sass90-ptx90.fatbin --top 1")
        .says("1 more row")
        .does_not_say("compute_90");
}

#[test]
fn a_specialised_library_costs_its_kernels() {
    run("size corpus/packages/accelerator").says("loses kernels on Hopper (sm_90)");
}

#[test]
fn the_download_is_the_whole_input() {
    let json = run("size corpus/archives/k.deb --json").json();
    assert_eq!(json["downloads"][0]["size"], corpus("archives/k.deb").len());
    run("size corpus/archives/k.deb").says("The download is");
}
