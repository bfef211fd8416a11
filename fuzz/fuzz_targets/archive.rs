//! Archives read alike whole, streamed and from disk, and a member reads as it does alone.
#![no_main]

use gpuport_fuzz::{limits, read, read_with, wrap};

const MANIFESTS: [&str; 4] = [
    "a-1.dist-info/METADATA",
    "a-1.dist-info/RECORD",
    "a-1.dist-info/WHEEL",
    "info/index.json",
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let alone = read(data);
    if data.starts_with(b"PK") {
        // On disk, a zip file is read by its directory instead of from front to back.
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, data).unwrap();
        let reader = gpuport::Reader::new()
            .with_limits(limits())
            .with_kernels(data.len().is_multiple_of(3));
        let on_disk = reader.read_path(&file).unwrap();
        assert!(
            on_disk.has_gaps()
                || alone.has_gaps()
                || on_disk.modules().count() == alone.modules().count()
        );
    }
    match data.len() % 8 {
        0 if !alone.has_gaps() => {
            let inside = read_with(
                &wrap::gzip(&wrap::tar(&["member"], data)),
                data.len().is_multiple_of(3),
            );
            assert!(inside.has_gaps() || inside.modules().eq(alone.modules()));
        }
        1 => _ = read(&wrap::tar(&MANIFESTS, data)).unchecked_dependencies(),
        _ => {}
    }
});
