//! Every report can be written for any input under any name, and is plain text or valid JSON.
#![no_main]

use gpuport_fuzz::properties::reader_for;
use gpuport_fuzz::reports::{self, COMMANDS};
use gpuport_fuzz::{cost, wrap};

/// The end of the input is also the name of its file.
const NAME_LENGTH: usize = 24;

libfuzzer_sys::fuzz_target!(|data: &[u8]| cost::bounded(data, check));

fn check(data: &[u8]) {
    let name = String::from_utf8_lossy(&data[data.len().saturating_sub(NAME_LENGTH)..]);
    let metadata = format!("Name: {name}\nVersion: {name}\n");
    let package = wrap::tar_of([
        ("k-1.dist-info/METADATA", metadata.as_bytes()),
        (&name, data),
    ]);

    let reader = reader_for(data).with_kernels(true);
    let statement = match data.len() / COMMANDS % 2 {
        0 => reader.read_bytes(&name, data),
        _ => reader.read_bytes("k.whl", &package),
    };
    reports::assert_is_plain(&reports::write(statement, data.len()));
}
