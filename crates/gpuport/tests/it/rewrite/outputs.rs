//! Wheels, static libraries and folders, and what is left on disk when something goes wrong.

use super::support::{assert_done, images, library, machines, rewriter};
use crate::support::archive::zip;
use crate::support::folder::Folder;
use crate::support::{bytes, corpus};
use gpuport::rewrite::{Interrupt, Rewriter};
use gpuport::{ErrorKind, Progress, Reader};
use sha2::{Digest, Sha256};
use std::fs;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

const RECORD: &str = "k-1.dist-info/RECORD";
const OLD_RECORD: &str = "k/libk.so,sha256=old,1\nk/a.py,sha256=same,2\nk-1.dist-info/RECORD,,\n";

fn code() -> Vec<u8> {
    library(&[&bytes("driver/files/packed13.5-none-sass.fatbin")])
}

fn wheel() -> Vec<u8> {
    zip(&[
        (RECORD, OLD_RECORD.as_bytes()),
        ("k/libk.so", &code()),
        ("k/a.py", b"a\n"),
    ])
}

fn folder_with(path: &str, contents: &[u8]) -> Folder {
    let folder = Folder::with_code_at(&[]);
    folder.write(path, contents);
    folder
}

fn site() -> Folder {
    let folder = folder_with("in/k/libk.so", &code());
    folder.write("in/k/a.py", "a\n");
    folder.write(&format!("in/{RECORD}"), OLD_RECORD);
    folder
}

fn prune(folder: &Folder, input: &str, output: &str) {
    let result = rewriter("h100").prune(&folder.path(input), Some(&folder.path(output)));
    assert_done(&result.unwrap());
}

fn names_in(folder: &Path) -> Vec<String> {
    let name = |entry: fs::DirEntry| entry.file_name().into_string().unwrap();
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().flatten().map(name).collect();
    names.sort();
    names
}

fn member(archive: &[u8], name: &str) -> Vec<u8> {
    let mut archive = zip::ZipArchive::new(Cursor::new(archive)).unwrap();
    let mut contents = Vec::new();
    let mut member = archive.by_name(name).unwrap();
    member.read_to_end(&mut contents).unwrap();
    contents
}

fn record_for(library: &[u8]) -> String {
    let hash = data_encoding::BASE64URL_NOPAD.encode(&Sha256::digest(library));
    OLD_RECORD.replace("old,1", &format!("{hash},{}", library.len()))
}

#[test]
fn a_wheel_gets_a_record_of_its_new_contents() {
    let folder = folder_with("k.whl", &wheel());
    prune(&folder, "k.whl", "out/");
    let output = fs::read(folder.path("out/k.whl")).unwrap();

    let library = member(&output, "k/libk.so");
    assert_eq!(images(&library), ["cubin sm_90"]);
    assert_eq!(member(&output, RECORD), record_for(&library).as_bytes());
    assert_eq!(member(&output, "k/a.py"), b"a\n");
}

#[test]
fn pruning_a_wheel_twice_changes_nothing() {
    let folder = folder_with("k.whl", &wheel());
    prune(&folder, "k.whl", "once.whl");
    prune(&folder, "once.whl", "twice.whl");
    let read = |name| fs::read(folder.path(name)).unwrap();
    assert!(read("once.whl") == read("twice.whl"));
}

#[test]
fn an_installed_package_gets_a_record_of_its_new_contents() {
    let folder = site();
    prune(&folder, "in", "out");
    let library = fs::read(folder.path("out/k/libk.so")).unwrap();
    let record = fs::read_to_string(folder.path("out").join(RECORD)).unwrap();

    assert_eq!(images(&library), ["cubin sm_90"]);
    assert_eq!(record, record_for(&library));
}

#[test]
fn a_static_library_keeps_its_length() {
    let folder = folder_with("k.lib", &bytes("hosts/embed.lib"));
    prune(&folder, "k.lib", "out.lib");
    let output = fs::read(folder.path("out.lib")).unwrap();
    assert_eq!(output.len(), bytes("hosts/embed.lib").len());
    assert!(!images(&output).contains(&"cubin sm_70".into()));
}

#[test]
fn an_archive_that_cannot_be_rewritten_is_an_error_alone_and_skipped_in_a_folder() {
    let error = rewriter("a100").prune(&corpus("archives/k.tar.gz"), None);
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Unsupported);

    let folder = folder_with("in/k.tar.gz", &bytes("archives/k.tar.gz"));
    let result = rewriter("a100").prune(&folder.path("in"), None).unwrap();
    assert_eq!(result.skipped.len(), 1);
}

#[test]
#[cfg(unix)] // Making a link takes a privilege on Windows.
fn links_stay_links_and_never_lead_back_to_the_input() {
    let folder = site();
    folder.write("elsewhere.so", code());
    folder.link("in/k/relative.so", "libk.so");
    folder.link(
        "in/k/absolute.so",
        folder.path("in/k/libk.so").to_str().unwrap(),
    );
    folder.link("in/k/outside.so", "../../elsewhere.so");
    prune(&folder, "in", "out");

    assert!(folder.path("out/k/relative.so").is_symlink());
    for name in ["relative.so", "absolute.so", "outside.so"] {
        let library = fs::read(folder.path("out/k").join(name)).unwrap();
        assert_eq!(images(&library), ["cubin sm_90"], "{name}");
    }
    assert!(fs::read(folder.path("elsewhere.so")).unwrap() == code());
}

#[test]
fn the_output_may_not_be_the_input_or_inside_it() {
    let folder = site();
    let forcing = rewriter("h100").with_overwrite(true);
    for (input, output) in [("in/k/libk.so", "in/k"), ("in", "in"), ("in", "in/new/out")] {
        let error = forcing.prune(&folder.path(input), Some(&folder.path(output)));
        assert_eq!(
            error.unwrap_err().kind(),
            ErrorKind::InvalidValue,
            "{output}"
        );
    }
}

#[test]
fn a_refusal_leaves_nothing() {
    let folder = site();
    for input in ["in", "in/k/libk.so"] {
        let result = rewriter("t4").repair(&folder.path(input), Some(&folder.path("new/out")));
        assert!(result.unwrap().is_refused());
        assert_eq!(names_in(folder.root.path()), ["in"]);
    }
}

#[test]
fn a_damaged_wheel_leaves_nothing() {
    let wheel = wheel();
    let folder = folder_with("k.whl", &wheel[..wheel.len() / 2]);
    let result = rewriter("h100").prune(&folder.path("k.whl"), Some(&folder.path("out.whl")));
    assert_eq!(result.unwrap_err().kind(), ErrorKind::Truncated);
    assert_eq!(names_in(folder.root.path()), ["k.whl"]);
}

/// Interrupts the work once it has come so far.
#[derive(Default)]
struct StopAt {
    last: u64,
    expected: AtomicU64,
    done: AtomicU64,
    interrupt: Interrupt,
}

impl Progress for StopAt {
    fn expect(&self, bytes: u64) {
        self.expected.fetch_add(bytes, SeqCst);
    }

    fn advance(&self, bytes: u64) {
        if self.done.fetch_add(bytes, SeqCst) + bytes > self.last {
            self.interrupt.request();
        }
    }
}

fn stopping_at(last: u64) -> (Arc<StopAt>, Rewriter) {
    let progress = Arc::new(StopAt {
        last,
        ..StopAt::default()
    });
    let reader = Reader::new().with_progress(progress.clone());
    let rewriter = Rewriter::new(reader, &machines("h100"));
    let rewriter = rewriter.with_interrupt(progress.interrupt.clone());
    (progress, rewriter)
}

#[test]
fn an_interrupt_at_any_point_leaves_nothing() {
    let folder = site();
    folder.write("in/k.whl", wheel());
    for input in ["in", "in/k/libk.so", "in/k.whl"].map(|path| folder.path(path)) {
        let (progress, rewriter) = stopping_at(u64::MAX);
        let elsewhere = tempfile::tempdir().unwrap();
        rewriter.prune(&input, Some(elsewhere.path())).unwrap();
        let total = progress.expected.load(SeqCst);
        assert_eq!(progress.done.load(SeqCst), total);

        for last in (0..total).step_by(total as usize / 12).chain([total - 1]) {
            let (_, rewriter) = stopping_at(last);
            assert!(rewriter.prune(&input, Some(&folder.path("out"))).is_err());
            assert_eq!(names_in(folder.root.path()), ["in"]);
        }
    }
}
