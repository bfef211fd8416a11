//! Assembles offload bundles for gpuport's own tests and fuzzers.
//!
//! **Not part of the public API:** this module may change in any release.

use crate::layout::{BundleEntry, BundleHeader, CompressedHeaderV3, CompressedPrefix};
use zerocopy::{FromZeros, IntoBytes};

/// A bundle of images, each given with its id.
pub fn bundle(images: &[(&str, &[u8])]) -> Vec<u8> {
    let mut header = BundleHeader::new_zeroed();
    header.magic.copy_from_slice(BundleHeader::MAGIC.as_bytes());
    header.entry_count.set(images.len() as u64);
    let mut bytes = header.as_bytes().to_vec();

    let table_size: usize = images
        .iter()
        .map(|(id, _)| size_of::<BundleEntry>() + id.len())
        .sum();
    let mut offset = bytes.len() + table_size;
    for (id, image) in images {
        let entry = BundleEntry {
            offset: (offset as u64).into(),
            size: (image.len() as u64).into(),
            id_length: (id.len() as u64).into(),
        };
        bytes.extend_from_slice(entry.as_bytes());
        bytes.extend_from_slice(id.as_bytes());
        offset += image.len();
    }

    for (_, image) in images {
        bytes.extend_from_slice(image);
    }
    bytes
}

/// A compressed bundle of version 3 around a zstd frame that decodes to `decoded_size` bytes.
pub fn compressed_bundle(frame: &[u8], decoded_size: usize) -> Vec<u8> {
    let header = CompressedHeaderV3 {
        prefix: CompressedPrefix {
            magic: CompressedPrefix::MAGIC,
            version: 3.into(),
            method: CompressedPrefix::ZSTD.into(),
        },
        stored_size: ((size_of::<CompressedHeaderV3>() + frame.len()) as u64).into(),
        decoded_size: (decoded_size as u64).into(),
        hash: [0; 8],
    };
    [header.as_bytes(), frame].concat()
}
