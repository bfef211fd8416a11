//! Tells archives and compressed files by their first bytes.

use super::tar_header;
use crate::source::codec::zstd_frame;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Ar,
    Zip,
    Tar,
    Gzip,
    Zstd,
    Xz,
    Bzip2,
    Lz4,
    /// A format that may hold GPU code and that gpuport cannot open, in words.
    Unsupported(&'static str),
}

/// The formats that always start with the same bytes.
const SIGNATURES: &[(&[u8], Format)] = &[
    (&object::archive::MAGIC, Format::Ar),
    (b"PK\x03\x04", Format::Zip),
    (b"\x1f\x8b\x08", Format::Gzip),
    (&zstd_frame::MAGIC, Format::Zstd),
    (b"\xfd7zXZ\0", Format::Xz),
    (b"\x04\x22\x4d\x18", Format::Lz4),
    (
        b"\x02\x21\x4c\x18",
        Format::Unsupported("an LZ4 file in the legacy format"),
    ),
    (b"LZIP\x01", Format::Unsupported("an lzip file")),
    (b"\x89LZO\0\r\n", Format::Unsupported("an lzop file")),
    (b"MSCF\0\0\0\0", Format::Unsupported("a Windows cabinet")),
    (b"xar!\0\x1c", Format::Unsupported("a xar archive")),
    (b"7z\xbc\xaf\x27\x1c", Format::Unsupported("a 7z archive")),
    (b"\xed\xab\xee\xdb", Format::Unsupported("an RPM package")),
    (b"Rar!\x1a\x07", Format::Unsupported("a RAR archive")),
    (
        &object::archive::THIN_MAGIC,
        Format::Unsupported("a thin archive, whose members are other files"),
    ),
];

impl Format {
    /// How many bytes [`of`](Self::of) needs: one tar header.
    pub(crate) const SNIFF_LENGTH: u64 = 512;

    pub(crate) fn of(start: &[u8]) -> Option<Self> {
        for &(signature, format) in SIGNATURES {
            if start.starts_with(signature) {
                return Some(format);
            }
        }
        if is_zip_application(start) {
            Some(Self::Zip)
        } else if is_skippable_zstd_frame(start) {
            Some(Self::Zstd)
        } else if is_bzip2(start) {
            Some(Self::Bzip2)
        } else if is_lzma(start) {
            Some(Self::Unsupported("an LZMA file"))
        } else if is_squashfs(start) {
            Some(Self::Unsupported("a SquashFS image"))
        } else if tar_header::is_header(start) {
            Some(Self::Tar)
        } else {
            None
        }
    }

    /// Whether a file that starts so has bytes that can be jumped over. Other archives are read
    /// through once, so mapping them would only raise the resident size.
    pub(crate) fn gains_from_mapping(start: &[u8]) -> bool {
        matches!(Self::of(start), None | Some(Self::Ar))
    }
}

/// Python's `zipapp` puts a line that names the interpreter before the archive.
fn is_zip_application(start: &[u8]) -> bool {
    start.starts_with(b"#!") && memchr::memmem::find(start, b"\nPK\x03\x04").is_some()
}

fn is_skippable_zstd_frame(start: &[u8]) -> bool {
    matches!(start, [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..])
}

/// Text could start with the letters alone, so the first block's magic number must follow.
fn is_bzip2(start: &[u8]) -> bool {
    match start {
        [b'B', b'Z', b'h', b'1'..=b'9', block @ ..] => block.starts_with(b"\x31\x41\x59\x26"),
        _ => false,
    }
}

/// LZMA has no magic number. This is the header that `xz --format=lzma` writes: the default
/// properties, a dictionary of a multiple of 64 KiB, and an unknown size.
fn is_lzma(start: &[u8]) -> bool {
    match start {
        [0x5d, 0, 0, _, _, size @ ..] => size.starts_with(&u64::MAX.to_le_bytes()),
        _ => false,
    }
}

fn is_squashfs(start: &[u8]) -> bool {
    const MAJOR_VERSION_AT: usize = 28;
    start.starts_with(b"hsqs") && holds_at(start, MAJOR_VERSION_AT, &4_u16.to_le_bytes())
}

fn holds_at(bytes: &[u8], offset: usize, expected: &[u8]) -> bool {
    bytes
        .get(offset..)
        .is_some_and(|rest| rest.starts_with(expected))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::corpus_file;

    #[test]
    fn files_from_other_tools_are_recognised() {
        for (name, format) in [
            ("archives/k.deb", Some(Format::Ar)),
            ("archives/k.zip", Some(Format::Zip)),
            ("archives/k.tar.gz", Some(Format::Gzip)),
            ("archives/k.tar.zst", Some(Format::Zstd)),
            ("archives/k.tar.xz", Some(Format::Xz)),
            ("archives/k.tar.bz2", Some(Format::Bzip2)),
            ("field/lz4.fatbin", None),
        ] {
            assert_eq!(Format::of(&corpus_file(name)), format, "{name}");
        }
    }

    #[test]
    fn both_kinds_of_tar_header_are_recognised() {
        for header in [tar::Header::new_gnu(), tar::Header::new_ustar()] {
            assert_eq!(Format::of(header.as_bytes()), Some(Format::Tar));
        }
    }

    #[test]
    fn a_script_is_an_archive_only_if_a_zip_file_follows_it() {
        assert_eq!(Format::of(b"#!/bin/python\nPK\x03\x04"), Some(Format::Zip));
        assert_eq!(Format::of(b"#!/bin/python\nprint()"), None);
    }

    #[test]
    fn text_that_starts_like_a_magic_number_is_no_archive() {
        assert_eq!(Format::of(b"BZh9 is how bzip2 files start"), None);
        assert_eq!(Format::of(b"hsqs is how SquashFS images start"), None);
    }
}
