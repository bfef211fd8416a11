//! Archives read alike whole, streamed and from disk, and a member reads as it does alone.
#![no_main]

use gpuport::Statement;
use gpuport_fuzz::properties::{read, read_with, reader_for};
use gpuport_fuzz::{cost, wrap};

const MANIFESTS: [&str; 4] = [
    "a-1.dist-info/METADATA",
    "a-1.dist-info/RECORD",
    "a-1.dist-info/WHEEL",
    "info/index.json",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, run));

fn run(data: &[u8]) {
    let alone = read(data);
    if data.starts_with(b"PK") {
        assert_same_on_disk(data, &alone);
    }

    // Wrapping is slow, so each kind is tried on an eighth of all inputs.
    match data.len() % 8 {
        0 if !alone.has_gaps() => assert_same_as_member(data, &alone),
        1 => read_as_manifests(data),
        _ => {}
    }
}

/// On disk, a zip file is read by its directory instead of from front to back.
fn assert_same_on_disk(data: &[u8], in_memory: &Statement) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, data).unwrap();

    let on_disk = reader_for(data).read_path(&file).unwrap();
    if !on_disk.has_gaps() && !in_memory.has_gaps() {
        assert_eq!(on_disk.modules().count(), in_memory.modules().count());
    }
}

fn assert_same_as_member(data: &[u8], alone: &Statement) {
    let archive = wrap::gzip(&wrap::tar(&["member"], data));
    let as_member = read_with(&reader_for(data), &archive);
    if !as_member.has_gaps() {
        assert!(as_member.modules().eq(alone.modules()));
    }
}

/// Any answer will do, if it comes without a panic.
fn read_as_manifests(data: &[u8]) {
    let package = read(&wrap::tar(&MANIFESTS, data));
    let _ = package.unchecked_dependencies();
}
