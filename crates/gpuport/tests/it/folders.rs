//! Folders: order, links, special files and installed packages.

use crate::support::folder::{Folder, package_of};
use crate::support::{assert_same, corpus};
use gpuport::Reader;

#[test]
fn files_are_listed_in_the_order_of_their_paths() {
    let folder = Folder::with_code_at(&["site/stray.so", "libc.so.1", "site/a/k.so"]);
    assert_eq!(
        folder.paths(&folder.read()),
        ["libc.so.1", "site/a/k.so", "site/stray.so"]
    );
}

#[test]
#[cfg(unix)] // Making a link takes a privilege on Windows.
fn a_file_is_listed_once_under_its_real_name() {
    // Both links come before what they point to, in the order of paths.
    let folder = Folder::with_code_at(&["lib/libc.so.1"]);
    folder.link("a64", "lib");
    folder.link("lib/libc.so", "libc.so.1");

    assert_eq!(folder.paths(&folder.read()), ["lib/libc.so.1"]);
}

#[test]
#[cfg(unix)] // Making a link takes a privilege on Windows.
fn links_that_lead_nowhere_or_in_a_circle_are_passed_over() {
    let folder = Folder::with_code_at(&["lib/k.so"]);
    folder.link("lib/parent", "..");
    folder.link("dangling", "nowhere");
    folder.link("itself", "itself");

    let statement = folder.read();
    assert_eq!(crate::support::gaps(&statement), "");
    assert_eq!(folder.paths(&statement), ["lib/k.so"]);
}

#[test]
#[cfg(unix)] // Windows keeps its pipes and devices out of folders.
fn a_special_file_is_a_gap() {
    use crate::support::assert_gap;
    use gpuport::ErrorKind;
    use std::os::unix::net::UnixListener;

    let folder = Folder::with_code_at(&["k.so"]);
    let _socket = UnixListener::bind(folder.root.path().join("socket")).unwrap();

    let statement = folder.read();
    assert_eq!(folder.paths(&statement), ["k.so", "socket"]);
    assert_gap(
        &statement,
        "/socket",
        ErrorKind::Unsupported,
        "not a regular file",
    );
}

#[test]
fn a_file_belongs_to_the_package_whose_record_lists_it() {
    let folder = Folder::with_code_at(&["lib/libc.so.1", "lib/site/a/k.so", "lib/site/stray.so"]);
    let pip_record = "a/k.so,sha256=x,1\r\n";
    let conda_record = r#"{"name": "c", "version": "2", "files": ["lib/libc.so.1"]}"#;
    folder.write("lib/site/a-1.0.dist-info/RECORD", pip_record);
    folder.write("conda-meta/c-2-0.json", conda_record);

    let statement = folder.read();
    assert_eq!(package_of(&statement, "/k.so"), Some("a"));
    assert_eq!(package_of(&statement, "/libc.so.1"), Some("c"));
    assert_eq!(package_of(&statement, "/stray.so"), None);
}

#[test]
fn the_statement_is_the_same_at_any_number_of_threads() {
    let read_corpus = |jobs| {
        let reader = Reader::new().with_kernels(true).with_jobs(jobs);
        reader.read_path(corpus("")).unwrap()
    };
    assert_same(&read_corpus(1), &read_corpus(5));
}
