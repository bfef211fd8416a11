//! Assembles offload bundles and kpack archives for gpuport's own tests and fuzzers.
//!
//! **Not part of the public API:** this module may change in any release.

use crate::layout::{BundleEntry, BundleHeader, CompressedHeaderV3, CompressedPrefix, KpackHeader};
use serde::Serialize;
use std::collections::BTreeMap;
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

/// An uncompressed kpack archive of code objects, each given with its key and its target.
pub fn kpack_archive(objects: &[(&str, &str, &[u8])]) -> Vec<u8> {
    #[derive(Serialize)]
    struct Item {
        ordinal: usize,
    }

    let mut code = Vec::new();
    let mut toc: BTreeMap<&str, BTreeMap<&str, Item>> = BTreeMap::new();
    for (ordinal, (key, target, object)) in objects.iter().enumerate() {
        toc.entry(key).or_default().insert(target, Item { ordinal });
        code.extend_from_slice(object);
    }

    let header = KpackHeader {
        magic: KpackHeader::MAGIC,
        version: 1.into(),
        contents_offset: (KpackHeader::CODE_OFFSET + code.len() as u64).into(),
    };
    let mut bytes = header.as_bytes().to_vec();
    bytes.resize(KpackHeader::CODE_OFFSET as usize, 0);
    [bytes, code, message_pack(&BTreeMap::from([("toc", toc)]))].concat()
}

/// The contents of a library's `.rocm_kpack_ref` section.
pub fn kpack_reference(library: &str, search_paths: &[&str]) -> Vec<u8> {
    #[derive(Serialize)]
    struct Reference<'a> {
        kernel_name: &'a str,
        kpack_search_paths: &'a [&'a str],
    }
    message_pack(&Reference {
        kernel_name: library,
        kpack_search_paths: search_paths,
    })
}

fn message_pack(value: &impl Serialize) -> Vec<u8> {
    // Maps and strings always encode.
    rmp_serde::to_vec_named(value).unwrap_or_default()
}
