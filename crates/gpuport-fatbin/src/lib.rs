//! Reads CUDA fat binaries: every entry kind, LZ4 and zstd, and `--concat` groups.
//!
//! Listing reads headers alone; a payload is decompressed when asked for, and only as far as asked.
//!
//! ```
//! let bytes = std::fs::read("../../corpus/field/zstd.fatbin")?;
//! for stored in gpuport_fatbin::entries(&bytes)? {
//!     let (entry, payload) = stored?;
//!     let cubin = entry.decode(payload, &Default::default())?;
//!     assert_eq!((entry.target().to_string().as_str(), &cubin[..4]), ("sm_70", &b"\x7fELF"[..]));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod compression;
mod entry;

pub use entry::{Entry, EntryKind};
pub use gpuport_core::{Error, ErrorKind};

/// The first bytes of every fat binary.
pub const MAGIC: [u8; 4] = 0xBA55_ED50_u32.to_le_bytes();

/// The length of a fat binary's header.
pub const HEADER_SIZE: usize = 16;

/// Reads a fat binary's header, and gives the total length of the entries that follow it.
pub fn entries_size(start: &[u8]) -> Result<u64, Error> {
    let error = |kind, message| Err(Error::new(kind, message).at(0));
    match (
        start.split_first_chunk::<8>(),
        start.get(8..).and_then(<[u8]>::first_chunk),
    ) {
        _ if !start.starts_with(&MAGIC) => error(ErrorKind::WrongFormat, "not a fat binary"),
        (Some(([.., 1, 0, 16, 0], _)), Some(size)) => Ok(u64::from_le_bytes(*size)),
        (_, None) => error(
            ErrorKind::Truncated,
            "the fat binary ends inside its header",
        ),
        _ => error(
            ErrorKind::Unsupported,
            "a fat binary header of an unknown version or size",
        ),
    }
}

/// Each entry of the fat binary at the start of `bytes`, with its payload as stored. It ends after an error.
pub fn entries(
    bytes: &[u8],
) -> Result<impl Iterator<Item = Result<(Entry<'_>, &[u8]), Error>>, Error> {
    let end = entries_size(bytes)?.saturating_add(HEADER_SIZE as u64);
    let bytes = &bytes[..end.min(bytes.len() as u64) as usize];
    let mut next = Some(HEADER_SIZE);
    Ok(std::iter::from_fn(move || {
        let at = next.take().filter(|&at| (at as u64) < end)?;
        let stored = Entry::parse(&bytes[at..]).and_then(|entry| {
            let payload = usize::try_from(entry.stored_size())
                .ok()
                .and_then(|size| bytes[at + entry.header_size()..].get(..size));
            let payload = payload.ok_or_else(|| {
                Error::new(ErrorKind::Truncated, "the entry's payload is cut short")
            })?;
            next = Some(at + entry.header_size() + payload.len());
            Ok((entry, payload))
        });
        Some(stored.map_err(|error| error.at(at as u64)))
    }))
}
