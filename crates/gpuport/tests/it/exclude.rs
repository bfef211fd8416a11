//! Paths that the caller does not want read.

use crate::support::archive::{stored_zip, tar, zip};
use crate::support::folder::{Folder, package_of};
use crate::support::{bytes, corpus, gaps};
use gpuport::{File, Reader, Statement};

fn excluding(globs: &[&str]) -> Reader {
    let globs: Vec<String> = globs.iter().map(|&glob| glob.into()).collect();
    Reader::new().with_exclude(&globs)
}

fn paths(statement: &Statement) -> Vec<&str> {
    statement.files().iter().map(File::path_in_input).collect()
}

#[test]
fn an_excluded_folder_is_not_walked() {
    let folder = Folder::with_code_at(&["k/a.so", "k/tests/b.so", "k/tests/data/c.so"]);
    let statement = excluding(&["tests/"]).read_path(folder.path("k")).unwrap();
    assert_eq!(paths(&statement), ["a.so"]);
    assert_eq!(statement.exclusions().skipped_paths(), 1);
}

#[test]
fn members_of_every_kind_of_archive_are_skipped_even_if_damaged() {
    let code = bytes("field/lz4.fatbin");
    let cut = &code[..code.len() / 2];
    let members = [("k/tests/b.so", cut), ("k/a.so", &code)];
    let reader = excluding(&["k/tests"]);

    for archive in [zip(&members), stored_zip(&members), tar(&members)] {
        let folder = Folder::with_code_at(&[]);
        folder.write("input", &archive);
        let on_disk = reader.read_path(folder.path("input")).unwrap();

        for statement in [on_disk, reader.read_stream("input", &archive[..])] {
            assert_eq!(paths(&statement), ["k/a.so"]);
            assert_eq!(statement.exclusions().skipped_paths(), 1);
        }
    }
}

#[test]
fn a_member_of_an_ar_archive_is_skipped() {
    let reader = excluding(&["data.tar*"]);
    let statement = reader.read_path(corpus("archives/k.deb")).unwrap();
    assert!(statement.files().is_empty());
    assert_eq!(statement.packages().count(), 1);
}

#[test]
fn an_archive_that_is_cut_within_an_excluded_member_is_still_damaged() {
    let members = [("skipped", &[7; 5000][..]), ("k.so", b"lost")];
    for archive in [stored_zip(&members), tar(&members)] {
        let statement = excluding(&["skipped"]).read_bytes("input", &archive[..2000]);
        assert_ne!(gaps(&statement), "");
    }
}

#[test]
fn a_glob_for_files_spares_their_metadata() {
    let folder = Folder::with_code_at(&["lib/k.so"]);
    let record = r#"{"name": "c", "version": "2", "files": ["lib/k.so"]}"#;
    folder.write("conda-meta/c-2-0.json", record);

    let statement = excluding(&["*.json"]).read_path(folder.path("")).unwrap();
    assert_eq!(package_of(&statement, "k.so"), Some("c"));
}

#[test]
#[cfg(unix)] // Making a link takes a privilege on Windows.
fn no_link_leads_back_to_what_is_excluded() {
    let folder = Folder::with_code_at(&["lib/k.so.1"]);
    folder.link("lib64", "lib");
    folder.link("k.so", "lib/k.so.1");

    let read = |glob| excluding(&[glob]).read_path(folder.path("")).unwrap();
    assert!(read("lib").files().is_empty());
    assert_eq!(paths(&read("lib64")), ["lib/k.so.1"]);
}

#[test]
fn globs_and_counts_add_up_over_several_inputs() {
    let folder = Folder::with_code_at(&["a/one.so", "two.so"]);
    let reader = excluding(&["one.so", "two.so", "typo/"]);
    let mut statement = reader.read_path(folder.path("a")).unwrap();
    statement.append(reader.read_path(folder.path("two.so")).unwrap());

    assert!(statement.files().is_empty());
    let kept = statement.retaining(|_| true);
    assert_eq!(kept.exclusions().skipped_paths(), 2);
    assert_eq!(kept.exclusions().unmatched().collect::<Vec<_>>(), ["typo/"]);
}
