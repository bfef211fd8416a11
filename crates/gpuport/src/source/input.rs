//! Bytes read from front to back, out of memory or from a stream.
//!
//! Both kinds forget what lies behind the furthest request. So code that works on one works on the
//! other, and a file gives the same statement whether it is mapped or streamed.

use super::stream::Stream;
use gpuport_core::Error;
use std::borrow::Cow;
use std::fs;
use std::io::{self, BufRead, Read};
use std::ops::Range;

/// How far before the furthest request the next one may start.
pub(crate) const LOOKBACK: u64 = 1024;
/// How much a [`Cursor`] asks for at a time.
const CURSOR_STEP: usize = 128 << 10;

pub(crate) struct Input<'a> {
    backing: Backing<'a>,
    /// Where the furthest request so far started.
    furthest: u64,
    file: Option<&'a fs::File>,
}

enum Backing<'a> {
    Memory(&'a [u8]),
    Stream(Stream<'a>),
}

/// What is left of an input once it has been read through.
pub(crate) struct Remains<'a> {
    pub(crate) length: u64,
    /// All of an input in memory, or what a stream was asked to [keep](Input::keep).
    pub(crate) pieces: Vec<Piece<'a>>,
    /// Why a stream ended early.
    pub(crate) error: Option<Error>,
}

/// A run of an input's bytes.
pub(crate) struct Piece<'a> {
    pub(crate) offset: u64,
    pub(crate) bytes: Cow<'a, [u8]>,
}

impl<'a> Input<'a> {
    pub(crate) fn memory(bytes: &'a [u8]) -> Self {
        Self::new(Backing::Memory(bytes))
    }

    pub(crate) fn stream(reader: impl Read + 'a) -> Self {
        Self::new(Backing::Stream(Stream::new(Box::new(reader))))
    }

    fn new(backing: Backing<'a>) -> Self {
        Self {
            backing,
            furthest: 0,
            file: None,
        }
    }

    /// Records that the input is the whole of this regular file.
    pub(crate) fn with_file(self, file: Option<&'a fs::File>) -> Self {
        Self { file, ..self }
    }

    /// The file on disk, for a format that is better read out of order. A stream reads from the
    /// file's current position, so whoever moves that must put it back.
    #[cfg(feature = "archives")]
    pub(crate) fn file(&self) -> Option<&'a fs::File> {
        self.file
    }

    /// The length of the file on disk, which is known even if it is not read through.
    pub(crate) fn length_on_disk(&self) -> Option<u64> {
        Some(self.file?.metadata().ok()?.len())
    }

    /// All of the bytes, unless this is a stream.
    pub(crate) fn as_memory(&self) -> Option<&'a [u8]> {
        match self.backing {
            Backing::Memory(bytes) => Some(bytes),
            Backing::Stream(_) => None,
        }
    }

    /// Where the furthest request so far started.
    pub(crate) fn furthest(&self) -> u64 {
        self.furthest
    }

    /// The earliest offset that may still be asked for.
    fn earliest(&self) -> u64 {
        self.furthest.saturating_sub(LOOKBACK)
    }

    /// `length` bytes from `offset`, or fewer where the input ends or fails.
    ///
    /// A request that starts more than [`LOOKBACK`] before an earlier one also gives no bytes, so
    /// the caller sees a cut file. That is no panic, because offsets come from untrusted tables.
    pub(crate) fn get(&mut self, offset: u64, length: u64) -> &[u8] {
        if offset < self.earliest() {
            return &[];
        }
        self.furthest = self.furthest.max(offset);

        let earliest = self.earliest();
        let end = offset.saturating_add(length);
        match &mut self.backing {
            Backing::Memory(bytes) => part(bytes, 0, offset..end),
            Backing::Stream(stream) => {
                stream.fill(earliest..end);
                part(stream.window(), stream.start(), offset..end)
            }
        }
    }

    /// Whether the input is at least `length` bytes long. This counts as a request for the last of
    /// those bytes, so what lies before it is given up.
    pub(crate) fn reaches(&mut self, length: u64) -> bool {
        let Some(last) = length.checked_sub(1) else {
            return true;
        };
        // A byte that was given up cannot be asked for, but a later one shows that it was there.
        !self.get(last.max(self.furthest), 1).is_empty()
    }

    /// How many zeros follow `offset`, up to `most`.
    pub(crate) fn count_zeros(&mut self, offset: u64, most: u64) -> u64 {
        let bytes = self.get(offset, most);
        bytes.iter().take_while(|&&byte| byte == 0).count() as u64
    }

    /// Asks for a range to be among the [`Remains`], as far as it has not been given up.
    pub(crate) fn keep(&mut self, range: Range<u64>) {
        let start = range.start.max(self.earliest());
        if let Backing::Stream(stream) = &mut self.backing {
            stream.keep(start..range.end);
        }
    }

    /// Gives up the rest, so that [`finish`](Self::finish) reads nothing and reports no failure.
    pub(crate) fn abandon(&mut self) {
        self.backing = Backing::Memory(&[]);
    }

    /// Reads a stream to its end, which is where its checksum is verified.
    pub(crate) fn finish(self) -> Remains<'a> {
        match self.backing {
            Backing::Memory(bytes) => Remains {
                length: bytes.len() as u64,
                pieces: vec![Piece {
                    offset: 0,
                    bytes: Cow::Borrowed(bytes),
                }],
                error: None,
            },
            Backing::Stream(mut stream) => {
                stream.fill(u64::MAX..u64::MAX);
                let length = stream.end();
                let pieces = stream.kept.into_iter().map(|kept| Piece {
                    offset: kept.range.start,
                    bytes: Cow::Owned(kept.bytes),
                });
                Remains {
                    length,
                    pieces: pieces.collect(),
                    error: stream.error,
                }
            }
        }
    }

    /// A reader that starts at `position`.
    pub(crate) fn cursor(&mut self, position: u64) -> Cursor<'_, 'a> {
        Cursor {
            input: self,
            position,
        }
    }
}

/// As much of `range` as `bytes` hold, given that they start at the offset `start`.
fn part(bytes: &[u8], start: u64, range: Range<u64>) -> &[u8] {
    let index = |offset: u64| offset.saturating_sub(start).min(bytes.len() as u64) as usize;
    &bytes[index(range.start)..index(range.end)]
}

/// An [`Input`] as a reader, for decoders.
///
/// A failure of the input reads as its end here, and is reported by [`Input::finish`].
pub(crate) struct Cursor<'i, 'a> {
    input: &'i mut Input<'a>,
    /// The offset of the next byte to be read.
    pub(crate) position: u64,
}

impl BufRead for Cursor<'_, '_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.input.get(self.position, CURSOR_STEP as u64))
    }

    fn consume(&mut self, count: usize) {
        self.position += count as u64;
    }
}

impl Read for Cursor<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = buffer.len().min(CURSOR_STEP) as u64;
        let count = self.input.get(self.position, wanted).read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::adapters::ReadWith;
    use gpuport_core::ErrorKind;

    /// Bytes whose period is a prime, so that a slip by a power of two shows.
    fn pattern(length: usize) -> Vec<u8> {
        (0..length).map(|index| (index % 251) as u8).collect()
    }

    fn both_kinds(bytes: &[u8]) -> [Input<'_>; 2] {
        [Input::memory(bytes), Input::stream(bytes)]
    }

    fn failing() -> impl Read {
        ReadWith(|_: &mut [u8]| Err(io::Error::other("connection lost")))
    }

    #[test]
    fn a_request_is_cut_where_the_input_ends() {
        for mut input in both_kinds(b"abcdef") {
            assert_eq!(input.get(1, 2), b"bc");
            assert_eq!(input.get(4, u64::MAX), b"ef");
            assert_eq!(input.get(u64::MAX, 1), b"");
        }
    }

    #[test]
    fn a_request_may_look_back_so_far_and_no_further() {
        let bytes = pattern(3 << 20);
        let furthest = 2_500_000;
        let earliest = furthest - LOOKBACK;
        for mut input in both_kinds(&bytes) {
            input.get(furthest, 1);
            assert_eq!(input.get(earliest, 8), &bytes[earliest as usize..][..8]);
            assert_eq!(input.get(earliest - 1, 8), b"");
        }
    }

    #[test]
    fn a_request_may_be_larger_than_a_streams_usual_buffer() {
        let bytes = pattern(3 << 20);
        let mut input = Input::stream(&bytes[..]);
        assert!(input.get(5, 3 << 20) == &bytes[5..]);
    }

    #[test]
    fn an_input_reaches_its_length_and_no_further() {
        for mut input in both_kinds(b"abc") {
            assert!(input.reaches(0));
            assert!(input.reaches(3));
            assert!(!input.reaches(4));
        }
    }

    #[test]
    fn an_input_reaches_what_it_has_given_up() {
        for mut input in both_kinds(&pattern(5000)) {
            input.get(4000, 1);
            assert!(input.reaches(10));
        }
    }

    #[test]
    fn a_stream_keeps_the_ranges_asked_for() {
        let bytes = pattern(3 << 20);
        let mut input = Input::stream(&bytes[..]);
        input.get(0, 100);
        input.keep(10..20);
        input.keep(2_000_000..2_100_000);

        let remains = input.finish();
        assert_eq!(remains.length, 3 << 20);
        assert_eq!(remains.pieces[0].bytes, &bytes[10..20]);
        assert_eq!(remains.pieces[1].offset, 2_000_000);
        assert!(remains.pieces[1].bytes == &bytes[2_000_000..2_100_000]);
    }

    #[test]
    fn a_failure_reads_as_the_end_and_is_reported_with_its_offset() {
        let mut input = Input::stream(b"abc".chain(failing()));
        assert_eq!(input.get(0, 10), b"abc");

        let error = input.finish().error.unwrap();
        assert_eq!(error.kind(), ErrorKind::Io);
        assert_eq!(error.offset(), Some(3));
    }

    #[test]
    fn an_interrupted_read_is_tried_again() {
        let mut interruption = Some(io::Error::from(io::ErrorKind::Interrupted));
        let interrupting = ReadWith(|_: &mut [u8]| interruption.take().map_or(Ok(0), Err));
        let mut input = Input::stream(interrupting.chain(&b"abc"[..]));
        assert_eq!(input.get(0, 3), b"abc");
    }

    #[test]
    fn an_abandoned_stream_is_read_no_further() {
        let mut input = Input::stream(failing());
        input.abandon();
        assert_eq!(input.finish().error, None);
    }

    #[test]
    fn a_cursor_reads_from_its_position_and_tells_where_it_stopped() {
        for mut input in both_kinds(b"abcdef") {
            let mut cursor = input.cursor(2);
            let mut read = [0; 3];
            cursor.read_exact(&mut read).unwrap();
            assert_eq!(&read, b"cde");
            assert_eq!(cursor.position, 5);
        }
    }
}
