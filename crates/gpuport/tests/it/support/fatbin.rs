//! Editing fat binaries by the names of their fields.
//!
//! The layout is written out here apart from the reader's, so that a mistake there is not repeated.

use std::ops::Range;

const HEADER_SIZE: usize = 16;

/// A little-endian number in the header of a fat binary, or of its first entry.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Field {
    Magic,
    /// The bytes of all entries together.
    EntriesSize,
    EntryKind,
    EntryHeaderSize,
    EntryStoredSize,
    EntryDecodedSize,
}

impl Field {
    pub(crate) fn range(self) -> Range<usize> {
        let in_entry = |field: Range<usize>| HEADER_SIZE + field.start..HEADER_SIZE + field.end;
        match self {
            Self::Magic => 0..4,
            Self::EntriesSize => 8..16,
            Self::EntryKind => in_entry(0..2),
            Self::EntryHeaderSize => in_entry(4..8),
            Self::EntryStoredSize => in_entry(8..16),
            Self::EntryDecodedSize => in_entry(56..64),
        }
    }

    pub(crate) fn get(self, fat_binary: &[u8]) -> u64 {
        let field = &fat_binary[self.range()];
        let mut bytes = [0; 8];
        bytes[..field.len()].copy_from_slice(field);
        u64::from_le_bytes(bytes)
    }

    pub(crate) fn set(self, fat_binary: &mut [u8], value: u64) {
        let field = &mut fat_binary[self.range()];
        field.copy_from_slice(&value.to_le_bytes()[..field.len()]);
    }
}

/// Changes one bit of the magic number of the fat binary that these bytes start with.
pub(crate) fn damage_magic(fat_binary: &mut [u8]) {
    let magic = Field::Magic.get(fat_binary);
    Field::Magic.set(fat_binary, magic ^ 1);
}

/// The stored bytes of the first image.
pub(crate) fn first_payload(fat_binary: &mut [u8]) -> &mut [u8] {
    let start = HEADER_SIZE + Field::EntryHeaderSize.get(fat_binary) as usize;
    let size = Field::EntryStoredSize.get(fat_binary) as usize;
    &mut fat_binary[start..start + size]
}

/// One fat binary with the entries of all of these, in order.
pub(crate) fn join(parts: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut joined = parts[0].as_ref()[..HEADER_SIZE].to_vec();
    for part in parts {
        joined.extend_from_slice(&part.as_ref()[HEADER_SIZE..]);
    }
    let entries_size = joined.len() - HEADER_SIZE;
    Field::EntriesSize.set(&mut joined, entries_size as u64);
    joined
}
