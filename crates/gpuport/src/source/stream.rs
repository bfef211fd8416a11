//! A window that slides over a stream.

use gpuport_core::Error;
use std::io::{self, Read};
use std::ops::Range;

/// Most members of an archive are small, so the buffer starts small.
const FIRST_BUFFER: usize = 16 << 10;
/// The buffer grows beyond this only for a request that needs it.
const FULL_BUFFER: usize = 1 << 20;

pub(super) struct Stream<'a> {
    reader: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The offset in the stream of the buffer's first byte.
    start: u64,
    /// How many of the buffer's bytes are valid.
    filled: usize,
    has_ended: bool,
    /// Why the stream ended, if it failed.
    pub(super) error: Option<Error>,
    pub(super) kept: Vec<Kept>,
}

/// A range of the stream that is copied as it passes.
pub(super) struct Kept {
    pub(super) range: Range<u64>,
    pub(super) bytes: Vec<u8>,
}

impl Kept {
    /// Takes its part of `bytes`, which lie at `offset` in the stream.
    fn copy_from(&mut self, offset: u64, bytes: &[u8]) {
        let from = self.range.start.max(offset);
        let to = self.range.end.min(offset + bytes.len() as u64);
        if from < to {
            let part = (from - offset) as usize..(to - offset) as usize;
            self.bytes.extend_from_slice(&bytes[part]);
        }
    }
}

impl<'a> Stream<'a> {
    pub(super) fn new(reader: Box<dyn Read + 'a>) -> Self {
        Self {
            reader,
            buffer: Vec::new(),
            start: 0,
            filled: 0,
            has_ended: false,
            error: None,
            kept: Vec::new(),
        }
    }

    /// The bytes at hand, which lie between [`start`](Self::start) and [`end`](Self::end).
    pub(super) fn window(&self) -> &[u8] {
        &self.buffer[..self.filled]
    }

    pub(super) fn start(&self) -> u64 {
        self.start
    }

    pub(super) fn end(&self) -> u64 {
        self.start + self.filled as u64
    }

    /// Copies `range` from the window, and from whatever arrives later.
    pub(super) fn keep(&mut self, range: Range<u64>) {
        let mut kept = Kept {
            range,
            bytes: Vec::new(),
        };
        kept.copy_from(self.start, self.window());
        self.kept.push(kept);
    }

    /// Reads until the window covers `needed` or the stream ends. Earlier bytes may be dropped.
    pub(super) fn fill(&mut self, needed: Range<u64>) {
        while !self.has_ended && self.end() < needed.end {
            if self.filled == self.buffer.len() {
                self.make_room(&needed);
            }
            match self.reader.read(&mut self.buffer[self.filled..]) {
                Ok(0) => self.has_ended = true,
                Ok(count) => self.accept(count),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    self.has_ended = true;
                    self.error = Some(Error::from(error).at(self.end()));
                }
            }
        }
    }

    /// Adds to the window the `count` bytes that were just read into the buffer.
    fn accept(&mut self, count: usize) {
        let offset = self.end();
        let fresh = &self.buffer[self.filled..][..count];
        for kept in &mut self.kept {
            kept.copy_from(offset, fresh);
        }
        self.filled += count;
    }

    /// Slides the window only when that frees half of the buffer, so that moving bytes costs no
    /// more than reading them. Otherwise the buffer grows.
    fn make_room(&mut self, needed: &Range<u64>) {
        let behind = needed.start.saturating_sub(self.start);
        let unneeded = behind.min(self.filled as u64) as usize;
        if self.buffer.len() >= FULL_BUFFER && unneeded >= self.filled / 2 {
            self.buffer.copy_within(unneeded.., 0);
            self.start += unneeded as u64;
            self.filled -= unneeded;
        } else {
            self.grow_towards(needed.end);
        }
    }

    /// `end` comes from a length field, which may lie. So the buffer at most doubles, and memory
    /// follows the bytes that arrive. It grows by a quarter at least, to keep copying linear.
    fn grow_towards(&mut self, end: u64) {
        let asked = usize::try_from(end - self.start).unwrap_or(usize::MAX);
        let useful = asked.max(self.filled + self.filled / 4).max(FULL_BUFFER);
        let length = useful.min(self.filled * 2).max(FIRST_BUFFER);
        self.buffer.resize(length, 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn zeros(length: u64) -> Stream<'static> {
        Stream::new(Box::new(io::repeat(0).take(length)))
    }

    #[test]
    fn a_huge_request_allocates_only_for_what_arrives() {
        let mut stream = zeros(100);
        stream.fill(0..1 << 50);
        assert_eq!(stream.window().len(), 100);
        assert_eq!(stream.buffer.len(), FIRST_BUFFER);
    }

    #[test]
    fn jumping_ahead_does_not_grow_the_buffer() {
        let far = 8 << 20;
        let mut stream = zeros(far + 1);
        stream.fill(far..far + 1);
        assert_eq!(stream.end(), far + 1);
        assert_eq!(stream.buffer.len(), FULL_BUFFER);
    }
}
