//! The bytes of a fat binary, field by field. `docs/fat-binary.md` describes them.
//!
//! **Not part of the public API:** this module may change in any release.
//!
//! Every integer is little-endian. Nothing here needs alignment, because a fat binary can start at
//! any offset of a static library.

use std::ops::Range;
use zerocopy::little_endian::{U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// Headers and payloads are padded with zeros to a multiple of this many bytes.
pub const PADDING: usize = 8;

/// The start of a fat binary. Its entries follow, back to back.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct ContainerHeader {
    /// [`Self::MAGIC`].
    pub magic: [u8; 4],
    /// [`Self::VERSION`].
    pub version: U16,
    /// The length of this header.
    pub header_size: U16,
    /// The length of all entries together. Their number is not stored.
    pub entries_size: U64,
}

impl ContainerHeader {
    /// The first bytes of every fat binary.
    pub const MAGIC: [u8; 4] = 0xBA55_ED50_u32.to_le_bytes();
    /// The only version that is known.
    pub const VERSION: u16 = 1;

    /// The header for entries of this total length.
    pub fn new(entries_size: u64) -> Self {
        Self {
            magic: Self::MAGIC,
            version: Self::VERSION.into(),
            header_size: (size_of::<Self>() as u16).into(),
            entries_size: entries_size.into(),
        }
    }
}

/// The first fields of an entry, which say how much more of its header there is to read.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct EntryPrefix {
    /// An [`EntryKind`](crate::EntryKind).
    pub kind: U16,
    /// [`Self::VERSION`].
    pub version: U16,
    /// The length of the header and its tail; the payload starts there.
    ///
    /// A member of a group uses this field for its offset in the group's decompressed payload.
    pub header_size: U32,
}

impl EntryPrefix {
    /// The only version that is known.
    pub const VERSION: u16 = 0x0101;
}

/// The fixed part of an entry's header. A tail follows it, with whatever its offsets point at.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct EntryHeader {
    /// The kind, and the length of the header.
    pub prefix: EntryPrefix,
    /// The length of the payload in the file, with its padding.
    pub stored_size: U64,
    /// The length of a compressed payload without its padding, or 0 if it is not compressed.
    pub compressed_size: U32,
    /// The offset of the descriptor, or 0 if there is none.
    ///
    /// The descriptor is a [`GroupTable`] in a group, and a [`Span`] in any other entry.
    pub descriptor_offset: U32,
    /// The minor part of PTX's `.version`, or a cubin's ELF ABI version.
    pub code_minor: U16,
    /// The major part of PTX's `.version`, or 1 for a cubin.
    pub code_major: U16,
    /// The number of the target, such as 86. Its suffix is among the flags.
    pub sm: U32,
    /// The source file's name, or the text of `--ident`. Its offset is 0 if there is none.
    pub identifier: Span,
    /// [`Flags`].
    pub flags: U64,
    /// Not zero exactly when the payload is obfuscated. What the value means is not known.
    pub obfuscation: U64,
    /// The length of the payload once decompressed, or 0 if it is not compressed.
    pub decoded_size: U64,
}

/// Some bytes in the tail of an entry's header.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct Span {
    /// Counted from the start of the entry.
    pub offset: U32,
    /// Without the NUL that goes with the bytes.
    pub length: U32,
}

impl Span {
    pub(crate) fn range(self) -> Option<Range<usize>> {
        let start = self.offset.get() as usize;
        let end = start.checked_add(self.length.get() as usize)?;
        Some(start..end)
    }
}

/// The start of a group's table. The headers of its members follow, back to back.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct GroupTable {
    /// How many members there are.
    pub member_count: U32,
    /// The length of the table, including these two fields.
    pub size: U32,
}

bitflags::bitflags! {
    /// The flags of an entry.
    #[derive(Clone, Copy, Debug)]
    pub struct Flags: u64 {
        /// The code uses 64-bit addresses.
        const ADDRESS_64 = 0x1;
        /// Built with `nvcc -G`.
        const DEBUG = 0x2;
        /// Built for a Linux host.
        const HOST_LINUX = 0x10;
        /// Built for a macOS host.
        const HOST_MACOS = 0x20;
        /// Built for a Windows host.
        const HOST_WINDOWS = 0x40;
        /// Compressed with an older method, which is not known.
        const OLD_COMPRESSION = 0x1000;
        /// The payload is one raw LZ4 block.
        const LZ4 = 0x2000;
        /// Taken to be another compression method, since it lies between those that are known.
        const OTHER_COMPRESSION = 0x4000;
        /// The payload is one zstd frame.
        const ZSTD = 0x8000;
        /// The payload is scrambled, and cannot be decompressed.
        const OBFUSCATED = 0x1_0000;
        /// The target has the suffix `a`.
        const ARCHITECTURE = 0x10_0000;
        /// The target has the suffix `f`.
        const FAMILY = 0x20_0000;
        /// nvcc sets this on every cubin from `sm_100` on. What it means is not known.
        const FROM_SM_100 = 0x100_0000;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::mem::offset_of;

    // The reader and the assembler share these types, so their tests cannot catch a moved field.

    #[test]
    fn the_container_header_is_laid_out_as_nvcc_writes_it() {
        assert_eq!(ContainerHeader::MAGIC, [0x50, 0xed, 0x55, 0xba]);
        assert_eq!(offset_of!(ContainerHeader, version), 4);
        assert_eq!(offset_of!(ContainerHeader, header_size), 6);
        assert_eq!(offset_of!(ContainerHeader, entries_size), 8);
        assert_eq!(size_of::<ContainerHeader>(), 16);
    }

    #[test]
    fn the_entry_header_is_laid_out_as_nvcc_writes_it() {
        assert_eq!(offset_of!(EntryHeader, prefix.version), 2);
        assert_eq!(offset_of!(EntryHeader, prefix.header_size), 4);
        assert_eq!(offset_of!(EntryHeader, stored_size), 8);
        assert_eq!(offset_of!(EntryHeader, compressed_size), 16);
        assert_eq!(offset_of!(EntryHeader, descriptor_offset), 20);
        assert_eq!(offset_of!(EntryHeader, code_minor), 24);
        assert_eq!(offset_of!(EntryHeader, code_major), 26);
        assert_eq!(offset_of!(EntryHeader, sm), 28);
        assert_eq!(offset_of!(EntryHeader, identifier.offset), 32);
        assert_eq!(offset_of!(EntryHeader, identifier.length), 36);
        assert_eq!(offset_of!(EntryHeader, flags), 40);
        assert_eq!(offset_of!(EntryHeader, decoded_size), 56);
        assert_eq!(size_of::<EntryHeader>(), 64);
    }
}
