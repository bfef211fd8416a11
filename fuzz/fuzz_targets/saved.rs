//! A saved statement is untrusted input too, and any statement comes back as it was saved.
#![no_main]

use gpuport::Statement;
use gpuport_fuzz::properties::read;
use gpuport_fuzz::{cost, reports};

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, check));

fn check(data: &[u8]) {
    let statement = read(data);
    let saved = to_bytes(&statement);
    let opened: Statement = serde_json::from_slice(&saved).unwrap();
    assert!(opened.files() == statement.files());
    assert!(opened.host_files() == statement.host_files());

    reports::assert_is_plain(&reports::write(opened, data.len()));
}

fn to_bytes(statement: &Statement) -> Vec<u8> {
    let mut bytes = Vec::new();
    gpuport::save(statement, &mut bytes).unwrap();
    bytes
}
