//! The header of a fat binary, and the walk over its entries.

use crate::entry::Entry;
use crate::layout::ContainerHeader;
use gpuport_core::{Error, ErrorKind};
use zerocopy::FromBytes;

/// The first bytes of every fat binary.
pub const MAGIC: [u8; 4] = ContainerHeader::MAGIC;

/// The length of a fat binary's header.
pub const HEADER_SIZE: usize = size_of::<ContainerHeader>();

/// Reads a fat binary's header, and gives the total length of the entries that follow it.
pub fn entries_size(start: &[u8]) -> Result<u64, Error> {
    if !start.starts_with(&MAGIC) {
        return Err(Error::new(ErrorKind::WrongFormat, "not a fat binary").placed_at(0));
    }
    let Ok((header, _)) = ContainerHeader::ref_from_prefix(start) else {
        let message = "the fat binary ends inside its header";
        return Err(Error::new(ErrorKind::Truncated, message).placed_at(0));
    };
    if header.version != ContainerHeader::VERSION || header.header_size != HEADER_SIZE as u16 {
        let message = "the fat binary's header has an unknown version or size";
        return Err(Error::new(ErrorKind::Unsupported, message).placed_at(0));
    }
    Ok(header.entries_size.get())
}

/// Each entry of the fat binary at the start of `bytes`, with its payload as stored.
///
/// The iterator ends after an error.
pub fn entries(
    bytes: &[u8],
) -> Result<impl Iterator<Item = Result<(Entry<'_>, &[u8]), Error>>, Error> {
    let end = entries_size(bytes)?.saturating_add(HEADER_SIZE as u64);
    let available = end.min(bytes.len() as u64) as usize;
    Ok(Entries {
        rest: &bytes[HEADER_SIZE..available],
        offset: HEADER_SIZE as u64,
        end,
    })
}

struct Entries<'a> {
    /// The bytes from `offset` up to `end`, or fewer if the input is cut short.
    rest: &'a [u8],
    /// Where the next entry starts.
    offset: u64,
    /// Where the header says that the last entry ends.
    end: u64,
}

impl<'a> Entries<'a> {
    #[inline]
    fn read_entry(&mut self) -> Result<(Entry<'a>, &'a [u8]), Error> {
        let entry = Entry::parse(self.rest)?;
        let after_header = &self.rest[entry.header_size()..];
        let stored_size = usize::try_from(entry.stored_size()).unwrap_or(usize::MAX);
        let Some((payload, rest)) = after_header.split_at_checked(stored_size) else {
            let message = "the entry's payload is cut short";
            return Err(Error::new(ErrorKind::Truncated, message));
        };

        self.rest = rest;
        self.offset += (entry.header_size() + payload.len()) as u64;
        Ok((entry, payload))
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = Result<(Entry<'a>, &'a [u8]), Error>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.offset >= self.end {
            return None;
        }
        match self.read_entry() {
            Ok(stored) => Some(Ok(stored)),
            Err(error) => {
                // Only this entry's header could have said where the next one starts.
                self.end = self.offset;
                Some(Err(error.at(self.offset)))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assemble::{EntryBuilder, fat_binary};
    use crate::kind::EntryKind;

    fn ptx(text: &[u8; 8]) -> Vec<u8> {
        EntryBuilder::new(EntryKind::PTX, 80, text).finish()
    }

    fn header_of(bytes: &mut [u8]) -> &mut ContainerHeader {
        ContainerHeader::mut_from_prefix(bytes).unwrap().0
    }

    fn payloads(bytes: &[u8]) -> Vec<Result<&[u8], Error>> {
        entries(bytes).unwrap().map(|each| Ok(each?.1)).collect()
    }

    #[test]
    fn entries_come_in_file_order() {
        let bytes = fat_binary(&[ptx(b"// first"), ptx(b"// other")].concat());
        assert_eq!(payloads(&bytes), [Ok(&b"// first"[..]), Ok(b"// other")]);
    }

    #[test]
    fn a_fat_binary_may_be_empty() {
        assert_eq!(payloads(&fat_binary(&[])), []);
    }

    #[test]
    fn bytes_after_the_stated_end_are_not_read() {
        let bytes = [fat_binary(&ptx(b"// first")), ptx(b"// other")].concat();
        assert_eq!(payloads(&bytes), [Ok(&b"// first"[..])]);
    }

    #[test]
    fn an_odd_address_is_no_obstacle() {
        let bytes = [vec![0], fat_binary(&ptx(b"// first"))].concat();
        assert_eq!(payloads(&bytes[1..]), [Ok(&b"// first"[..])]);
    }

    #[test]
    fn other_bytes_are_the_wrong_format() {
        let error = entries_size(b"\x7fELF").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::WrongFormat);
    }

    #[test]
    fn a_cut_header_is_truncated() {
        let error = entries_size(&fat_binary(&[])[..HEADER_SIZE - 1]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated);
    }

    #[test]
    fn a_later_version_is_unsupported() {
        let mut bytes = fat_binary(&[]);
        header_of(&mut bytes).version.set(2);
        let error = entries_size(&bytes).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
    }

    #[test]
    fn a_cut_payload_is_reported_once_at_its_entry() {
        let first = ptx(b"// first");
        let bytes = fat_binary(&[first.clone(), ptx(b"// other")].concat());

        let [Ok(_), Err(error)] = &payloads(&bytes[..bytes.len() - 1])[..] else {
            panic!("expected one entry and then one error");
        };
        assert_eq!(error.kind(), ErrorKind::Truncated);
        assert_eq!(error.offset(), Some((HEADER_SIZE + first.len()) as u64));
    }

    #[test]
    fn a_stated_size_beyond_the_input_is_truncated() {
        let mut bytes = fat_binary(&ptx(b"// first"));
        header_of(&mut bytes).entries_size.set(u64::MAX);

        let error = payloads(&bytes).pop().unwrap().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated);
    }
}
