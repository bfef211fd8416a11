//! Archives read alike whole and streamed, and a member reads as it does alone.
#![no_main]

use gpuport_fuzz::{read, read_with, wrap};

const MANIFESTS: [&str; 4] =
    ["a-1.dist-info/METADATA", "a-1.dist-info/RECORD", "a-1.dist-info/WHEEL", "info/index.json"];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let alone = read(data);
    match data.len() % 8 {
        0 if !alone.has_gaps() => {
            let inside = read_with(&wrap::gzip(&wrap::tar(&["member"], data)), data.len().is_multiple_of(3));
            assert!(inside.has_gaps() || inside.modules().eq(alone.modules()));
        }
        1 => _ = read(&wrap::tar(&MANIFESTS, data)).unchecked_dependencies(),
        _ => {}
    }
});
