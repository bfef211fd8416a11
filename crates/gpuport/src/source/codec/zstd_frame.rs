//! Measures a zstd frame without decoding it (RFC 8878, section 3.1.1).
//!
//! The C library can do this too, but a build may be without it.

use std::ops::Range;

pub(crate) const MAGIC: [u8; 4] = 0xFD2F_B528_u32.to_le_bytes();
/// The magic number and the longest header that can follow it.
pub(crate) const MAX_HEADER_SIZE: u64 = 18;
/// A block decodes to no more than this.
pub(crate) const MAX_BLOCK_SIZE: u64 = 128 << 10;

const CHECKSUM_SIZE: usize = 4;

/// The byte after the magic number, which says what fields the header has.
#[derive(Clone, Copy)]
pub(crate) struct Descriptor(u8);

impl Descriptor {
    const DICTIONARY_ID_FLAG: u8 = 0b0000_0011;
    const HAS_CHECKSUM: u8 = 0b0000_0100;
    const RESERVED: u8 = 0b0000_1000;
    const SINGLE_SEGMENT: u8 = 0b0010_0000;
    const CONTENT_SIZE_SHIFT: u8 = 6;

    /// `None` if the frame is cut short, or sets the bit that no frame may set.
    pub(crate) fn of(frame: &[u8]) -> Option<Self> {
        let descriptor = Self(*frame.get(MAGIC.len())?);
        if descriptor.has(Self::RESERVED) {
            return None;
        }
        Some(descriptor)
    }

    /// Whether only a reader that has the writer's dictionary can decode the frame.
    pub(crate) fn needs_dictionary(self) -> bool {
        self.has(Self::DICTIONARY_ID_FLAG)
    }

    fn has(self, bit: u8) -> bool {
        self.0 & bit != 0
    }

    /// Where the content size lies in the frame. It ends the header, and may be empty.
    fn content_size_field(self) -> Range<usize> {
        let is_single_segment = self.has(Self::SINGLE_SEGMENT);
        let window_width = if is_single_segment { 0 } else { 1 };
        let dictionary_id_width = match self.0 & Self::DICTIONARY_ID_FLAG {
            0 => 0,
            1 => 1,
            2 => 2,
            _ => 4,
        };
        let width = match self.0 >> Self::CONTENT_SIZE_SHIFT {
            0 if is_single_segment => 1,
            0 => 0,
            1 => 2,
            2 => 4,
            _ => 8,
        };
        let start = MAGIC.len() + size_of::<Self>() + window_width + dictionary_id_width;
        start..start + width
    }
}

/// The three bytes before each block.
struct BlockHeader {
    is_last: bool,
    /// The length of the block in the frame, without this header.
    stored_size: usize,
}

impl BlockHeader {
    const SIZE: usize = 3;
    /// The type of block that stores one byte, however often that is repeated.
    const RUN_LENGTH: u32 = 1;

    fn parse(bytes: &[u8]) -> Option<Self> {
        let &[low, middle, high] = bytes.first_chunk()?;
        let bits = u32::from_le_bytes([low, middle, high, 0]);
        let block_type = (bits >> 1) & 0b11;
        let size = (bits >> 3) as usize;
        Some(Self {
            is_last: bits & 1 == 1,
            stored_size: if block_type == Self::RUN_LENGTH {
                1
            } else {
                size
            },
        })
    }
}

/// The length that the frame decodes to, if its header states that.
pub(crate) fn content_size(frame: &[u8]) -> Option<u64> {
    let field = frame.get(Descriptor::of(frame)?.content_size_field())?;
    let mut bytes = [0; 8];
    bytes[..field.len()].copy_from_slice(field);
    let value = u64::from_le_bytes(bytes);
    match field.len() {
        0 => None,
        // Two bytes take over where one leaves off.
        2 => Some(value + 256),
        _ => Some(value),
    }
}

/// The length of the frame that starts `bytes`; `None` unless they hold all of it.
pub(crate) fn stored_length(bytes: &[u8]) -> Option<usize> {
    let descriptor = Descriptor::of(bytes)?;
    let mut end = descriptor.content_size_field().end;
    loop {
        let block = BlockHeader::parse(bytes.get(end..)?)?;
        end += BlockHeader::SIZE + block.stored_size;
        if block.is_last {
            break;
        }
    }
    if descriptor.has(Descriptor::HAS_CHECKSUM) {
        end += CHECKSUM_SIZE;
    }
    (end <= bytes.len()).then_some(end)
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    const RAW: u32 = 0;
    const LAST: u32 = 1;
    const NOT_LAST: u32 = 0;
    const TWO_BYTE_SIZE: u8 = 1 << Descriptor::CONTENT_SIZE_SHIFT;
    const FOUR_BYTE_SIZE: u8 = 2 << Descriptor::CONTENT_SIZE_SHIFT;

    fn header(descriptor: u8, fields: &[u8]) -> Vec<u8> {
        [&MAGIC[..], &[descriptor], fields].concat()
    }

    fn block(block_type: u32, last: u32, size: u32, stored: &[u8]) -> Vec<u8> {
        let bits = size << 3 | block_type << 1 | last;
        [&bits.to_le_bytes()[..BlockHeader::SIZE], stored].concat()
    }

    /// A valid frame that holds `contents` in one block, uncompressed.
    pub(crate) fn frame_of(contents: &[u8]) -> Vec<u8> {
        let size = contents.len() as u32;
        let descriptor = Descriptor::SINGLE_SEGMENT | FOUR_BYTE_SIZE;
        let header = header(descriptor, &size.to_le_bytes());
        [header, block(RAW, LAST, size, contents)].concat()
    }

    #[test]
    fn a_content_size_of_two_bytes_starts_at_256() {
        let frame = header(Descriptor::SINGLE_SEGMENT | TWO_BYTE_SIZE, &[1, 0]);
        assert_eq!(content_size(&frame), Some(257));
    }

    #[test]
    fn the_content_size_follows_the_window_and_the_dictionary_id() {
        let one_byte_dictionary_id = 1;
        let fields = [&[0x58][..], &[9], &70_000_u32.to_le_bytes()].concat();
        let frame = header(FOUR_BYTE_SIZE | one_byte_dictionary_id, &fields);
        assert_eq!(content_size(&frame), Some(70_000));
    }

    #[test]
    fn a_frame_need_not_state_its_content_size() {
        assert_eq!(content_size(&header(0, &[0x58])), None);
    }

    #[test]
    fn the_reserved_bit_rules_out_a_frame() {
        assert!(Descriptor::of(&header(Descriptor::RESERVED, &[])).is_none());
    }

    #[test]
    fn a_frame_ends_after_its_last_block_and_checksum() {
        let frame = [
            header(Descriptor::HAS_CHECKSUM, &[0x58]),
            block(BlockHeader::RUN_LENGTH, NOT_LAST, 1000, b"x"),
            block(RAW, LAST, 3, b"abc"),
            vec![0; CHECKSUM_SIZE],
        ]
        .concat();
        let followed = [&frame[..], b"more"].concat();
        assert_eq!(stored_length(&followed), Some(frame.len()));
        assert_eq!(stored_length(&frame[..frame.len() - 1]), None);
    }
}
