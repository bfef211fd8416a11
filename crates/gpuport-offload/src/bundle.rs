//! The table of a clang offload bundle.

use crate::entry::Entry;
use crate::label::Label;
use crate::layout::{BundleEntry, BundleHeader};
use gpuport_core::{Error, ErrorKind};
use zerocopy::FromBytes;

/// The first bytes of a bundle, and the prefix of the sections that hold one in an object file.
pub const BUNDLE_MAGIC: &str = BundleHeader::MAGIC;

const MAX_ENTRIES: u64 = 4096;
const MAX_ID_LENGTH: u64 = 256;

/// Reads a bundle's table, which is all that `start` must hold.
///
/// The magic string also occurs in tools and in section names. Those give
/// [`ErrorKind::WrongFormat`].
pub fn bundle_entries(start: &[u8]) -> Result<Vec<Entry>, Error> {
    if !start.starts_with(BUNDLE_MAGIC.as_bytes()) {
        return Err(not_a_bundle());
    }
    let (header, mut table) = BundleHeader::ref_from_prefix(start).map_err(|_| cut_short())?;
    let count = header.entry_count.get();
    if !(1..=MAX_ENTRIES).contains(&count) {
        return Err(not_a_bundle());
    }

    let mut entries = Vec::new();
    for _ in 0..count {
        let offset = start.len() - table.len();
        match take_entry(&mut table) {
            Ok(entry) => entries.push(entry),
            Err(Fault::CutShort) => return Err(cut_short()),
            // Until one entry has made sense, nothing shows that the magic string starts a bundle.
            Err(Fault::Implausible) if entries.is_empty() => return Err(not_a_bundle()),
            Err(Fault::Implausible) => {
                let message = "damaged offload bundle: a bad entry in its table";
                return Err(Error::new(ErrorKind::Damaged, message).placed_at(offset as u64));
            }
        }
    }
    Ok(entries)
}

enum Fault {
    CutShort,
    Implausible,
}

/// Reads the entry that `table` starts with, and moves `table` past it.
fn take_entry(table: &mut &[u8]) -> Result<Entry, Fault> {
    let (fields, rest) = BundleEntry::ref_from_prefix(table).map_err(|_| Fault::CutShort)?;
    let id_length = fields.id_length.get();
    if id_length > MAX_ID_LENGTH {
        return Err(Fault::Implausible);
    }
    let (id, rest) = rest
        .split_at_checked(id_length as usize)
        .ok_or(Fault::CutShort)?;

    // An id is a kind of offloading, a dash and a triple.
    let id = str::from_utf8(id).map_err(|_| Fault::Implausible)?;
    let offset = fields.offset.get();
    let size = fields.size.get();
    if !id.contains('-') || offset.checked_add(size).is_none() {
        return Err(Fault::Implausible);
    }

    // Some writers count a closing NUL in the id's length.
    let id = id.trim_end_matches('\0');
    let label = Label::from_bundle_id(id);
    *table = rest;
    Ok(Entry {
        label,
        bundle_id: label.as_hip_sees(id),
        offset,
        size,
    })
}

fn not_a_bundle() -> Error {
    Error::new(ErrorKind::WrongFormat, "not an offload bundle").placed_at(0)
}

fn cut_short() -> Error {
    let message = "the offload bundle ends inside its table";
    Error::new(ErrorKind::Truncated, message).placed_at(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assemble::bundle;

    const HOST: &str = "host-x86_64-unknown-linux-gnu";
    const GFX942: &str = "hipv4-amdgcn-amd-amdhsa--gfx942";

    fn error_kind(bytes: &[u8]) -> ErrorKind {
        bundle_entries(bytes).unwrap_err().kind()
    }

    #[test]
    fn entries_say_what_their_images_are_for_and_where_they_lie() {
        let bytes = bundle(&[(HOST, b""), (GFX942, b"code")]);
        let entries = bundle_entries(&bytes).unwrap();

        assert_eq!(entries[0].label(), Label::Host);
        assert_eq!(entries[1].label().target(), "gfx942".parse().ok());
        assert_eq!(bytes[entries[1].offset() as usize..], *b"code");
        assert_eq!(entries[1].size(), 4);
    }

    #[test]
    fn a_section_name_is_not_a_bundle() {
        let name = format!("{BUNDLE_MAGIC}{GFX942}");
        assert_eq!(error_kind(name.as_bytes()), ErrorKind::WrongFormat);
    }

    #[test]
    fn a_bundle_has_at_least_one_entry() {
        assert_eq!(error_kind(&bundle(&[])), ErrorKind::WrongFormat);
    }

    #[test]
    fn a_bad_first_id_means_that_it_is_no_bundle() {
        let long_id = "a-".repeat(200);
        for id in ["nonsense", &long_id] {
            assert_eq!(error_kind(&bundle(&[(id, b"")])), ErrorKind::WrongFormat);
        }
    }

    #[test]
    fn a_bad_later_id_is_damage_at_its_entry() {
        let error = bundle_entries(&bundle(&[(HOST, b""), ("nonsense", b"")])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert_eq!(error.offset(), Some(bundle(&[(HOST, b"")]).len() as u64));
    }

    #[test]
    fn a_table_cut_anywhere_is_truncated() {
        let bytes = bundle(&[(HOST, b""), (GFX942, b"")]);
        for cut in BUNDLE_MAGIC.len()..bytes.len() {
            assert_eq!(error_kind(&bytes[..cut]), ErrorKind::Truncated, "at {cut}");
        }
    }
}
