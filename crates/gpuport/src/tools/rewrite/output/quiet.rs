//! An output that fails only once.
//!
//! A `ZipWriter` that is dropped after an error tries to finish its archive, and prints to standard
//! error if it cannot. So after a failure this pretends to take all that follows.

use std::io::{self, Seek, SeekFrom, Write};

pub(crate) struct Quiet<W> {
    /// `None` once it has failed.
    output: Option<W>,
    position: u64,
    length: u64,
}

impl<W: Write + Seek> Quiet<W> {
    /// `output` must be empty.
    pub(crate) fn new(output: W) -> Self {
        Self {
            output: Some(output),
            position: 0,
            length: 0,
        }
    }

    /// Fails unless all was really written.
    pub(crate) fn finish(self) -> io::Result<()> {
        let failed = || io::Error::other("an earlier write failed");
        self.output.ok_or_else(failed)?.flush()
    }

    fn attempt(&mut self, action: impl FnOnce(&mut W) -> io::Result<()>) -> io::Result<()> {
        let result = self.output.as_mut().map_or(Ok(()), action);
        if result.is_err() {
            self.output = None;
        }
        result
    }
}

impl<W: Write + Seek> Write for Quiet<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|output| output.write_all(bytes))?;
        self.position += bytes.len() as u64;
        self.length = self.length.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(W::flush)
    }
}

impl<W: Write + Seek> Seek for Quiet<W> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.length.saturating_add_signed(offset),
        };
        if position != self.position {
            self.attempt(|output| output.seek(SeekFrom::Start(position)).map(drop))?;
            self.position = position;
        }
        Ok(position)
    }
}
