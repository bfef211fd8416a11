//! A small building block for readers.

use std::io::{self, Read};

/// A closure as a reader.
pub(crate) struct ReadWith<F>(pub(crate) F);

impl<F: FnMut(&mut [u8]) -> io::Result<usize>> Read for ReadWith<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0(buffer)
    }
}
