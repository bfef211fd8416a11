//! The bytes of the offload containers, field by field.
//!
//! **Not part of the public API:** this module may change in any release.
//!
//! Every integer is little-endian, and every offset counts from the container's magic number.
//! LLVM defines the formats in `OffloadBundler.h` and `OffloadBinary.h`.

use zerocopy::little_endian::{U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// The start of a bundle. Its entries follow, back to back.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct BundleHeader {
    /// [`Self::MAGIC`], with no NUL.
    pub magic: [u8; Self::MAGIC.len()],
    /// How many entries follow.
    pub entry_count: U64,
}

impl BundleHeader {
    /// The first bytes of a bundle.
    pub const MAGIC: &str = "__CLANG_OFFLOAD_BUNDLE__";
}

/// An entry of a bundle. Its id follows it, with no NUL.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct BundleEntry {
    /// Where the image starts.
    pub offset: U64,
    /// The length of the image.
    pub size: U64,
    /// The length of the id.
    pub id_length: U64,
}

/// The fields that every version of a compressed bundle starts with.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct CompressedPrefix {
    /// [`Self::MAGIC`].
    pub magic: [u8; 4],
    /// Which of the three headers this starts.
    pub version: U16,
    /// [`Self::ZLIB`] or [`Self::ZSTD`].
    pub method: U16,
}

impl CompressedPrefix {
    /// The first bytes of a compressed bundle.
    pub const MAGIC: [u8; 4] = *b"CCOB";
    /// A zlib stream follows the header.
    pub const ZLIB: u16 = 0;
    /// A zstd frame follows the header.
    pub const ZSTD: u16 = 1;
}

/// The header of a compressed bundle of version 1, which does not state its own length.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct CompressedHeaderV1 {
    /// The version and the method.
    pub prefix: CompressedPrefix,
    /// The length of the plain bundle.
    pub decoded_size: U32,
    /// The start of the plain bundle's MD5.
    pub hash: [u8; 8],
}

/// The header of a compressed bundle of version 2.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct CompressedHeaderV2 {
    /// The version and the method.
    pub prefix: CompressedPrefix,
    /// The length of this header and the stream.
    pub stored_size: U32,
    /// The length of the plain bundle.
    pub decoded_size: U32,
    /// The start of the plain bundle's MD5.
    pub hash: [u8; 8],
}

/// The header of a compressed bundle of version 3, which has wider sizes.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct CompressedHeaderV3 {
    /// The version and the method.
    pub prefix: CompressedPrefix,
    /// The length of this header and the stream.
    pub stored_size: U64,
    /// The length of the plain bundle.
    pub decoded_size: U64,
    /// The start of the plain bundle's MD5.
    pub hash: [u8; 8],
}

/// The start of an offload binary.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct BinaryHeader {
    /// [`Self::MAGIC`].
    pub magic: [u8; 4],
    /// 1 or 2.
    pub version: U32,
    /// The length of the whole offload binary.
    pub size: U64,
    /// Where the first [`BinaryEntry`] is.
    pub entries_offset: U64,
    /// In version 1, the length of its only entry. In version 2, how many entries there are.
    pub entry_size_or_count: U64,
}

impl BinaryHeader {
    /// The first bytes of an offload binary.
    pub const MAGIC: [u8; 4] = [0x10, 0xff, 0x10, 0xad];
}

/// An entry of an offload binary.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct BinaryEntry {
    /// Object, bitcode, cubin and so on. Not dependable: clang labels cubins as objects.
    pub image_kind: U16,
    /// OpenMP, CUDA, HIP or SYCL.
    pub offload_kind: U16,
    /// Left to the producer.
    pub flags: U32,
    /// Where the first [`PropertyV1`] or [`PropertyV2`] is.
    pub properties_offset: U64,
    /// How many properties there are.
    pub property_count: U64,
    /// Where the image starts.
    pub image_offset: U64,
    /// The length of the image.
    pub image_size: U64,
}

/// A key, such as `triple` or `arch`, and its value. Both are strings that end with a NUL.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct PropertyV1 {
    /// Where the key is.
    pub key_offset: U64,
    /// Where the value is.
    pub value_offset: U64,
}

/// A property in version 2.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct PropertyV2 {
    /// As in version 1.
    pub strings: PropertyV1,
    /// The length of the value.
    pub value_size: U64,
}

/// The start of a kpack archive, as ROCm's `rocm-kpack` defines it.
#[derive(Clone, Copy, Debug, FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub struct KpackHeader {
    /// [`Self::MAGIC`].
    pub magic: [u8; 4],
    /// 1.
    pub version: U32,
    /// Where the table of contents starts. It runs to the end of the file.
    pub contents_offset: U64,
}

impl KpackHeader {
    /// The first bytes of a kpack archive.
    pub const MAGIC: [u8; 4] = *b"KPAK";
    /// Where the code starts. Zeros fill the space after the header.
    pub const CODE_OFFSET: u64 = 64;
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::mem::offset_of;

    // The readers and the assembler share these types, so their tests cannot catch a moved field.

    #[test]
    fn bundles_are_laid_out_as_in_llvm() {
        assert_eq!(size_of::<BundleHeader>(), 32);
        assert_eq!(offset_of!(BundleEntry, size), 8);
        assert_eq!(size_of::<BundleEntry>(), 24);
    }

    #[test]
    fn compressed_bundles_are_laid_out_as_in_llvm() {
        assert_eq!(offset_of!(CompressedPrefix, method), 6);
        assert_eq!(size_of::<CompressedHeaderV1>(), 20);
        assert_eq!(offset_of!(CompressedHeaderV2, decoded_size), 12);
        assert_eq!(size_of::<CompressedHeaderV2>(), 24);
        assert_eq!(offset_of!(CompressedHeaderV3, decoded_size), 16);
        assert_eq!(size_of::<CompressedHeaderV3>(), 32);
    }

    #[test]
    fn offload_binaries_are_laid_out_as_in_llvm() {
        assert_eq!(offset_of!(BinaryHeader, entries_offset), 16);
        assert_eq!(size_of::<BinaryHeader>(), 32);
        assert_eq!(offset_of!(BinaryEntry, properties_offset), 8);
        assert_eq!(offset_of!(BinaryEntry, image_offset), 24);
        assert_eq!(size_of::<BinaryEntry>(), 40);
        assert_eq!(size_of::<PropertyV2>(), 24);
    }
}
