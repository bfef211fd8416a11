//! Lets `object` read the parts of an input that were kept, as if they were the whole file.

use crate::source::input::Remains;
use object::ReadRef;
use std::ops::Range;

/// How much of its start tells what kind of binary a file is, and where its tables are.
pub(super) const HEAD_SIZE: u64 = 64 << 10;

/// No name that matters is longer. The bound keeps names that overlap from costing quadratic time.
const MAX_NAME_LENGTH: u64 = 512;

/// The name that starts at `offset` in a table, and ends with a zero.
pub(super) fn name_at(table: &[u8], offset: impl Into<u64>) -> Option<&[u8]> {
    let rest = table.get(usize::try_from(offset.into()).ok()?..)?;
    let searched = &rest[..rest.len().min(MAX_NAME_LENGTH as usize)];
    Some(&searched[..memchr::memchr(0, searched)?])
}

/// A file with holes. Reading from a hole fails, as reading past the end does.
#[derive(Clone, Copy)]
pub(super) struct Kept<'a>(&'a Remains<'a>);

impl<'a> Kept<'a> {
    pub(super) fn new(remains: &'a Remains<'a>) -> Self {
        Self(remains)
    }

    pub(super) fn file_length(self) -> u64 {
        self.0.length
    }

    /// The longest run of kept bytes from `offset` on. Pieces can overlap, and are not joined.
    pub(super) fn bytes_from(self, offset: u64) -> &'a [u8] {
        let runs = self.0.pieces.iter().filter_map(|piece| {
            let within = usize::try_from(offset.checked_sub(piece.offset)?).ok()?;
            piece.bytes.get(within..)
        });
        runs.max_by_key(|run| run.len()).unwrap_or_default()
    }

    /// Reads a pointer. Every host that CUDA still supports is 64-bit and little-endian.
    pub(super) fn pointer_at(self, offset: u64) -> Option<u64> {
        let bytes = self.bytes_from(offset).first_chunk()?;
        Some(u64::from_le_bytes(*bytes))
    }
}

impl<'a> ReadRef<'a> for Kept<'a> {
    fn len(self) -> Result<u64, ()> {
        Ok(self.file_length())
    }

    fn read_bytes_at(self, offset: u64, size: u64) -> Result<&'a [u8], ()> {
        let size = usize::try_from(size).map_err(drop)?;
        self.bytes_from(offset).get(..size).ok_or(())
    }

    fn read_bytes_at_until(self, range: Range<u64>, delimiter: u8) -> Result<&'a [u8], ()> {
        let bytes = self.bytes_from(range.start);
        let limit = range.end.saturating_sub(range.start).min(MAX_NAME_LENGTH) as usize;
        let searched = &bytes[..limit.min(bytes.len())];

        let length = memchr::memchr(delimiter, searched).ok_or(())?;
        Ok(&searched[..length])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::input::Input;

    /// What is left of a stream of which three ranges were kept, two of them overlapping.
    fn remains() -> Remains<'static> {
        let mut input = Input::stream(&b"abcdefgh\0jklmnop"[..]);
        for range in [0..4, 2..10, 14..16] {
            input.keep(range);
        }
        input.finish()
    }

    #[test]
    fn the_longest_piece_answers() {
        assert_eq!(Kept::new(&remains()).bytes_from(3), b"defgh\0j");
    }

    #[test]
    fn a_hole_cannot_be_read() {
        let remains = remains();
        assert_eq!(Kept::new(&remains).read_bytes_at(9, 2), Err(()));
        assert_eq!(Kept::new(&remains).read_bytes_at(14, 2), Ok(&b"op"[..]));
    }

    #[test]
    fn a_name_must_end_within_its_range() {
        let remains = remains();
        let kept = Kept::new(&remains);
        assert_eq!(kept.read_bytes_at_until(6..9, 0), Ok(&b"gh"[..]));
        assert_eq!(kept.read_bytes_at_until(6..8, 0), Err(()));
    }

    #[test]
    fn a_very_long_name_is_not_read() {
        let bytes = [&[b'n'; 600][..], b"\0"].concat();
        let remains = Input::memory(&bytes).finish();
        assert_eq!(Kept::new(&remains).read_bytes_at_until(0..601, 0), Err(()));
    }
}
