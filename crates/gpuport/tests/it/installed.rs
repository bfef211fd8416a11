//! Files of installed packages, read with or without the rest of their environment.

use crate::support::folder::{Folder, package_of};
use gpuport::Statement;

const SITE: &str = "env/lib/python3.11/site-packages";
/// A name that a `RECORD` must quote. On Windows no name has a quotation mark.
const QUOTED_NAME: &str = if cfg!(windows) {
    "a,b.so"
} else {
    "a,\"b\".so"
};

/// A virtual environment in which `k` and `other` are installed, each with GPU code.
fn environment() -> Folder {
    let folder = Folder::with_code_at(&[
        &format!("{SITE}/k/lib/k.so"),
        &format!("{SITE}/k/{QUOTED_NAME}"),
        &format!("{SITE}/other/other.so"),
        &format!("{SITE}/stray/stray.so"),
        "env/bin/tool",
        "env/lib/libshared.so",
    ]);
    let record = [
        "k/lib/k.so,sha256=x,1",
        &format!(r#""k/{}",,"#, QUOTED_NAME.replace('"', r#""""#)),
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
    for name in ["/k.so", QUOTED_NAME, "/tool"] {
        assert_eq!(package_of(&statement, name), Some("K"), "{name}");
    }
    assert_eq!(package_of(&statement, "/stray.so"), None);
    assert_eq!(packages(&statement), ["K", "other"]);
}

#[track_caller]
fn assert_is_all_of_k(folder: &Folder, path: &str) {
    let statement = read(folder, path);
    assert_eq!(packages(&statement), ["K"], "{path}");
    assert!(!statement.files().is_empty(), "{path}");
    for file in statement.files() {
        assert!(file.package().is_some(), "{}", file.path());
    }
}

#[test]
fn a_part_of_an_environment_knows_its_package_and_no_other() {
    let folder = environment();
    for path in ["k", "k/", "k/lib/k.so", "k/lib/.."] {
        assert_is_all_of_k(&folder, &format!("{SITE}/{path}"));
    }
    assert_is_all_of_k(&folder, &format!("{SITE}/k/{QUOTED_NAME}"));
    assert_is_all_of_k(&folder, "env/bin");
}

#[test]
#[cfg(unix)] // Making a link takes a privilege on Windows.
fn a_file_may_be_listed_or_read_through_a_link() {
    let folder = environment();
    folder.link("env/lib64", "lib");
    folder.link("shortcut", &format!("{SITE}/k"));

    let whole = read(&folder, "env");
    assert_eq!(package_of(&whole, "/libshared.so"), Some("K"));
    assert_is_all_of_k(&folder, "env/lib64/python3.11/site-packages/k");
    assert_is_all_of_k(&folder, "shortcut/.");
}

#[test]
fn an_environment_may_be_laid_out_as_on_windows() {
    let folder = Folder::with_code_at(&["env/Scripts/tool.exe"]);
    folder.write("env/pyvenv.cfg", "");
    folder.write(
        "env/Lib/site-packages/K-1.dist-info/RECORD",
        r"..\..\Scripts\tool.exe,,",
    );
    assert_is_all_of_k(&folder, "env/Scripts");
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
#[cfg(unix)] // Making a link takes a privilege on Windows.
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
