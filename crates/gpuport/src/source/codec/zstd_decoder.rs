//! Decodes one zstd frame: with the C library if the `zstd` feature is on, and else in Rust.
//!
//! `gpuport-fatbin` makes the same choice for itself, so that archives need no CUDA crate.

use std::io::{self, BufRead, Read};

#[cfg(feature = "zstd")]
type Inner<R> = zstd::Decoder<'static, R>;
#[cfg(not(feature = "zstd"))]
type Inner<R> = ruzstd::decoding::StreamingDecoder<R, ruzstd::decoding::FrameDecoder>;

/// Reads the contents of the frame that its input starts with, and consumes nothing after it.
pub(crate) struct ZstdDecoder<R: BufRead>(Inner<R>);

#[cfg(feature = "zstd")]
impl<R: BufRead> ZstdDecoder<R> {
    pub(crate) fn new(input: R) -> io::Result<Self> {
        Ok(Self(Inner::with_buffer(input)?.single_frame()))
    }

    #[cfg(feature = "archives")]
    pub(crate) fn into_inner(self) -> R {
        self.0.finish()
    }
}

#[cfg(feature = "zstd")]
impl<R: BufRead> Read for ZstdDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

#[cfg(not(feature = "zstd"))]
impl<R: BufRead> ZstdDecoder<R> {
    pub(crate) fn new(input: R) -> io::Result<Self> {
        Inner::new(input).map(Self).map_err(io::Error::other)
    }

    #[cfg(feature = "archives")]
    pub(crate) fn into_inner(self) -> R {
        self.0.into_inner()
    }

    /// `ruzstd` computes the checksum, and leaves the comparison to its caller.
    fn has_wrong_checksum(&self) -> bool {
        let frame = &self.0.decoder;
        let stated = frame.get_checksum_from_data();
        stated.is_some() && stated != frame.get_calculated_checksum()
    }
}

#[cfg(not(feature = "zstd"))]
impl<R: BufRead> Read for ZstdDecoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        let has_ended = count == 0 && !buffer.is_empty();
        if has_ended && self.has_wrong_checksum() {
            let kind = io::ErrorKind::InvalidData;
            return Err(io::Error::new(kind, "wrong zstd checksum"));
        }
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::corpus_file;

    fn decode(input: &mut &[u8]) -> io::Result<u64> {
        io::copy(&mut ZstdDecoder::new(input)?, &mut io::sink())
    }

    #[test]
    fn what_follows_the_frame_is_left_unread() {
        let file = [&corpus_file("archives/k.tar.zst")[..], b"rest"].concat();
        let mut input = &file[..];
        decode(&mut input).unwrap();
        assert_eq!(input, b"rest");
    }

    #[test]
    fn a_wrong_checksum_is_an_error() {
        let mut file = corpus_file("archives/k.tar.zst");
        // The checksum ends the frame.
        *file.last_mut().unwrap() ^= 1;
        assert!(decode(&mut &file[..]).is_err());
    }
}
