//! A description reads the same in UTF-16, and a profile never fails a shader for a feature that it
//! does not list.
#![no_main]

use gpuport::{Coverage, ReasonCode, Statement, Verdict};
use gpuport_fuzz::cost;
use std::sync::LazyLock;

static SHADERS: LazyLock<Statement> = LazyLock::new(|| {
    gpuport::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/spirv")).unwrap()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, run));

fn run(data: &[u8]) {
    let Ok(devices) = gpuport::read_devices(data) else {
        return;
    };
    assert_eq!(gpuport::read_devices(&to_utf16(data)).unwrap(), devices);

    for device in devices {
        let coverage = device.coverage();
        let verdict = SHADERS.check(&device.into());
        if coverage == Coverage::Promise {
            assert_only_the_version_fails_for_certain(&verdict);
        }
    }
}

/// As PowerShell writes a file: little-endian, with a byte order mark.
fn to_utf16(data: &[u8]) -> Vec<u8> {
    let text = format!("\u{feff}{}", gpuport::decode_text(data));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn assert_only_the_version_fails_for_certain(verdict: &Verdict<'_>) {
    for judged in verdict.files().iter().flat_map(|file| file.modules()) {
        for reason in judged.verdict.reasons() {
            if reason.is_certain() {
                assert_eq!(reason.code(), ReasonCode::SpirvTooNew);
            }
        }
    }
}
