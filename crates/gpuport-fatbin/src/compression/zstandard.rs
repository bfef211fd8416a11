//! Decodes zstd frames, with the C library if the `zstd` feature is on, and with `ruzstd` if not.

use std::io::{self, BufRead, Read};

/// `zstd --long=31` asks for a window of 2 GiB, which decoders refuse unless they are told. Only
/// the part of it that is written to takes memory, and callers bound how much they decode.
const MAX_WINDOW_LOG: u32 = 31;

/// Decompresses the one zstd frame that a reader starts with.
pub struct ZstdFrame<R: BufRead>(backend::Decoder<R>);

impl<R: BufRead> ZstdFrame<R> {
    /// Starts on the frame.
    pub fn new(input: R) -> io::Result<Self> {
        backend::open(input).map(Self)
    }

    /// Gives the reader back. Once the frame has been read, it stands just after it.
    pub fn into_inner(self) -> R {
        backend::close(self.0)
    }
}

impl<R: BufRead> Read for ZstdFrame<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

/// The first `length` bytes of the frame that `stored` starts with, or all if it has fewer.
pub(super) fn decode_start(stored: &[u8], length: usize) -> io::Result<Vec<u8>> {
    /// Few real entries expand further than this.
    const USUAL_MAX_RATIO: usize = 40;

    // `length` may be a false claim, so beyond the usual size the buffer grows as bytes arrive.
    let capacity = length.min(stored.len().saturating_mul(USUAL_MAX_RATIO));
    backend::with_decoder(stored, |decoder| {
        let mut output = Vec::with_capacity(capacity);
        decoder.take(length as u64).read_to_end(&mut output)?;
        Ok(output)
    })
}

#[cfg(feature = "zstd")]
mod backend {
    use std::cell::RefCell;
    use std::io::{self, BufRead, Read};
    use zstd::zstd_safe::{DCtx, ResetDirective};

    pub(super) type Decoder<R> = zstd::Decoder<'static, R>;

    thread_local! {
        /// Kept, because making a context costs more than decoding a small entry.
        static CONTEXT: RefCell<DCtx<'static>> = RefCell::default();
    }

    pub(super) fn open<R: BufRead>(input: R) -> io::Result<Decoder<R>> {
        Ok(Decoder::with_buffer(input)?.single_frame())
    }

    pub(super) fn close<R: BufRead>(decoder: Decoder<R>) -> R {
        decoder.finish()
    }

    /// Has `read` read from a decoder of `stored`, and from a second one if that fails.
    pub(super) fn with_decoder(
        stored: &[u8],
        read: impl Fn(&mut dyn Read) -> io::Result<Vec<u8>>,
    ) -> io::Result<Vec<u8>> {
        let read_with = |context: &mut DCtx<'static>| {
            context
                .reset(ResetDirective::SessionOnly)
                .map_err(|_| io::Error::other("cannot reset the decoder"))?;
            let mut decoder = zstd::Decoder::with_context(stored, context).single_frame();
            decoder.window_log_max(super::MAX_WINDOW_LOG)?;
            read(&mut decoder)
        };

        // Which fault zstd names depends on the buffers that earlier frames left in the context.
        // Trying again with a new one gives the same message every time.
        CONTEXT
            .with_borrow_mut(read_with)
            .or_else(|_| read_with(&mut DCtx::default()))
    }
}

#[cfg(not(feature = "zstd"))]
mod backend {
    use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
    use std::io::{self, BufRead, Read};

    /// Adds the comparison of checksums, which `ruzstd` leaves to its caller.
    pub(super) struct Decoder<R: BufRead>(StreamingDecoder<R, FrameDecoder>);

    impl<R: BufRead> Decoder<R> {
        fn verify_checksum(&self) -> io::Result<()> {
            let frame = &self.0.decoder;
            let stated = frame.get_checksum_from_data();
            if stated.is_some() && stated != frame.get_calculated_checksum() {
                let message = "wrong zstd checksum";
                return Err(io::Error::new(io::ErrorKind::InvalidData, message));
            }
            Ok(())
        }
    }

    impl<R: BufRead> Read for Decoder<R> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let count = self.0.read(buffer)?;
            let is_at_end = count == 0 && !buffer.is_empty();
            if is_at_end {
                self.verify_checksum()?;
            }
            Ok(count)
        }
    }

    pub(super) fn open<R: BufRead>(input: R) -> io::Result<Decoder<R>> {
        let decoder = StreamingDecoder::new(input).map_err(io::Error::other)?;
        Ok(Decoder(decoder))
    }

    pub(super) fn close<R: BufRead>(decoder: Decoder<R>) -> R {
        decoder.0.into_inner()
    }

    /// Has `read` read from a decoder of `stored`.
    pub(super) fn with_decoder(
        stored: &[u8],
        read: impl Fn(&mut dyn Read) -> io::Result<Vec<u8>>,
    ) -> io::Result<Vec<u8>> {
        let decoder =
            StreamingDecoder::new_with_max_window_size(stored, 1 << super::MAX_WINDOW_LOG);
        read(&mut Decoder(decoder.map_err(io::Error::other)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    /// A frame that ends with a checksum.
    fn frame(plain: &[u8]) -> Vec<u8> {
        compress_to_vec(plain, CompressionLevel::Fastest)
    }

    #[test]
    fn reading_stops_after_one_frame() {
        let input = [frame(b"first"), frame(b"second")].concat();
        let mut decoder = ZstdFrame::new(&input[..]).unwrap();

        assert_eq!(io::read_to_string(&mut decoder).unwrap(), "first");
        assert_eq!(decoder.into_inner(), frame(b"second"));
    }

    #[test]
    fn a_wrong_checksum_is_an_error() {
        let mut stored = frame(b"first");
        *stored.last_mut().unwrap() ^= 1;

        let error = decode_start(&stored, 100).unwrap_err();
        assert!(error.to_string().contains("checksum"), "{error}");
    }

    #[test]
    fn a_frame_that_was_left_unfinished_does_not_affect_the_next() {
        assert_eq!(decode_start(&frame(b"first"), 2).unwrap(), b"fi");
        assert_eq!(decode_start(&frame(b"second"), 100).unwrap(), b"second");
    }
}
