//! Valid containers around fuzzed bytes, so that mutations reach what lies behind compression and
//! checksums.

use gpuport_fatbin::EntryKind;
use gpuport_fatbin::assemble::EntryBuilder;
use gpuport_fatbin::layout::Flags;
use std::io::Write;

#[derive(Clone, Copy)]
enum Storage {
    Plain,
    Lz4,
    Zstd,
}

const STORAGES: [Storage; 3] = [Storage::Plain, Storage::Lz4, Storage::Zstd];
const TARGETS: [u32; 5] = [75, 80, 90, 100, 120];

/// A fat binary of one entry: a cubin if the payload starts like one, and PTX if not.
///
/// `choice` picks the compression and the target. Any number will do.
pub fn fat_binary(payload: &[u8], choice: usize) -> Vec<u8> {
    let storage = STORAGES[choice % STORAGES.len()];
    let sm = TARGETS[choice / STORAGES.len() % TARGETS.len()];

    let entry = if payload.starts_with(b"\x7fELF") {
        entry(EntryKind::CUBIN, sm, storage, payload).with_code_version(1, 7)
    } else {
        entry(EntryKind::PTX, sm, storage, payload).with_code_version(8, 0)
    };
    gpuport_fatbin::assemble::fat_binary(&entry.finish())
}

fn entry(kind: EntryKind, sm: u32, storage: Storage, payload: &[u8]) -> EntryBuilder {
    let (method, stream) = match storage {
        Storage::Plain => return EntryBuilder::new(kind, sm, payload),
        Storage::Lz4 => (Flags::LZ4, lz4_flex::compress(payload)),
        Storage::Zstd => (Flags::ZSTD, zstd_frame(payload)),
    };
    EntryBuilder::compressed(kind, sm, method, &stream, payload.len())
}

/// A compressed offload bundle.
pub fn compressed_bundle(plain: &[u8]) -> Vec<u8> {
    gpuport_offload::assemble::compressed_bundle(&zstd_frame(plain), plain.len())
}

/// A gzip file.
pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A tar file with the bytes under each of these names.
pub fn tar(names: &[&str], bytes: &[u8]) -> Vec<u8> {
    tar_of(names.iter().map(|&name| (name, bytes)))
}

/// A tar file of these names and contents. A name that tar cannot store is left out.
pub fn tar_of<'a>(members: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        let _ = archive.append_data(&mut header, name, bytes);
    }
    archive.into_inner().unwrap()
}

fn zstd_frame(bytes: &[u8]) -> Vec<u8> {
    const FASTEST_LEVEL: i32 = 1;
    zstd::bulk::compress(bytes, FASTEST_LEVEL).unwrap()
}
