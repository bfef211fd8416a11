//! The sizes of inputs and of packages, as a user downloads them.

use crate::support::archive::{gzip, stored_zip, tar, zip};
use crate::support::folder::Folder;
use crate::support::{Source, bytes, read_bytes};
use gpuport::{InputSize, Reader, Statement};

/// It is large enough that a file on disk is not read in one call.
fn wheel() -> Vec<u8> {
    let code = bytes("field/lz4.fatbin");
    stored_zip(&[
        ("k/k.so", &code),
        ("k/padding", &vec![0; 300 << 10]),
        ("k-1.dist-info/METADATA", b"Name: k"),
    ])
}

fn input_sizes(statement: &Statement) -> Vec<u64> {
    statement
        .input_sizes()
        .iter()
        .map(InputSize::bytes)
        .collect()
}

fn archive_sizes(statement: &Statement) -> Vec<Option<u64>> {
    statement
        .packages()
        .map(|package| package.archive_size)
        .collect()
}

#[test]
fn a_wheel_has_its_own_length_wherever_it_comes_from() {
    let wheel = wheel();
    let length = wheel.len() as u64;
    let streamed = Reader::new().read_stream("input", &wheel[..]);
    for statement in [
        streamed,
        Source::Memory.read(&wheel),
        Source::Disk.read(&wheel),
    ] {
        assert_eq!(input_sizes(&statement), [length]);
        assert_eq!(archive_sizes(&statement), [Some(length)]);
    }
}

#[test]
fn a_wheel_in_another_archive_has_its_own_length() {
    let wheel = wheel();
    let outer = zip(&[("k.whl", &wheel)]);
    let statement = read_bytes(&outer);
    assert_eq!(input_sizes(&statement), [outer.len() as u64]);
    assert_eq!(archive_sizes(&statement), [Some(wheel.len() as u64)]);
}

#[test]
fn a_compressed_package_counts_as_it_is_stored() {
    let index = br#"{"name": "k", "version": "1"}"#;
    let package = gzip(&tar(&[("info/index.json", index)]));
    assert_eq!(
        archive_sizes(&read_bytes(&package)),
        [Some(package.len() as u64)]
    );
}

#[test]
fn packages_that_share_an_archive_have_no_size() {
    let site = tar(&[
        ("a-1.dist-info/METADATA", b"Name: a"),
        ("b-1.dist-info/METADATA", b"Name: b"),
    ]);
    assert_eq!(archive_sizes(&read_bytes(&site)), [None, None]);
}

#[test]
fn a_folder_has_the_total_of_its_files_and_an_installed_package_no_size() {
    let folder = Folder::with_code_at(&[]);
    folder.write("k-1.dist-info/METADATA", "Name: k");
    folder.write("k/a", "123");
    assert_eq!(input_sizes(&folder.read()), [10]);
    assert_eq!(archive_sizes(&folder.read()), [None]);
}

#[test]
fn sizes_outlast_appending_and_retaining() {
    let mut statement = Reader::new().read_bytes("a", b"1");
    statement.append(Reader::new().read_bytes("b", b"12"));
    assert_eq!(
        statement.retaining(|_| false).input_sizes(),
        [InputSize::new("a", 1), InputSize::new("b", 2)]
    );
}
