//! The start of a payload is the start of the whole, and whole and streamed reads agree.
#![no_main]

use gpuport_fatbin::Entry;
use gpuport_fatbin::compression::decode_start;
use gpuport_fuzz::properties::{limits, read};
use gpuport_fuzz::{cost, wrap};

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, run));

fn run(data: &[u8]) {
    if data.starts_with(&gpuport_fatbin::MAGIC) {
        check(data);
    } else {
        check(&wrap::fat_binary(data, data.len() / 8));
    }
}

fn check(fat_binary: &[u8]) {
    if let Ok(entries) = gpuport_fatbin::entries(fat_binary) {
        for (entry, stored) in entries.flatten() {
            read_header(&entry);
            assert_start_matches_whole(&entry, stored);
        }
    }
    read(fat_binary);
}

/// Any answer will do, if it comes without a panic.
fn read_header(entry: &Entry<'_>) {
    let _ = entry.image();
    let _ = entry.members();
    let _ = entry.identifier();
    let _ = entry.options();
    let _ = entry.compat();
}

fn assert_start_matches_whole(entry: &Entry<'_>, stored: &[u8]) {
    let Ok(whole) = entry.decode(stored, &limits()) else {
        return;
    };
    let half = whole.len() / 2;
    let unpadded = &stored[..entry.unpadded_size() as usize];

    let start = decode_start(entry.compression(), unpadded, half).unwrap();
    assert_eq!(*start, whole[..half]);
}
