//! Progress is reported in bytes of the input as it is stored.

use crate::support::archive::{gzip, stored_zip, tar};
use crate::support::bytes;
use gpuport::{Progress, Reader};
use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Default)]
struct Counter {
    expected: AtomicU64,
    done: AtomicU64,
}

impl Progress for Counter {
    fn expect(&self, bytes: u64) {
        self.expected.fetch_add(bytes, Ordering::Relaxed);
    }

    fn advance(&self, bytes: u64) {
        self.done.fetch_add(bytes, Ordering::Relaxed);
    }
}

/// All that was reported during one read.
struct Reported {
    expected: usize,
    done: usize,
}

fn reported_by(read: impl FnOnce(Reader)) -> Reported {
    let counter = Arc::new(Counter::default());
    read(Reader::new().with_progress(counter.clone()));
    Reported {
        expected: counter.expected.load(Ordering::Relaxed) as usize,
        done: counter.done.load(Ordering::Relaxed) as usize,
    }
}

/// What is reported for a file on disk, by a reader with these further options.
fn reported_for_file(contents: &[u8], options: impl FnOnce(Reader) -> Reader) -> Reported {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input");
    fs::write(&path, contents).unwrap();
    reported_by(|reader| {
        options(reader).read_path(path).unwrap();
    })
}

fn small_file() -> Vec<u8> {
    bytes("field/lz4.fatbin")
}

/// Too large to be read in one call.
fn large_file() -> Vec<u8> {
    [vec![0xaa; 1 << 20], small_file()].concat()
}

#[test]
fn a_file_counts_with_its_size_however_it_is_read() {
    let compressed = gzip(&tar(&[("member", &large_file())]));
    for (name, contents) in [
        ("a small file", small_file()),
        ("a large file", large_file()),
        ("a compressed archive", compressed),
    ] {
        for mapping in [false, true] {
            let reported = reported_for_file(&contents, |reader| reader.with_mapping(mapping));
            assert_eq!(
                reported.expected,
                contents.len(),
                "{name}, mapping {mapping}"
            );
            assert_eq!(reported.done, contents.len(), "{name}, mapping {mapping}");
        }
    }
}

#[test]
fn a_zip_file_advances_by_its_members_and_never_past_its_size() {
    let member = large_file();
    let archive = stored_zip(&[("a", &member), ("b", &member)]);

    let Reported { expected, done } = reported_for_file(&archive, |reader| reader.with_jobs(2));
    assert_eq!(expected, archive.len());
    assert!(done >= 2 * member.len(), "only {done} bytes were reported");
    assert!(done <= expected, "{done} of {expected} bytes were reported");
}

#[test]
fn a_folder_counts_with_all_of_its_files() {
    let folder = tempfile::tempdir().unwrap();
    let mut total = 0;
    for (name, contents) in [
        ("small", small_file()),
        ("large", large_file()),
        ("without-gpu-code", b"text".to_vec()),
    ] {
        total += contents.len();
        fs::write(folder.path().join(name), contents).unwrap();
    }

    let reported = reported_by(|reader| {
        reader.with_jobs(2).read_path(folder.path()).unwrap();
    });
    assert_eq!(reported.expected, total);
    assert_eq!(reported.done, total);
}

#[test]
fn a_stream_advances_with_no_size_to_expect() {
    let contents = large_file();
    let reported = reported_by(|reader| {
        reader.read_stream("input", contents.as_slice());
    });
    assert_eq!(reported.expected, 0);
    assert_eq!(reported.done, contents.len());
}
