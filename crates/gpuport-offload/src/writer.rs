//! Removes images from a clang offload bundle, and writes the header of a compressed one.

use crate::bundle::bundle_entries;
use crate::compressed_bundle::CompressedBundle;
use crate::entry::Entry;
use crate::layout::{
    BundleEntry, BundleHeader, CompressedHeaderV2, CompressedHeaderV3, CompressedPrefix,
};
use gpuport_core::{Compression, Error, ErrorKind};
use zerocopy::{FromBytes, IntoBytes};

/// HIP maps code objects where they lie, so clang aligns them to this.
const PAGE_SIZE: u64 = 4096;

/// The bundle with only these entries. They keep their ids, their order and their alignment.
///
/// ```
/// # let bytes = gpuport_offload::assemble::bundle(&[
/// #     ("host-x86_64-unknown-linux-gnu", b""),
/// #     ("hipv4-amdgcn-amd-amdhsa--gfx90a", b"\x7fELF"),
/// #     ("hipv4-amdgcn-amd-amdhsa--gfx942", b"\x7fELF"),
/// # ]);
/// use gpuport_offload::{bundle_entries, retain_in_bundle};
///
/// let unwanted = "gfx90a".parse().ok();
/// let pruned = retain_in_bundle(&bytes, |entry| entry.label().target() != unwanted)?;
/// assert_eq!(bundle_entries(&pruned)?.len(), 2);
/// # Ok::<(), gpuport_offload::Error>(())
/// ```
pub fn retain_in_bundle(
    bundle: &[u8],
    mut keep: impl FnMut(&Entry) -> bool,
) -> Result<Vec<u8>, Error> {
    let mut rows = rows_of(bundle)?;
    rows.retain(|row| keep(&row.entry));
    if rows.is_empty() {
        let message = "an offload bundle needs at least one entry";
        return Err(Error::new(ErrorKind::InvalidValue, message));
    }

    let row_size = |row: &Row<'_>| size_of::<BundleEntry>() + row.id.len();
    let table_size = size_of::<BundleHeader>() + rows.iter().map(row_size).sum::<usize>();
    let mut bytes = vec![0; table_size];
    append_images(bundle, &mut rows, &mut bytes)?;

    let mut table = BundleHeader::MAGIC.as_bytes().to_vec();
    table.extend_from_slice(&(rows.len() as u64).to_le_bytes());
    for row in &rows {
        table.extend_from_slice(row.fields.as_bytes());
        table.extend_from_slice(row.id);
    }
    bytes[..table_size].copy_from_slice(&table);
    Ok(bytes)
}

/// An entry, with its bytes in the table.
struct Row<'a> {
    entry: Entry,
    fields: BundleEntry,
    id: &'a [u8],
}

fn rows_of(bundle: &[u8]) -> Result<Vec<Row<'_>>, Error> {
    let entries = bundle_entries(bundle)?;
    let mut table = &bundle[size_of::<BundleHeader>()..];
    let mut rows = Vec::with_capacity(entries.len());
    for entry in entries {
        let (fields, rest) = BundleEntry::read_from_prefix(table).map_err(|_| damaged())?;
        let id_length = fields.id_length.get() as usize;
        let (id, rest) = rest.split_at_checked(id_length).ok_or_else(damaged)?;
        rows.push(Row { entry, fields, id });
        table = rest;
    }
    Ok(rows)
}

/// Appends the rows' images in the order in which they lay, and points the rows at them.
fn append_images(bundle: &[u8], rows: &mut [Row<'_>], bytes: &mut Vec<u8>) -> Result<(), Error> {
    let mut in_file_order: Vec<&mut Row<'_>> = rows.iter_mut().collect();
    in_file_order.sort_by_key(|row| (row.entry.offset(), row.entry.size()));

    let mut previous_end = 0;
    for row in in_file_order {
        let start = row.entry.offset();
        let end = start + row.entry.size();
        if start == end {
            row.fields.offset.set(bytes.len() as u64);
            continue;
        }
        if start < previous_end || end > bundle.len() as u64 {
            return Err(damaged());
        }

        let alignment = 1 << (start | PAGE_SIZE).trailing_zeros();
        bytes.resize(bytes.len().next_multiple_of(alignment), 0);
        row.fields.offset.set(bytes.len() as u64);
        bytes.extend_from_slice(&bundle[start as usize..end as usize]);
        previous_end = end;
    }
    Ok(())
}

fn damaged() -> Error {
    let message = "damaged offload bundle: its images overlap, or lie beyond its end";
    Error::new(ErrorKind::Damaged, message)
}

impl CompressedBundle {
    /// A compressed bundle of this one's version and method, around another stream. That decodes
    /// to `size` bytes, whose MD5 starts with `hash`.
    ///
    /// Version 1, which HIP misreads, is not written.
    pub fn with_stream(&self, stream: &[u8], size: u64, hash: [u8; 8]) -> Result<Vec<u8>, Error> {
        let method = match self.compression {
            Compression::Zlib => CompressedPrefix::ZLIB,
            _ => CompressedPrefix::ZSTD,
        };
        let prefix = CompressedPrefix {
            magic: CompressedPrefix::MAGIC,
            version: self.version.into(),
            method: method.into(),
        };
        let stored_size = self.header_size + stream.len() as u64;

        match (
            self.version,
            u32::try_from(stored_size),
            u32::try_from(size),
        ) {
            (2, Ok(stored_size), Ok(size)) => {
                let header = CompressedHeaderV2 {
                    prefix,
                    stored_size: stored_size.into(),
                    decoded_size: size.into(),
                    hash,
                };
                Ok([header.as_bytes(), stream].concat())
            }
            (3, ..) => {
                let header = CompressedHeaderV3 {
                    prefix,
                    stored_size: stored_size.into(),
                    decoded_size: size.into(),
                    hash,
                };
                Ok([header.as_bytes(), stream].concat())
            }
            (version, ..) => {
                let message = format!("cannot write this compressed bundle in version {version}");
                Err(Error::new(ErrorKind::Unsupported, message))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assemble::{bundle, compressed_bundle};

    const HOST: (&str, &[u8]) = ("host-x86_64-unknown-linux-gnu", b"");
    const GFX90A: (&str, &[u8]) = ("hipv4-amdgcn-amd-amdhsa--gfx90a", b"first");
    const GFX942: (&str, &[u8]) = ("hipv4-amdgcn-amd-amdhsa--gfx942", b"other");

    #[test]
    fn the_other_entries_keep_their_ids_and_their_images() {
        let unwanted = "gfx90a".parse().ok();
        let bytes = bundle(&[HOST, GFX90A, GFX942]);
        let pruned = retain_in_bundle(&bytes, |entry| entry.label().target() != unwanted).unwrap();

        let entries = bundle_entries(&pruned).unwrap();
        assert!(entries[0].label().is_host());
        assert_eq!(entries[1].label().target(), "gfx942".parse().ok());
        assert_eq!(pruned[entries[1].offset() as usize..], *b"other");
    }

    #[test]
    fn a_bundle_is_never_left_without_entries() {
        let error = retain_in_bundle(&bundle(&[GFX90A]), |_| false).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidValue);
    }

    #[test]
    fn an_image_beyond_the_end_is_damage() {
        let bytes = bundle(&[GFX90A]);
        let error = retain_in_bundle(&bytes[..bytes.len() - 1], |_| true).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
    }

    #[test]
    fn the_same_stream_gives_the_same_compressed_bundle() {
        let stream = 0xFD2F_B528_u32.to_le_bytes();
        let bytes = compressed_bundle(&stream, 5000);
        let header = CompressedBundle::parse(&bytes).unwrap();
        assert_eq!(header.with_stream(&stream, 5000, [0; 8]).unwrap(), bytes);
    }
}
