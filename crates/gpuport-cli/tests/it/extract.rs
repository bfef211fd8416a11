//! `extract`

use crate::support::{Folder, corpus};
use std::fs;

const EXTRACT: &str = "extract embed.dll embed.lib -o out";

/// Each library holds five images. Three are cubins, and one of those is for sm_120.
fn libraries() -> Folder {
    Folder::new()
        .with_file("embed.dll", corpus("hosts/embed.dll"))
        .with_file("embed.lib", corpus("hosts/embed.lib"))
}

#[test]
fn an_image_comes_out_as_the_compiler_wrote_it() {
    let folder = libraries();
    let result = folder.run(&format!("{EXTRACT} --target sm_120 --kernel k --json"));
    let json = result.exits(0).json();
    assert_eq!(folder.count_entries("out"), 2);

    let output = json["written"][1]["output"].as_str().unwrap();
    let written = fs::read(folder.path().join(output)).unwrap();
    assert_eq!(written, corpus("driver/files/cubin-sm_120-cuda12.8.cubin"));
}

#[test]
fn nothing_is_overwritten_without_force() {
    let folder = libraries();
    folder.run(&format!("{EXTRACT} --target sm_120")).exits(0);
    folder
        .run(&format!("{EXTRACT} --kind cubin"))
        .exits(2)
        .says("exists already")
        .says("--force overwrites")
        .says("wrote 4 images");
    let forced = folder.run(&format!("{EXTRACT} --force"));
    forced.exits(0).says("wrote 10 images");
}
