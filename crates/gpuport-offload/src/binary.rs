//! LLVM offload binaries, which OpenMP, CUDA, HIP and SYCL put in `.llvm.offloading`.

use crate::entry::Entry;
use crate::label::Label;
use crate::layout::{BinaryEntry, BinaryHeader, PropertyV1, PropertyV2};
use gpuport_core::{Error, ErrorKind};
use zerocopy::FromBytes;

/// The first bytes of an offload binary.
pub const BINARY_MAGIC: [u8; 4] = BinaryHeader::MAGIC;

const ENTRY_SIZE: u64 = size_of::<BinaryEntry>() as u64;
const MAX_ENTRIES: u64 = 4096;
/// Later properties of an entry are not looked at. Clang writes two or three.
const MAX_PROPERTIES: u64 = 64;
/// Longer strings are cut. No triple or architecture comes near it.
const MAX_STRING_LENGTH: usize = 256;
/// Tables come before the images, so none lies this far in.
const MAX_TABLE_OFFSET: u64 = 1 << 32;

/// Reads the first 32 bytes of an offload binary, and gives its total length.
pub fn binary_size(start: &[u8]) -> Result<u64, Error> {
    let binary = Binary::parse(start).ok_or_else(not_a_binary)?;
    Ok(binary.size)
}

/// Reads an offload binary's entries. `start` must hold its tables, which come before the images.
pub fn binary_entries(start: &[u8]) -> Result<Vec<Entry>, Error> {
    let binary = Binary::parse(start).ok_or_else(not_a_binary)?;
    (0..binary.entry_count)
        .map(|index| binary.entry(index).ok_or_else(bad_entry))
        .collect()
}

/// An offload binary of either version, whose header has been checked.
struct Binary<'a> {
    /// As much of it as the caller has.
    start: &'a [u8],
    size: u64,
    entries_offset: u64,
    entry_count: u64,
    property_size: u64,
}

impl<'a> Binary<'a> {
    fn parse(start: &'a [u8]) -> Option<Self> {
        let (header, _) = BinaryHeader::ref_from_prefix(start).ok()?;
        if header.magic != BinaryHeader::MAGIC {
            return None;
        }
        let size_or_count = header.entry_size_or_count.get();
        let (entry_count, property_size) = match (header.version.get(), size_or_count) {
            (1, ENTRY_SIZE) => (1, size_of::<PropertyV1>()),
            (2, count @ 1..=MAX_ENTRIES) => (count, size_of::<PropertyV2>()),
            _ => return None,
        };

        let size = header.size.get();
        let entries_offset = header.entries_offset.get();
        let entries_end = entries_offset.checked_add(entry_count * ENTRY_SIZE)?;
        if entries_offset < size_of::<BinaryHeader>() as u64 || entries_end > size {
            return None;
        }
        Some(Self {
            start,
            size,
            entries_offset,
            entry_count,
            property_size: property_size as u64,
        })
    }

    fn entry(&self, index: u64) -> Option<Entry> {
        let fields: BinaryEntry = self.read(self.entries_offset + index * ENTRY_SIZE)?;
        let offset = fields.image_offset.get();
        let size = fields.image_size.get();
        if offset.checked_add(size)? > self.size {
            return None;
        }
        if fields.properties_offset.get() >= self.size.min(MAX_TABLE_OFFSET) {
            return None;
        }

        let triple = self.property(&fields, "triple").unwrap_or_default();
        let architecture = self.property(&fields, "arch").unwrap_or_default();
        Some(Entry {
            label: Label::new(triple, architecture),
            bundle_id: None,
            offset,
            size,
        })
    }

    fn property(&self, entry: &BinaryEntry, key: &str) -> Option<&'a str> {
        for index in 0..entry.property_count.get().min(MAX_PROPERTIES) {
            // A property of version 2 starts with the fields of version 1.
            let offset = entry.properties_offset.get() + index * self.property_size;
            let property: PropertyV1 = self.read(offset)?;
            if self.string(property.key_offset.get()) == Some(key) {
                return self.string(property.value_offset.get());
            }
        }
        None
    }

    fn string(&self, offset: u64) -> Option<&'a str> {
        let rest = self.bytes_from(offset)?;
        let bounded = &rest[..rest.len().min(MAX_STRING_LENGTH)];
        let before_nul = bounded.split(|&byte| byte == 0).next()?;
        str::from_utf8(before_nul).ok()
    }

    fn read<T: FromBytes>(&self, offset: u64) -> Option<T> {
        let (value, _) = T::read_from_prefix(self.bytes_from(offset)?).ok()?;
        Some(value)
    }

    fn bytes_from(&self, offset: u64) -> Option<&'a [u8]> {
        self.start.get(usize::try_from(offset).ok()?..)
    }
}

fn not_a_binary() -> Error {
    let message = "not an offload binary of a known version";
    Error::new(ErrorKind::WrongFormat, message).placed_at(0)
}

fn bad_entry() -> Error {
    Error::new(ErrorKind::Damaged, "damaged offload binary: a bad entry").placed_at(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use zerocopy::{FromZeros, IntoBytes};

    /// Appends `part`, and returns its offset.
    fn append(bytes: &mut Vec<u8>, part: &[u8]) -> u64 {
        let offset = bytes.len() as u64;
        bytes.extend_from_slice(part);
        offset
    }

    /// Appends the strings, the properties and the image of one entry.
    fn append_image(bytes: &mut Vec<u8>, version: u32, architecture: &str) -> BinaryEntry {
        let mut properties = Vec::new();
        for (key, value) in [("triple", "nvptx64-nvidia-cuda"), ("arch", architecture)] {
            let property = PropertyV2 {
                strings: PropertyV1 {
                    key_offset: append(bytes, format!("{key}\0").as_bytes()).into(),
                    value_offset: append(bytes, format!("{value}\0").as_bytes()).into(),
                },
                value_size: (value.len() as u64).into(),
            };
            properties.extend_from_slice(match version {
                1 => property.strings.as_bytes(),
                _ => property.as_bytes(),
            });
        }
        BinaryEntry {
            properties_offset: append(bytes, &properties).into(),
            property_count: 2.into(),
            image_offset: append(bytes, b"code").into(),
            image_size: 4.into(),
            ..BinaryEntry::new_zeroed()
        }
    }

    fn binary(version: u32, architectures: &[&str]) -> Vec<u8> {
        let count = architectures.len() as u64;
        let mut bytes = vec![0; size_of::<BinaryHeader>() + (count * ENTRY_SIZE) as usize];
        let mut entries = Vec::new();
        for architecture in architectures {
            entries.push(append_image(&mut bytes, version, architecture));
        }

        let header = BinaryHeader {
            magic: BinaryHeader::MAGIC,
            version: version.into(),
            size: (bytes.len() as u64).into(),
            entries_offset: (size_of::<BinaryHeader>() as u64).into(),
            entry_size_or_count: if version == 1 { ENTRY_SIZE } else { count }.into(),
        };
        let tables = [header.as_bytes(), entries.as_bytes()].concat();
        bytes[..tables.len()].copy_from_slice(&tables);
        bytes
    }

    fn header_of(bytes: &mut [u8]) -> &mut BinaryHeader {
        BinaryHeader::mut_from_prefix(bytes).unwrap().0
    }

    #[test]
    fn version_1_has_one_entry() {
        let bytes = binary(1, &["sm_80"]);
        let expected = Entry {
            bundle_id: None,
            label: Label::Gpu("sm_80".parse().unwrap()),
            offset: bytes.len() as u64 - 4,
            size: 4,
        };
        assert_eq!(binary_entries(&bytes).unwrap(), [expected]);
    }

    #[test]
    fn version_2_has_several_entries_and_longer_properties() {
        let entries = binary_entries(&binary(2, &["sm_80", "sm_90"])).unwrap();
        assert_eq!(entries[0].label().target(), "sm_80".parse().ok());
        assert_eq!(entries[1].label().target(), "sm_90".parse().ok());
    }

    #[test]
    fn the_header_alone_gives_the_size() {
        let bytes = binary(1, &["sm_80"]);
        assert_eq!(binary_size(&bytes[..32]), Ok(bytes.len() as u64));
    }

    #[test]
    fn a_later_version_is_not_taken_for_one() {
        assert_eq!(binary_size(&binary(3, &["sm_80"])), Err(not_a_binary()));
    }

    #[test]
    fn the_entries_must_lie_between_the_header_and_the_end() {
        for offset in [0, 1 << 20, u64::MAX] {
            let mut bytes = binary(1, &["sm_80"]);
            header_of(&mut bytes).entries_offset.set(offset);
            assert_eq!(binary_size(&bytes), Err(not_a_binary()), "at {offset}");
        }
    }

    #[test]
    fn an_image_beyond_the_end_is_damage() {
        let mut bytes = binary(1, &["sm_80"]);
        header_of(&mut bytes).size -= 1;
        assert_eq!(binary_entries(&bytes), Err(bad_entry()));
    }
}
