//! Files of installed packages, read with or without the rest of their environment.
#![cfg(unix)]

use crate::support::folder::{Folder, package_of};
use gpuport::Statement;

const SITE: &str = "env/lib/python3.11/site-packages";

/// A virtual environment in which `k` and `other` are installed, each with GPU code.
fn environment() -> Folder {
    let folder = Folder::with_code_at(&[
        &format!("{SITE}/k/lib/k.so"),
        &format!("{SITE}/k/a,\"b\".so"),
        &format!("{SITE}/other/other.so"),
        &format!("{SITE}/stray/stray.so"),
        "env/bin/tool",
        "env/lib/libshared.so",
    ]);
    let record = [
        "k/lib/k.so,sha256=x,1",
        r#""k/a,""b"".so",,"#,
        "../../../bin/tool,,",
        "../../../lib64/libshared.so,,",
    ];
    folder.write(&format!("{SITE}/k-1.dist-info/RECORD"), record.join("\r\n"));
    folder.write(
        &format!("{SITE}/k-1.dist-info/METADATA"),
        "Name: K\nVersion: 1",
    );
    folder.write(
        &format!("{SITE}/other-2.dist-info/RECORD"),
        "other/other.so,,",
    );
    folder.write("env/pyvenv.cfg", "");
    folder.link("env/lib64", "lib");
    folder
}

fn read(folder: &Folder, path: &str) -> Statement {
    gpuport::read(folder.path(path)).unwrap()
}

fn packages(statement: &Statement) -> Vec<&str> {
    statement.packages().map(|package| &*package.name).collect()
}

#[test]
fn a_whole_environment_gives_each_listed_file_its_package() {
    let statement = read(&environment(), "env");
    for name in ["/k.so", "\"b\".so", "/tool", "/libshared.so"] {
        assert_eq!(package_of(&statement, name), Some("K"), "{name}");
    }
    assert_eq!(package_of(&statement, "/stray.so"), None);
    assert_eq!(packages(&statement), ["K", "other"]);
}

#[test]
fn a_part_of_an_environment_knows_its_package_and_no_other() {
    let folder = environment();
    folder.link("shortcut", &format!("{SITE}/k"));
    for path in [
        &format!("{SITE}/k"),
        &format!("{SITE}/k/"),
        &format!("{SITE}/k/lib/k.so"),
        &format!("{SITE}/k/a,\"b\".so"),
        &format!("{SITE}/k/lib/.."),
        "env/lib64/python3.11/site-packages/k",
        "env/bin",
        "shortcut/.",
    ] {
        let statement = read(&folder, path);
        assert_eq!(packages(&statement), ["K"], "{path}");
        assert!(!statement.files().is_empty(), "{path}");
        for file in statement.files() {
            assert!(file.package().is_some(), "{}", file.path());
        }
    }
}

#[test]
fn metadata_within_the_input_is_read_once() {
    assert_eq!(packages(&read(&environment(), SITE)), ["K", "other"]);
}

#[test]
fn a_file_that_no_package_lists_has_none() {
    let statement = read(&environment(), &format!("{SITE}/stray"));
    assert_eq!(statement.packages().count(), 0);
}

#[test]
fn a_package_folder_may_be_a_link_out_of_the_environment() {
    let folder = Folder::with_code_at(&["store/1234/k.so"]);
    folder.write("site-packages/k-1.dist-info/RECORD", "k/k.so,,");
    folder.link("site-packages/k", "../store/1234");
    assert_eq!(
        package_of(&read(&folder, "site-packages/k"), "k.so"),
        Some("k")
    );
}

#[test]
fn a_python_module_leads_to_metadata_in_a_folder_of_any_name() {
    let folder = Folder::with_code_at(&["target/k/lib/k.so"]);
    folder.write("target/k/__init__.py", "");
    folder.write("target/k-1.dist-info/RECORD", "k/lib/k.so,,");
    assert_eq!(
        package_of(&read(&folder, "target/k/lib"), "k.so"),
        Some("k")
    );
}

#[test]
fn a_part_of_a_conda_environment_knows_its_package_and_no_other() {
    let folder = Folder::with_code_at(&["lib/libk.so", "share/lib/other.so"]);
    let record =
        |name, file| format!(r#"{{"name": "{name}", "version": "1", "files": ["{file}"]}}"#);
    folder.write("conda-meta/k-1-0.json", record("k", "lib/libk.so"));
    folder.write(
        "conda-meta/other-1-0.json",
        record("other", "share/lib/other.so"),
    );

    for path in ["lib", "lib/libk.so"] {
        let statement = read(&folder, path);
        assert_eq!(package_of(&statement, "libk.so"), Some("k"), "{path}");
        assert_eq!(packages(&statement), ["k"], "{path}");
    }
}
