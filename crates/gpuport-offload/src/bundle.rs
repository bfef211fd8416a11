//! Clang offload bundles, plain and compressed.

use crate::{Entry, Error, ErrorKind, Label, error, field};
use gpuport_core::Compression;

/// The first bytes of a bundle, and the prefix of the sections that hold one in an object file.
pub const BUNDLE_MAGIC: &str = "__CLANG_OFFLOAD_BUNDLE__";
/// The first bytes of a compressed bundle.
pub const COMPRESSED_BUNDLE_MAGIC: [u8; 4] = *b"CCOB";

const MAX_ENTRIES: u64 = 4096;
const MAX_ID_LENGTH: u64 = 256;

/// Reads a bundle's table, which is all that `start` must hold.
///
/// The magic string also occurs in tools and in section names; those give [`ErrorKind::WrongFormat`].
pub fn bundle_entries(start: &[u8]) -> Result<Vec<Entry>, Error> {
    let not_one = || error(ErrorKind::WrongFormat, "not an offload bundle");
    let cut = || {
        error(
            ErrorKind::Truncated,
            "the offload bundle ends inside its table",
        )
    };
    if !start.starts_with(BUNDLE_MAGIC.as_bytes()) {
        return Err(not_one());
    }
    let count = Some(field::<8>(start, 24).ok_or_else(cut)?)
        .filter(|count| (1..=MAX_ENTRIES).contains(count));
    let (mut at, mut entries) = (32, Vec::new());
    for _ in 0..count.ok_or_else(not_one)? {
        let [offset, size, id_length] =
            [0, 8, 16].map(|within| field::<8>(start, at + within).ok_or_else(cut));
        let (offset, size, id_length) = (offset?, size?, id_length?.min(MAX_ID_LENGTH + 1));
        let id = start.get(at as usize + 24..(at + 24 + id_length) as usize);
        match id.map(std::str::from_utf8) {
            Some(Ok(id))
                if id.contains('-')
                    && id_length <= MAX_ID_LENGTH
                    && offset.checked_add(size).is_some() =>
            {
                entries.push(Entry {
                    label: Label::from_bundle_id(id),
                    offset,
                    size,
                });
            }
            None if id_length <= MAX_ID_LENGTH => return Err(cut()),
            _ if entries.is_empty() => return Err(not_one()),
            _ => {
                return Err(error(
                    ErrorKind::Damaged,
                    "damaged offload bundle: a bad entry in its table",
                )
                .at(at));
            }
        }
        at += 24 + id_length;
    }
    Ok(entries)
}

/// The header of a compressed bundle. One stream follows it, which decodes to a plain bundle.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CompressedBundle {
    /// How it is compressed.
    pub compression: Compression,
    /// The length of this header.
    pub header_size: u64,
    /// The length of the header and the stream. Version 1 does not state it.
    pub stored_size: Option<u64>,
    /// The length of the plain bundle.
    pub size: u64,
}

impl CompressedBundle {
    /// Reads the header from at least 36 bytes, and checks that the stream that it announces follows.
    pub fn parse(start: &[u8]) -> Result<Self, Error> {
        let (header_size, stored_size, size) = match field::<2>(start, 4) {
            _ if !start.starts_with(&COMPRESSED_BUNDLE_MAGIC) => (0, None, None),
            Some(1) => (20, None, field::<4>(start, 8)),
            Some(2) => (24, field::<4>(start, 8), field::<4>(start, 12)),
            Some(3) => (32, field::<8>(start, 8), field::<8>(start, 16)),
            _ => (0, None, None),
        };
        let compression = match (field::<2>(start, 6), start.get(header_size as usize..)) {
            (Some(0), Some([0x78, ..])) => Some(Compression::Zlib),
            (Some(1), Some([0x28, 0xb5, 0x2f, 0xfd, ..])) => Some(Compression::Zstd),
            _ => None,
        };
        match compression
            .zip(size)
            .filter(|_| stored_size.is_none_or(|stored| stored > header_size))
        {
            Some((compression, size)) => Ok(Self {
                compression,
                header_size,
                stored_size,
                size,
            }),
            None => Err(error(
                ErrorKind::WrongFormat,
                "not a compressed offload bundle of a known version",
            )),
        }
    }
}
