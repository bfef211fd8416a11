//! Settings files, and the flags that override them.

use crate::support::{Folder, corpus, run};

/// `lib` has code for sm_70 that needs a later driver than 535.
fn project(name: &str, settings: &str) -> Folder {
    Folder::new()
        .with_file("lib", corpus("field/zstd.fatbin"))
        .with_file("shader", corpus("field/half.spv"))
        .with_file(name, settings)
}

const PYPROJECT: &str = "[tool.gpuport]\narch = [7.0]\nmin_driver = 535\n";

#[test]
fn a_python_project_has_them_under_tool() {
    let project = project("pyproject.toml", PYPROJECT);
    project.run("gate lib").exits(1).says("driver-too-old");
}

#[test]
fn our_own_file_comes_first_and_may_be_saved_by_windows() {
    let own = "\u{feff}arch = \"70-real\"\r\n";
    let project = project("pyproject.toml", PYPROJECT).with_file("gpuport.toml", own);
    project.run("gate lib").exits(0);
}

#[test]
fn a_file_can_be_named() {
    run("gate corpus/driver/programs/both-sm90 --config corpus/text/gpuport.toml")
        .exits(0)
        .says("1 ignored");
}

#[test]
fn a_mistake_is_shown_in_place_and_stops_only_the_gate() {
    let project = project("gpuport.toml", "arch = \"7.0\"\nmin-drivr = 535\n");
    project
        .run("gate lib")
        .exits(2)
        .says("gpuport.toml:2:1")
        .says("unknown key `min-drivr`");
    project.run("check lib --gpu v100").exits(0);
}

#[test]
fn a_flag_replaces_its_own_setting() {
    let project = project("pyproject.toml", PYPROJECT);
    project.run("gate lib --min-driver 580").exits(0);
}

#[test]
fn the_flag_profile_keeps_the_setting_vulkan() {
    let project = project("gpuport.toml", "vulkan = '1.0'");
    let result = project.run("gate shader --profile roadmap-2024");
    result.exits(1).says("Vulkan 1.0");
}

#[test]
fn the_flag_vulkan_keeps_the_setting_profile() {
    let project = project("gpuport.toml", "profile = 'android-2021'");
    let result = project.run("gate shader --vulkan 1.4");
    result.exits(1).says("2021");
}

#[test]
fn promises_by_path_are_a_table_that_the_flag_replaces() {
    let settings = "[tool.gpuport]\narch = '9.0'\n[tool.gpuport.arch-for]\n'li?' = [7.0]";
    let project = project("pyproject.toml", settings);
    project.run("gate lib").exits(0);
    project.run("gate lib --arch-for lib=8.0").exits(1);
}

#[test]
fn the_ceiling_of_the_download_is_a_setting() {
    let project = project("gpuport.toml", "max-download = '10B'");
    project.run("gate lib").exits(1).says("download-too-large");
}
