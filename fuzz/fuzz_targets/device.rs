//! A description reads the same in UTF-16, and a promise never fails a shader for a missing feature.
#![no_main]

use gpuport::{Coverage, ReasonCode, Statement};
use std::sync::LazyLock;

static SHADERS: LazyLock<Statement> = LazyLock::new(|| {
    gpuport::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/spirv")).unwrap()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Ok(devices) = gpuport::read_devices(data) else {
        return;
    };
    let utf16: Vec<u8> = format!("\u{feff}{}", gpuport::decode_text(data))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(gpuport::read_devices(&utf16).unwrap(), devices);
    for device in devices {
        let is_promise = device.coverage() == Coverage::Promise;
        let verdict = SHADERS.check(&device.into());
        let mut reasons = verdict
            .files()
            .iter()
            .flat_map(|file| file.modules())
            .flat_map(|each| each.verdict.reasons());
        assert!(
            !is_promise
                || reasons
                    .all(|reason| !reason.is_certain() || reason.code() == ReasonCode::SpirvTooNew)
        );
    }
});
