//! `--catalog`, with a generation of GPUs that the built-in catalog lacks.

use crate::support::{Folder, corpus};

const CATALOG: &str = r#"
date = "2099-01"

[[nvidia-gpu]]
chip = "sm_190"
generation = "Imaginary"
first-driver = 900
first-ptx = 19.0

[[product]]
names = "Z100"
chip = "sm_190"

[[cuda-release]]
toolkit = 29.0
ptx = 19.0
linux-driver = "900.10"
"#;

fn folder() -> Folder {
    Folder::new()
        .with_file("gpus.toml", CATALOG)
        .with_file("with-ptx", corpus("field/ptx-only-80.fatbin"))
        .with_file("no-ptx", corpus("field/native-only-80-89-120.fatbin"))
}

#[test]
fn gpus_and_drivers_are_looked_up_in_it() {
    let folder = folder();
    let check = "check with-ptx --gpu z100 --driver cuda29.0";
    folder.run(check).exits(2);
    let result = folder.run(&format!("{check} --catalog gpus.toml"));
    result.exits(0).says("Z100 (sm_190), driver 900");
}

#[test]
fn the_gates_oldest_driver_is_looked_up_in_it() {
    let folder = folder();
    let gate = "gate with-ptx --arch compute_80 --min-driver cuda29.0";
    folder.run(gate).exits(2);
    folder.run(&format!("{gate} --catalog gpus.toml")).exits(0);
}

#[test]
fn its_gpus_are_in_every_table() {
    let folder = folder();
    for line in ["gpus", "with-ptx", "diff with-ptx no-ptx", "size with-ptx"] {
        folder.run(line).does_not_say("Imaginary");
        let result = folder.run(&format!("{line} --catalog gpus.toml"));
        result.says("Imaginary");
    }
}

#[test]
fn its_drivers_are_columns_of_the_page() {
    let folder = folder();
    let inspect = "with-ptx --catalog gpus.toml --html page.html";
    folder.run(inspect).exits(0);
    let page = std::fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(page.contains(r#"["900"]],"#));
}

#[test]
fn each_verdict_has_its_date() {
    let folder = folder();
    for line in [
        "inspect with-ptx",
        "check with-ptx --gpu h100",
        "gate with-ptx --arch compute_80",
        "diff with-ptx no-ptx",
        "size with-ptx",
    ] {
        let result = folder.run(&format!("{line} --catalog gpus.toml --json"));
        assert_eq!(result.json()["catalog_date"], "2099-01", "{line}");
    }
}

#[test]
fn it_is_a_setting_that_the_flag_replaces() {
    let folder = folder()
        .with_file("gpuport.toml", "catalog = 'gpus.toml'")
        .with_file("empty.toml", "");
    folder.run("gpus z100").exits(0);
    folder.run("gpus z100 --catalog empty.toml").exits(2);
}

#[test]
fn a_mistake_in_it_is_shown_in_place() {
    let folder = Folder::new().with_file("gpus.toml", "\n[[nvidia-gpus]]");
    let result = folder.run("gpus --catalog gpus.toml");
    result.exits(2).says("gpus.toml:2:3");
}
