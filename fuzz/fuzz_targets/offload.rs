//! Offload containers and kpack archives, plain and behind compression: whole and streamed
//! reads agree.
#![no_main]

use gpuport_fuzz::properties::read;
use gpuport_fuzz::{cost, wrap};
use gpuport_offload::{CodeObject, binary_entries, binary_size, bundle_entries, kpack};

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, run));

fn run(data: &[u8]) {
    if let Ok(object) = CodeObject::parse(data) {
        // Any answer will do, if it comes without a panic.
        let _ = object.kernels();
    }

    if let Ok(entries) = binary_entries(data) {
        let size = binary_size(data).unwrap();
        for entry in entries {
            assert!(entry.offset() + entry.size() <= size);
        }
    }

    // Any answers will do here too.
    let _ = kpack::contents(data);
    let _ = kpack::Reference::parse(data);

    read(data);
    if bundle_entries(data).is_ok() {
        let compressed = read(&wrap::compressed_bundle(data));
        assert!(!compressed.files().is_empty());
    }
}
