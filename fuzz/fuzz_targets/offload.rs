//! Offload containers, plain and behind compression: whole and streamed reads agree.
#![no_main]

use gpuport_fuzz::{read, wrap};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    _ = gpuport_offload::CodeObject::parse(data).map(|object| object.kernels());
    if let Ok(entries) = gpuport_offload::binary_entries(data) {
        let total = gpuport_offload::binary_size(data).unwrap();
        assert!(
            entries
                .iter()
                .all(|entry| entry.offset() + entry.size() <= total)
        );
    }
    read(data);
    if gpuport_offload::bundle_entries(data).is_ok() {
        assert!(!read(&wrap::compressed_bundle(data)).files().is_empty());
    }
});
