//! Bytes read from front to back, out of memory or from a stream.
//!
//! Both kinds forget what lies behind the last request, so that code which works on one works on the other.

use crate::Error;
use std::borrow::Cow;
use std::io::{self, BufRead, Read};
use std::ops::Range;

/// How far before the latest request the next one may start.
pub(crate) const LOOKBACK: u64 = 1024;
const FIRST_BUFFER: usize = 16 << 10;
const FULL_BUFFER: usize = 1 << 20;

pub(crate) struct Input<'a> {
    origin: Origin<'a>,
    floor: u64,
}

enum Origin<'a> {
    Memory(&'a [u8]),
    Stream(Stream<'a>),
}

struct Stream<'a> {
    reader: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The offset of the buffer's first byte, and how many of its bytes are valid.
    start: u64,
    filled: usize,
    is_done: bool,
    error: Option<Error>,
    /// Ranges that are copied as they pass.
    kept: Vec<(Range<u64>, Vec<u8>)>,
}

/// What is left of an input once it has been read through: all of it, or the pieces that were kept.
pub(crate) struct Remains<'a> {
    pub(crate) length: u64,
    pub(crate) pieces: Vec<(u64, Cow<'a, [u8]>)>,
    pub(crate) error: Option<Error>,
}

impl<'a> Input<'a> {
    pub(crate) fn memory(bytes: &'a [u8]) -> Self {
        Self {
            origin: Origin::Memory(bytes),
            floor: 0,
        }
    }

    pub(crate) fn stream(reader: impl Read + 'a) -> Self {
        let (buffer, start, filled, is_done, error, kept) = Default::default();
        Self {
            origin: Origin::Stream(Stream {
                reader: Box::new(reader),
                buffer,
                start,
                filled,
                is_done,
                error,
                kept,
            }),
            floor: 0,
        }
    }

    pub(crate) fn as_memory(&self) -> Option<&'a [u8]> {
        if let Origin::Memory(bytes) = self.origin {
            Some(bytes)
        } else {
            None
        }
    }

    /// The offset of the furthest request so far.
    pub(crate) fn floor(&self) -> u64 {
        self.floor
    }

    /// `length` bytes from `offset`, or fewer where the input ends. Memory grows with the bytes that arrive.
    pub(crate) fn get(&mut self, offset: u64, length: u64) -> &[u8] {
        if offset.saturating_add(LOOKBACK) < self.floor {
            return &[];
        }
        self.floor = self.floor.max(offset);
        let (start, bytes) = match &mut self.origin {
            Origin::Memory(bytes) => (0, *bytes),
            Origin::Stream(stream) => {
                stream.fill(
                    self.floor.saturating_sub(LOOKBACK),
                    offset.saturating_add(length),
                );
                (stream.start, &stream.buffer[..stream.filled])
            }
        };
        let index = |offset: u64| offset.saturating_sub(start).min(bytes.len() as u64) as usize;
        &bytes[index(offset)..index(offset.saturating_add(length))]
    }

    /// Whether the input is at least this long. Everything before `end` is given up.
    pub(crate) fn reaches(&mut self, end: u64) -> bool {
        end <= self.floor.min(1) || !self.get(end.max(self.floor + 1) - 1, 1).is_empty()
    }

    /// Asks for a range to be among the [`Remains`]. It must not start behind the floor.
    pub(crate) fn keep(&mut self, range: Range<u64>) {
        if let Origin::Stream(stream) = &mut self.origin {
            let range = range.start.max(self.floor.saturating_sub(LOOKBACK))..range.end;
            let mut piece = (range, Vec::new());
            copy_overlap(&mut piece, stream.start, &stream.buffer[..stream.filled]);
            stream.kept.push(piece);
        }
    }

    /// Reads a stream to its end, which is where its checksum is.
    pub(crate) fn finish(self) -> Remains<'a> {
        match self.origin {
            Origin::Memory(bytes) => Remains {
                length: bytes.len() as u64,
                pieces: vec![(0, bytes.into())],
                error: None,
            },
            Origin::Stream(mut stream) => {
                stream.fill(u64::MAX, u64::MAX);
                let pieces = stream
                    .kept
                    .into_iter()
                    .map(|(range, bytes)| (range.start, bytes.into()))
                    .collect();
                Remains {
                    length: stream.start + stream.filled as u64,
                    pieces,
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

fn copy_overlap((range, kept): &mut (Range<u64>, Vec<u8>), start: u64, bytes: &[u8]) {
    let (from, to) = (
        range.start.max(start),
        range.end.min(start + bytes.len() as u64),
    );
    if from < to {
        kept.extend_from_slice(&bytes[(from - start) as usize..(to - start) as usize]);
    }
}

impl Stream<'_> {
    /// Reads until the buffer reaches `end`. Nothing before `needed_from` need stay in it.
    fn fill(&mut self, needed_from: u64, end: u64) {
        while !self.is_done && self.start + (self.filled as u64) < end {
            if self.filled == self.buffer.len() {
                self.make_room(needed_from, end);
            }
            match self.reader.read(&mut self.buffer[self.filled..]) {
                Ok(count) => {
                    let (at, fresh) = (
                        self.start + self.filled as u64,
                        &self.buffer[self.filled..][..count],
                    );
                    self.kept
                        .iter_mut()
                        .for_each(|piece| copy_overlap(piece, at, fresh));
                    self.filled += count;
                    self.is_done = count == 0;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    (self.is_done, self.error) = (
                        true,
                        Some(Error::from(error).at(self.start + self.filled as u64)),
                    )
                }
            }
        }
    }

    /// Moves bytes only when that frees half of the buffer, so that moving costs no more than reading.
    fn make_room(&mut self, needed_from: u64, end: u64) {
        let spent = needed_from
            .saturating_sub(self.start)
            .min(self.filled as u64) as usize;
        if self.buffer.len() >= FULL_BUFFER && spent >= self.filled / 2 {
            self.buffer.copy_within(spent.., 0);
            (self.start, self.filled) = (self.start + spent as u64, self.filled - spent);
        } else {
            let wanted = usize::try_from(end - self.start)
                .unwrap_or(usize::MAX)
                .max(self.filled + self.filled / 4);
            self.buffer.resize(
                (self.filled * 2)
                    .min(wanted.max(FULL_BUFFER))
                    .max(FIRST_BUFFER),
                0,
            );
        }
    }
}

/// An [`Input`] as a reader, for decoders. A failure of the input reads as its end, and is reported by `finish`.
pub(crate) struct Cursor<'i, 'a> {
    input: &'i mut Input<'a>,
    pub(crate) position: u64,
}

impl BufRead for Cursor<'_, '_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        Ok(self.input.get(self.position, 128 << 10))
    }

    fn consume(&mut self, count: usize) {
        self.position += count as u64;
    }
}

impl Read for Cursor<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self
            .input
            .get(self.position, buffer.len().min(128 << 10) as u64)
            .read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
