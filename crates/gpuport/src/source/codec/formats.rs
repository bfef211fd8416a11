//! The formats that compress a whole file.
//!
//! Each decoder verifies its format's checksum, and decodes several streams end to end as one.

use super::cost::{Counted, DecoderCost};
use super::metered::{cut_short, decoding_error, metered};
use super::zstd_decoder::ZstdDecoder;
use crate::read::budget::Budget;
use crate::source::adapters::ReadWith;
use bzip2::bufread::BzDecoder;
use flate2::bufread::{DeflateDecoder, GzDecoder};
use gpuport_core::Error;
use lz4_flex::frame::FrameDecoder;
use lzma_rust2::XzReader;
use std::io::{self, BufRead, Read};

/// An xz header can ask for a window of 4 GiB. Level 9 uses 64 MiB.
const MAX_XZ_MEMORY_KIB: u32 = 300 << 10;

/// A bare stream, as in a zip file. Nothing is taken from the input after its end.
pub(crate) fn deflate<'a>(budget: &'a Budget, input: impl BufRead + 'a) -> Decoded<'a> {
    let cost = DecoderCost::DEFLATE;
    budget.count_work(cost.start)?;
    let decoder = DeflateDecoder::new(cost.input(budget, input));
    boxed(budget, "deflate", Ok(decoder))
}

pub(crate) fn gzip<'a>(budget: &'a Budget, input: impl BufRead + 'a) -> Decoded<'a> {
    let codec = Codec {
        cost: DecoderCost::DEFLATE,
        open: |input| Ok(GzDecoder::new(input)),
        close: GzDecoder::into_inner,
    };
    boxed(budget, "gzip", codec.concatenated(budget, input))
}

pub(crate) fn zstd<'a>(budget: &'a Budget, input: impl BufRead + 'a) -> Decoded<'a> {
    let codec = Codec {
        cost: DecoderCost::ZSTD,
        open: ZstdDecoder::new,
        close: ZstdDecoder::into_inner,
    };
    boxed(budget, "zstd", codec.concatenated(budget, input))
}

pub(crate) fn bzip2<'a>(budget: &'a Budget, input: impl BufRead + 'a) -> Decoded<'a> {
    let codec = Codec {
        cost: DecoderCost::BZIP2,
        open: |input| Ok(BzDecoder::new(input)),
        close: BzDecoder::into_inner,
    };
    boxed(budget, "bzip2", codec.concatenated(budget, input))
}

pub(crate) fn xz<'a>(budget: &'a Budget, input: impl BufRead + 'a) -> Decoded<'a> {
    const ALLOWS_SEVERAL_STREAMS: bool = false;
    let codec = Codec {
        cost: DecoderCost::XZ,
        open: |input| {
            let decoder = XzReader::new_mem_limit(input, ALLOWS_SEVERAL_STREAMS, MAX_XZ_MEMORY_KIB);
            Ok(decoder)
        },
        close: XzReader::into_inner,
    };
    boxed(budget, "xz", codec.concatenated(budget, input))
}

pub(crate) fn lz4<'a>(budget: &'a Budget, input: impl BufRead + 'a) -> Decoded<'a> {
    let codec = Codec {
        cost: DecoderCost::LZ4,
        open: |input| Ok(FrameDecoder::new(RefusingTheEnd(input))),
        close: |decoder: FrameDecoder<RefusingTheEnd<_>>| decoder.into_inner().0,
    };
    boxed(budget, "LZ4", codec.concatenated(budget, input))
}

/// A reader of the decompressed bytes, unless the data is damaged from its very start.
pub(crate) type Decoded<'a> = Result<Box<dyn Read + 'a>, Error>;

fn boxed<'a>(
    budget: &'a Budget,
    format: &'a str,
    decoder: io::Result<impl Read + 'a>,
) -> Decoded<'a> {
    let decoder = decoder.map_err(|error| decoding_error(format, error))?;
    Ok(Box::new(metered(budget, format, decoder)))
}

/// How to start a decoder `D` on one stream of its input `R`, and how to get that input back.
struct Codec<R, D> {
    cost: DecoderCost,
    open: fn(R) -> io::Result<D>,
    close: fn(D) -> R,
}

impl<'a, R: BufRead, D: Read> Codec<Counted<'a, R>, D> {
    /// Decodes one stream after another, until the input ends or only zero padding is left.
    ///
    /// The libraries' own decoders for several streams take the padding of a tape block for damage.
    fn concatenated(self, budget: &'a Budget, input: R) -> io::Result<impl Read + use<'a, R, D>> {
        let start = move |input| {
            budget.count_work(self.cost.start)?;
            (self.open)(input)
        };

        let mut current = Some(start(self.cost.input(budget, input))?);
        Ok(ReadWith(move |buffer: &mut [u8]| {
            while let Some(mut decoder) = current.take() {
                let count = decoder.read(buffer)?;
                if count > 0 || buffer.is_empty() {
                    current = Some(decoder);
                    return Ok(count);
                }

                let mut rest = (self.close)(decoder);
                skip_zeros(&mut rest)?;
                if !rest.fill_buf()?.is_empty() {
                    current = Some(start(rest)?);
                }
            }
            Ok(0)
        }))
    }
}

/// `lz4_flex` takes the end of its input for the end of a frame, so a cut file would read as whole.
/// A whole frame has an end mark, and nothing after that is asked for.
struct RefusingTheEnd<R>(R);

impl<R: Read> Read for RefusingTheEnd<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        if count == 0 && !buffer.is_empty() {
            return Err(cut_short("LZ4").into());
        }
        Ok(count)
    }
}

fn skip_zeros(input: &mut impl BufRead) -> io::Result<()> {
    loop {
        let bytes = input.fill_buf()?;
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(());
        }
        input.consume(zeros);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::corpus_file;
    use gpuport_core::{ErrorKind, Limit, Limits};
    use std::io::Write;

    fn read_all(decoded: Decoded<'_>) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        decoded?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn gzipped(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn streams_end_to_end_decode_as_one_whatever_zeros_pad_them() {
        let file = [gzipped(b"one "), vec![0; 7], gzipped(b"two"), vec![0; 512]].concat();
        let decoded = read_all(gzip(&Budget::default(), &file[..]));
        assert_eq!(decoded.unwrap(), b"one two");
    }

    #[test]
    fn other_data_after_a_stream_is_damage() {
        let file = [&gzipped(b"one")[..], b"and something else"].concat();
        let error = read_all(gzip(&Budget::default(), &file[..])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
    }

    #[test]
    fn all_formats_decode_one_archive_alike() {
        let budget = Budget::default();
        let file = |ending| io::Cursor::new(corpus_file(&format!("archives/k.tar.{ending}")));
        let expected = read_all(gzip(&budget, file("gz"))).unwrap();
        assert!(read_all(zstd(&budget, file("zst"))).unwrap() == expected);
        assert!(read_all(bzip2(&budget, file("bz2"))).unwrap() == expected);
        assert!(read_all(xz(&budget, file("xz"))).unwrap() == expected);
    }

    fn lz4_frame(bytes: &[u8]) -> Vec<u8> {
        let mut encoder = lz4_flex::frame::FrameEncoder::new(Vec::new());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn lz4_frames_end_to_end_decode_as_one() {
        let file = [lz4_frame(b"one "), lz4_frame(b"two")].concat();
        let decoded = read_all(lz4(&Budget::default(), &file[..]));
        assert_eq!(decoded.unwrap(), b"one two");
    }

    #[test]
    fn an_lz4_frame_without_its_end_mark_is_cut_short() {
        let frame = lz4_frame(b"one");
        let error = read_all(lz4(&Budget::default(), &frame[..frame.len() - 4])).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Truncated);
    }

    #[test]
    fn each_stream_costs_the_start_of_a_decoder() {
        let budget = Budget::new(Limits::default().with(Limit::Work, 2));
        let file = gzipped(b"").repeat(1000);
        let error = read_all(gzip(&budget, &file[..])).unwrap_err();
        assert_eq!(error.limit(), Some(Limit::Work));
    }
}
