//! The header of a compressed clang offload bundle.

use crate::layout::{CompressedHeaderV1, CompressedHeaderV2, CompressedHeaderV3, CompressedPrefix};
use gpuport_core::{Compression, Error, ErrorKind};
use zerocopy::FromBytes;

/// The first bytes of a compressed bundle.
pub const COMPRESSED_BUNDLE_MAGIC: [u8; 4] = CompressedPrefix::MAGIC;

/// Deflate with a window of 32 KiB, which is what zlib writes by default.
const ZLIB_START: &[u8] = &[0x78];
const ZSTD_START: &[u8] = &0xFD2F_B528_u32.to_le_bytes();

/// The header of a compressed bundle. One stream follows it, which decodes to a plain bundle.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CompressedBundle {
    /// The version of the header, from 1 to 3.
    pub version: u16,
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
    /// Reads the header from at least 36 bytes, and checks that a stream of its method follows.
    pub fn parse(start: &[u8]) -> Result<Self, Error> {
        match Self::read_header(start) {
            Some(bundle) if bundle.is_followed_by_stream(start) => Ok(bundle),
            _ => {
                let message = "not a compressed offload bundle of a known version";
                Err(Error::new(ErrorKind::WrongFormat, message).placed_at(0))
            }
        }
    }

    fn read_header(start: &[u8]) -> Option<Self> {
        let (prefix, _) = CompressedPrefix::ref_from_prefix(start).ok()?;
        if prefix.magic != CompressedPrefix::MAGIC {
            return None;
        }
        let compression = match prefix.method.get() {
            CompressedPrefix::ZLIB => Compression::Zlib,
            CompressedPrefix::ZSTD => Compression::Zstd,
            _ => return None,
        };

        let version = prefix.version.get();
        match version {
            1 => {
                let (header, _) = CompressedHeaderV1::ref_from_prefix(start).ok()?;
                Some(Self {
                    version,
                    compression,
                    header_size: size_of_val(header) as u64,
                    stored_size: None,
                    size: header.decoded_size.get().into(),
                })
            }
            2 => {
                let (header, _) = CompressedHeaderV2::ref_from_prefix(start).ok()?;
                Some(Self {
                    version,
                    compression,
                    header_size: size_of_val(header) as u64,
                    stored_size: Some(header.stored_size.get().into()),
                    size: header.decoded_size.get().into(),
                })
            }
            3 => {
                let (header, _) = CompressedHeaderV3::ref_from_prefix(start).ok()?;
                Some(Self {
                    version,
                    compression,
                    header_size: size_of_val(header) as u64,
                    stored_size: Some(header.stored_size.get()),
                    size: header.decoded_size.get(),
                })
            }
            _ => None,
        }
    }

    /// The magic number is four letters, which also occur by chance. The stream confirms it.
    fn is_followed_by_stream(&self, start: &[u8]) -> bool {
        let expected = match self.compression {
            Compression::Zlib => ZLIB_START,
            _ => ZSTD_START,
        };
        let has_room = self.stored_size.is_none_or(|size| size > self.header_size);
        has_room && start[self.header_size as usize..].starts_with(expected)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assemble::compressed_bundle;
    use zerocopy::IntoBytes;

    fn prefix(version: u16, method: u16) -> CompressedPrefix {
        CompressedPrefix {
            magic: CompressedPrefix::MAGIC,
            version: version.into(),
            method: method.into(),
        }
    }

    fn version_2(stored_size: u32) -> Vec<u8> {
        let header = CompressedHeaderV2 {
            prefix: prefix(2, CompressedPrefix::ZSTD),
            stored_size: stored_size.into(),
            decoded_size: 5000.into(),
            hash: [0; 8],
        };
        [header.as_bytes(), ZSTD_START].concat()
    }

    fn error_kind(bytes: &[u8]) -> ErrorKind {
        CompressedBundle::parse(bytes).unwrap_err().kind()
    }

    #[test]
    fn version_1_has_no_stored_size() {
        let header = CompressedHeaderV1 {
            prefix: prefix(1, CompressedPrefix::ZLIB),
            decoded_size: 5000.into(),
            hash: [0; 8],
        };
        let bundle = CompressedBundle::parse(&[header.as_bytes(), ZLIB_START].concat()).unwrap();
        assert_eq!(bundle.compression, Compression::Zlib);
        assert_eq!(bundle.header_size, 20);
        assert_eq!(bundle.stored_size, None);
        assert_eq!(bundle.size, 5000);
    }

    #[test]
    fn version_2_has_both_sizes() {
        let bundle = CompressedBundle::parse(&version_2(700)).unwrap();
        assert_eq!(bundle.header_size, 24);
        assert_eq!(bundle.stored_size, Some(700));
        assert_eq!(bundle.size, 5000);
    }

    #[test]
    fn version_3_has_a_longer_header() {
        let bundle = CompressedBundle::parse(&compressed_bundle(ZSTD_START, 5000)).unwrap();
        assert_eq!(bundle.compression, Compression::Zstd);
        assert_eq!(bundle.header_size, 32);
        assert_eq!(bundle.stored_size, Some(36));
        assert_eq!(bundle.size, 5000);
    }

    #[test]
    fn the_stream_must_be_of_the_stated_method() {
        let bytes = compressed_bundle(ZLIB_START, 5000);
        assert_eq!(error_kind(&bytes), ErrorKind::WrongFormat);
    }

    #[test]
    fn the_stored_size_must_leave_room_for_a_stream() {
        assert_eq!(error_kind(&version_2(24)), ErrorKind::WrongFormat);
    }
}
