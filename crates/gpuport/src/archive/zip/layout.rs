//! The records of a zip file, as PKWARE's APPNOTE.TXT lays them out.

use zerocopy::little_endian::{U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes};

pub(super) type Signature = [u8; 4];

/// The record that `bytes` start with; `None` if they are too few.
pub(super) fn parse<Record: FromBytes>(bytes: &[u8]) -> Option<Record> {
    let (record, _) = Record::read_from_prefix(bytes).ok()?;
    Some(record)
}

/// Comes before each member's name, extra fields and data (section 4.3.7).
#[derive(Default, FromBytes, Immutable, IntoBytes)]
#[repr(C)]
pub(super) struct LocalHeader {
    pub(super) signature: Signature,
    pub(super) version_needed: U16,
    pub(super) flags: U16,
    pub(super) method: U16,
    pub(super) modified: U32,
    pub(super) crc: U32,
    pub(super) stored_size: U32,
    pub(super) size: U32,
    pub(super) name_length: U16,
    pub(super) extra_length: U16,
}

impl LocalHeader {
    pub(super) const SIGNATURE: Signature = *b"PK\x03\x04";
    pub(super) const IS_ENCRYPTED: u16 = 1;
    /// The checksum and sizes here are zero, and a data descriptor follows the data.
    pub(super) const HAS_DESCRIPTOR: u16 = 1 << 3;

    pub(super) fn has(&self, flag: u16) -> bool {
        self.flags.get() & flag != 0
    }

    /// Its length with the name and the extra fields.
    pub(super) fn full_length(&self) -> u64 {
        size_of::<Self>() as u64 + u64::from(self.name_length) + u64::from(self.extra_length)
    }
}

/// Starts each extra field (section 4.5.1).
#[derive(FromBytes, Immutable, IntoBytes)]
#[repr(C)]
pub(super) struct ExtraHeader {
    pub(super) id: U16,
    pub(super) length: U16,
}

/// The extra field that replaces a local header's sizes (section 4.5.3).
#[derive(FromBytes, Immutable, IntoBytes)]
#[repr(C)]
pub(super) struct Zip64Sizes {
    pub(super) size: U64,
    pub(super) stored_size: U64,
}

impl Zip64Sizes {
    pub(super) const ID: u16 = 1;
}

/// A data descriptor may start with this (section 4.3.9.3).
pub(super) const DESCRIPTOR_SIGNATURE: Signature = *b"PK\x07\x08";

/// Follows the data of a member whose writer could not seek back (section 4.3.9).
///
/// `Size` is [`U32`], or [`U64`] for Zip64.
#[derive(FromBytes, Immutable, IntoBytes)]
#[repr(C)]
pub(super) struct DataDescriptor<Size> {
    pub(super) crc: U32,
    pub(super) stored_size: Size,
    pub(super) size: Size,
}

/// One entry of the central directory (section 4.3.12).
#[derive(Default, FromBytes, Immutable, IntoBytes)]
#[repr(C)]
pub(super) struct DirectoryEntry {
    pub(super) signature: Signature,
    pub(super) version_made_by: U16,
    pub(super) version_needed: U16,
    pub(super) flags: U16,
    pub(super) method: U16,
    pub(super) modified: U32,
    pub(super) crc: U32,
    pub(super) stored_size: U32,
    pub(super) size: U32,
    pub(super) name_length: U16,
    pub(super) extra_length: U16,
    pub(super) comment_length: U16,
    pub(super) disk: U16,
    pub(super) internal_attributes: U16,
    pub(super) external_attributes: U32,
    pub(super) header_offset: U32,
}

impl DirectoryEntry {
    pub(super) const SIGNATURE: Signature = *b"PK\x01\x02";

    /// Its length with the name, the extra fields and the comment.
    pub(super) fn full_length(&self) -> u64 {
        size_of::<Self>() as u64
            + u64::from(self.name_length)
            + u64::from(self.extra_length)
            + u64::from(self.comment_length)
    }
}

/// Ends the central directory, and so the archive (section 4.3.16).
#[derive(Default, FromBytes, Immutable, IntoBytes)]
#[repr(C)]
pub(super) struct DirectoryEnd {
    pub(super) signature: Signature,
    pub(super) disk: U16,
    pub(super) directory_disk: U16,
    pub(super) entries_on_disk: U16,
    pub(super) entries: U16,
    pub(super) directory_size: U32,
    pub(super) directory_offset: U32,
    pub(super) comment_length: U16,
}

impl DirectoryEnd {
    pub(super) const SIGNATURE: Signature = *b"PK\x05\x06";

    /// Its length with the comment.
    pub(super) fn full_length(&self) -> u64 {
        size_of::<Self>() as u64 + u64::from(self.comment_length)
    }
}

/// The compression methods that are read (section 4.4.5).
pub(super) mod method {
    pub(crate) const STORED: u16 = 0;
    pub(crate) const DEFLATE: u16 = 8;
    pub(crate) const BZIP2: u16 = 12;
    pub(crate) const ZSTD: u16 = 93;
    pub(crate) const XZ: u16 = 95;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_have_the_sizes_of_the_specification() {
        assert_eq!(size_of::<LocalHeader>(), 30);
        assert_eq!(size_of::<DataDescriptor<U32>>(), 12);
        assert_eq!(size_of::<DataDescriptor<U64>>(), 20);
        assert_eq!(size_of::<DirectoryEntry>(), 46);
        assert_eq!(size_of::<DirectoryEnd>(), 22);
    }
}
