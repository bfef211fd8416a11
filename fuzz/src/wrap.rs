//! Valid containers around fuzzed bytes, so that mutations reach what lies behind compression and checksums.

use std::io::Write;

/// A fat binary of one entry, whose kind follows from the payload. `choice` picks the compression and the label.
pub fn fat_binary(payload: &[u8], choice: usize) -> Vec<u8> {
    let (flags, mut stored) = match choice % 3 {
        0 => (0_u64, payload.to_vec()),
        1 => (0x2000, lz4_flex::compress(payload)),
        _ => (0x8000, zstd::bulk::compress(payload, 1).unwrap()),
    };
    let (length, size) = if flags == 0 {
        (0, 0)
    } else {
        (stored.len() as u32, payload.len() as u64)
    };
    stored.resize(stored.len().next_multiple_of(8), 0);
    let (kind, version) = if payload.starts_with(b"\x7fELF") {
        (2, [7, 0, 1, 0])
    } else {
        (1, [0, 0, 8, 0])
    };
    let target = [75_u32, 80, 90, 100, 120][choice / 3 % 5];
    let parts: [&[u8]; 13] = [
        b"\x50\xed\x55\xba\x01\0\x10\0",
        &(64 + stored.len() as u64).to_le_bytes(),
        &[kind, 0, 1, 1, 64, 0, 0, 0],
        &(stored.len() as u64).to_le_bytes(),
        &length.to_le_bytes(),
        &[0; 4],
        &version,
        &target.to_le_bytes(),
        &[0; 8],
        &(flags | 0x11).to_le_bytes(),
        &[0; 8],
        &size.to_le_bytes(),
        &stored,
    ];
    parts.concat()
}

/// A compressed offload bundle of version 3.
pub fn compressed_bundle(plain: &[u8]) -> Vec<u8> {
    let stream = zstd::bulk::compress(plain, 1).unwrap();
    let sizes = [32 + stream.len() as u64, plain.len() as u64, 0]
        .map(u64::to_le_bytes)
        .concat();
    [&b"CCOB\x03\0\x01\0"[..], &sizes, &stream].concat()
}

/// A gzip file.
pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A tar file with the bytes under each of these names.
pub fn tar(names: &[&str], bytes: &[u8]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for name in names {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        archive.append_data(&mut header, name, bytes).unwrap();
    }
    archive.into_inner().unwrap()
}
