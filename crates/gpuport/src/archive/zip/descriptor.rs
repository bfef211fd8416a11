//! Data descriptors, which state a member's checksum and sizes after its data.

use super::layout::{self, DESCRIPTOR_SIGNATURE, DataDescriptor};
use super::member::Digest;
use crate::archive::members::cut_member;
use crate::source::input::Input;
use std::io::{self, Read};
use zerocopy::FromBytes;
use zerocopy::little_endian::{U32, U64};

/// Enough for the longest descriptor and the start of the record after it.
pub(super) const LOOKAHEAD: u64 = 32;
/// How much is searched for a descriptor at a time.
const WINDOW: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Descriptor {
    pub(super) stated: Digest,
    /// Its own length in the file.
    pub(super) length: usize,
}

impl Descriptor {
    /// Reads the descriptor that starts `bytes`, if it states `stored_size`.
    ///
    /// Nothing marks its sizes as narrow or wide, and a small wide one also reads as a narrow one.
    /// Then the one that another record follows is right.
    pub(super) fn parse(bytes: &[u8], stored_size: u64) -> Option<Self> {
        let narrow = Self::parse_as::<U32>(bytes, stored_size);
        let wide = Self::parse_as::<U64>(bytes, stored_size);
        let precedes_record = |descriptor: &Self| bytes[descriptor.length..].starts_with(b"PK");
        narrow
            .filter(precedes_record)
            .or(wide.filter(precedes_record))
            .or(narrow)
            .or(wide)
    }

    fn parse_as<Size: FromBytes + Into<u64>>(bytes: &[u8], stored_size: u64) -> Option<Self> {
        let unsigned = bytes.strip_prefix(&DESCRIPTOR_SIGNATURE).unwrap_or(bytes);
        let signature_length = bytes.len() - unsigned.len();
        let fields: DataDescriptor<Size> = layout::parse(unsigned)?;
        if fields.stored_size.into() != stored_size {
            return None;
        }
        Some(Self {
            stated: Digest {
                crc: fields.crc.get(),
                size: fields.size.into(),
            },
            length: signature_length + size_of::<DataDescriptor<Size>>(),
        })
    }
}

/// Reads data of unstated length. It ends at the first signed descriptor that states the length so
/// far, which passes over the descriptors of a zip file that is stored within.
pub(super) struct UntilDescriptor<'i, 'a> {
    input: &'i mut Input<'a>,
    start: u64,
    /// The offset of the next byte to be read.
    pub(super) position: u64,
}

impl<'i, 'a> UntilDescriptor<'i, 'a> {
    pub(super) fn new(input: &'i mut Input<'a>, start: u64) -> Self {
        Self {
            input,
            start,
            position: start,
        }
    }
}

impl Read for UntilDescriptor<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = buffer.len().min(WINDOW);
        let window = self.input.get(self.position, wanted as u64 + LOOKAHEAD);
        if window.is_empty() {
            return Err(cut_member().into());
        }

        let so_far = self.position - self.start;
        let end = memchr::memmem::find_iter(window, &DESCRIPTOR_SIGNATURE)
            .take_while(|&at| at < wanted)
            .find(|&at| Descriptor::parse(&window[at..], so_far + at as u64).is_some());
        let count = end.unwrap_or(window.len()).min(wanted);
        buffer[..count].copy_from_slice(&window[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::zip::layout::LocalHeader;
    use zerocopy::IntoBytes;

    const STATED: Digest = Digest {
        crc: 0x1234_5678,
        size: 900,
    };

    fn narrow(stored_size: u32) -> Vec<u8> {
        let fields = DataDescriptor::<U32> {
            crc: STATED.crc.into(),
            stored_size: stored_size.into(),
            size: (STATED.size as u32).into(),
        };
        fields.as_bytes().to_vec()
    }

    fn wide(stored_size: u64) -> Vec<u8> {
        let fields = DataDescriptor::<U64> {
            crc: STATED.crc.into(),
            stored_size: stored_size.into(),
            size: STATED.size.into(),
        };
        fields.as_bytes().to_vec()
    }

    fn signed(fields: Vec<u8>) -> Vec<u8> {
        [DESCRIPTOR_SIGNATURE.to_vec(), fields].concat()
    }

    #[test]
    fn all_four_forms_are_read() {
        for form in [narrow(70), wide(70), signed(narrow(70)), signed(wide(70))] {
            let bytes = [&form[..], &LocalHeader::SIGNATURE, &[0; 8]].concat();
            let expected = Descriptor {
                stated: STATED,
                length: form.len(),
            };
            assert_eq!(Descriptor::parse(&bytes, 70), Some(expected), "{form:?}");
        }
    }

    #[test]
    fn a_descriptor_may_end_the_input() {
        assert_eq!(Descriptor::parse(&narrow(70), 70).unwrap().stated, STATED);
    }

    #[test]
    fn a_size_over_4_gib_is_read() {
        let size = 5 << 30;
        assert_eq!(Descriptor::parse(&wide(size), size).unwrap().stated, STATED);
    }

    #[test]
    fn a_descriptor_of_other_data_is_refused() {
        assert_eq!(Descriptor::parse(&signed(narrow(70)), 71), None);
    }

    #[test]
    fn a_cut_descriptor_is_refused() {
        let whole = signed(narrow(70));
        assert_eq!(Descriptor::parse(&whole[..whole.len() - 1], 70), None);
    }

    #[test]
    fn data_runs_past_a_descriptor_that_states_another_length() {
        let data = [&b"inner"[..], &signed(narrow(1)), b"more"].concat();
        let bytes = [&b"head"[..], &data, &signed(narrow(data.len() as u32))].concat();
        let mut input = Input::memory(&bytes);
        let mut read = Vec::new();
        UntilDescriptor::new(&mut input, 4)
            .read_to_end(&mut read)
            .unwrap();
        assert_eq!(read, data);
    }

    #[test]
    fn data_that_no_descriptor_follows_is_cut_short() {
        let mut input = Input::memory(b"data");
        let error = io::read_to_string(UntilDescriptor::new(&mut input, 0)).unwrap_err();
        assert_eq!(gpuport_core::Error::from(error), cut_member());
    }
}
