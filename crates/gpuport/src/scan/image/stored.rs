//! Where an image's bytes lie, and how to get at them within the budget.

use crate::read::context::Context;
#[cfg(feature = "cuda")]
use crate::source::codec::zstd_frame;
use crate::source::input::Input;
use gpuport_core::{Compression, Error, ErrorKind};
#[cfg(feature = "cuda")]
use gpuport_fatbin::compression;
use std::borrow::Cow;

#[derive(Clone, Copy)]
pub(in crate::scan) struct Stored {
    pub(in crate::scan) offset: u64,
    /// How many bytes it takes in the input.
    pub(in crate::scan) length: u64,
    pub(in crate::scan) compression: Compression,
    /// How many bytes it has once decompressed.
    pub(in crate::scan) size: u64,
}

impl Stored {
    pub(in crate::scan) fn uncompressed(offset: u64, size: u64) -> Self {
        Self {
            offset,
            length: size,
            compression: Compression::None,
            size,
        }
    }

    pub(in crate::scan) fn is_compressed(self) -> bool {
        self.compression != Compression::None
    }

    /// All of the image, decompressed.
    pub(in crate::scan) fn whole<'i>(
        self,
        context: Context<'_>,
        input: &'i mut Input<'_>,
    ) -> Result<Cow<'i, [u8]>, Error> {
        let stored = self.to_decode(context, input)?;
        #[cfg(feature = "cuda")]
        if self.is_compressed() {
            return compression::decode(self.compression, stored, self.size);
        }
        Ok(Cow::Borrowed(stored))
    }

    /// As [`whole`](Self::whole), with a buffer that may serve for many images.
    #[cfg_attr(not(feature = "cuda"), expect(unused_variables, clippy::ptr_arg))]
    pub(in crate::scan) fn whole_in<'i>(
        self,
        context: Context<'_>,
        input: &'i mut Input<'_>,
        buffer: &'i mut Vec<u8>,
    ) -> Result<Cow<'i, [u8]>, Error> {
        let stored = self.to_decode(context, input)?;
        #[cfg(feature = "cuda")]
        if self.is_compressed() {
            return compression::decode_reusing(self.compression, stored, self.size, buffer);
        }
        Ok(Cow::Borrowed(stored))
    }

    /// All of its stored bytes, if the limits allow for what they decompress to.
    fn to_decode<'i>(
        self,
        context: Context<'_>,
        input: &'i mut Input<'_>,
    ) -> Result<&'i [u8], Error> {
        context.check_held(self.size.max(self.length))?;
        let stored = input.get(self.offset, self.length);
        if (stored.len() as u64) < self.length {
            let message = "the file ends inside an image";
            return Err(Error::new(ErrorKind::Truncated, message));
        }
        if self.is_compressed() {
            context.budget.count_decoded(self.size)?;
        }
        Ok(stored)
    }

    /// The first `length` bytes of the image, decompressed, or as many as there are.
    #[cfg(feature = "cuda")]
    pub(in crate::scan) fn start<'i>(
        self,
        context: Context<'_>,
        input: &'i mut Input<'_>,
        length: usize,
    ) -> Result<Cow<'i, [u8]>, Error> {
        if !self.is_compressed() {
            let start = input.get(self.offset, self.length.min(length as u64));
            return Ok(Cow::Borrowed(start));
        }

        // zstd decodes a whole block, however little is asked for.
        let decoded = match self.compression {
            Compression::Zstd => zstd_frame::MAX_BLOCK_SIZE,
            _ => length as u64,
        };
        context.budget.count_decoded(decoded.min(self.size))?;

        let enough = compression::stored_bytes_for(self.compression, length) as u64;
        let stored = input.get(self.offset, self.length.min(enough));
        compression::decode_start(self.compression, stored, length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::Fixture;
    use gpuport_core::Limit;

    fn whole(fixture: &Fixture, stored: Stored, file: &[u8]) -> Result<Vec<u8>, ErrorKind> {
        match stored.whole(fixture.context(), &mut Input::memory(file)) {
            Ok(bytes) => Ok(bytes.into_owned()),
            Err(error) => Err(error.kind()),
        }
    }

    #[test]
    fn an_image_must_lie_within_the_file() {
        let read = |size| whole(&Fixture::new(), Stored::uncompressed(1, size), b"abcd");
        assert_eq!(read(3), Ok(b"bcd".to_vec()));
        assert_eq!(read(4), Err(ErrorKind::Truncated));
    }

    #[test]
    fn an_image_over_the_limit_is_not_held() {
        let fixture = Fixture::limited(Limit::ImageSize, 3);
        let read = whole(&fixture, Stored::uncompressed(0, 4), b"abcd");
        assert_eq!(read, Err(ErrorKind::Limit));
    }

    #[test]
    #[cfg(feature = "cuda")]
    fn decompression_counts_against_the_budget() {
        let frame = zstd_frame::tests::frame_of(b"abcd");
        let stored = Stored {
            offset: 0,
            length: frame.len() as u64,
            compression: Compression::Zstd,
            size: 4,
        };
        let read = |limit| whole(&Fixture::limited(Limit::DecodedSize, limit), stored, &frame);
        assert_eq!(read(4), Ok(b"abcd".to_vec()));
        assert_eq!(read(3), Err(ErrorKind::Limit));
    }
}
