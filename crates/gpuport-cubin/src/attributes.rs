//! The records that `.nv.info` and `.nv.compat` are made of.
//!
//! The two sections share this framing, and each numbers its attributes in its own way.

use zerocopy::little_endian::U16;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// The format of a record whose value follows its header.
pub(crate) const FORMAT_SIZED: u8 = 4;

#[derive(FromBytes, Immutable, IntoBytes, KnownLayout)]
#[repr(C)]
pub(crate) struct RecordHeader {
    pub(crate) format: u8,
    pub(crate) attribute: u8,
    /// With [`FORMAT_SIZED`], the length of the value. With any other format, the value itself.
    pub(crate) value: U16,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Record<'a> {
    pub(crate) attribute: u8,
    pub(crate) value: &'a [u8],
}

/// The records of a section, up to the first that is cut short.
pub(crate) fn records(mut section: &[u8]) -> impl Iterator<Item = Record<'_>> {
    std::iter::from_fn(move || {
        let (header, mut rest) = RecordHeader::ref_from_prefix(section).ok()?;
        let value = if header.format == FORMAT_SIZED {
            rest.split_off(..usize::from(header.value.get()))?
        } else {
            header.value.as_bytes()
        };
        section = rest;
        Some(Record {
            attribute: header.attribute,
            value,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{byte_record, sized_record};

    #[test]
    fn a_value_lies_in_its_header_or_after_it() {
        let section = [sized_record(5, b"abcd"), byte_record(9, 1)].concat();
        let expected = [
            Record {
                attribute: 5,
                value: b"abcd",
            },
            Record {
                attribute: 9,
                value: &[1, 0],
            },
        ];
        assert_eq!(records(&section).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_cut_record_ends_the_list() {
        let section = [byte_record(9, 1), sized_record(5, b"abcd")].concat();
        assert_eq!(records(&section[..section.len() - 1]).count(), 1);
    }
}
