//! The formats that compress a whole file.
//!
//! Each decoder verifies its format's checksum, and decodes several streams end to end as one.

use super::metered::{decoding_error, metered};
use super::zstd_decoder::ZstdDecoder;
use crate::read::budget::Budget;
use crate::source::adapters::ReadWith;
use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::GzDecoder;
use gpuport_core::Error;
use lzma_rust2::XzReader;
use std::io::{self, BufRead, Read};

/// An xz header can ask for a window of 4 GiB. Level 9 uses 64 MiB.
const MAX_XZ_MEMORY_KIB: u32 = 300 << 10;

pub(crate) fn gzip<'a>(budget: &'a Budget, input: impl BufRead + 'a) -> Decoded<'a> {
    let open = |input| Ok(GzDecoder::new(input));
    let members = concatenated(input, open, GzDecoder::into_inner);
    boxed(budget, "gzip", members)
}

pub(crate) fn zstd<'a>(budget: &'a Budget, input: impl BufRead + 'a) -> Decoded<'a> {
    let frames = concatenated(input, ZstdDecoder::new, ZstdDecoder::into_inner);
    boxed(budget, "zstd", frames)
}

pub(crate) fn bzip2<'a>(budget: &'a Budget, input: impl BufRead + 'a) -> Decoded<'a> {
    boxed(budget, "bzip2", Ok(MultiBzDecoder::new(input)))
}

pub(crate) fn xz<'a>(budget: &'a Budget, input: impl BufRead + 'a) -> Decoded<'a> {
    let allows_several_streams = true;
    let decoder = XzReader::new_mem_limit(input, allows_several_streams, MAX_XZ_MEMORY_KIB);
    boxed(budget, "xz", Ok(decoder))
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

/// Decodes one stream after another, until the input ends or only zero padding is left.
///
/// The libraries' own decoders for several streams take the padding of a tape block for damage.
fn concatenated<R: BufRead, D: Read>(
    input: R,
    open: fn(R) -> io::Result<D>,
    close: fn(D) -> R,
) -> io::Result<impl Read + use<R, D>> {
    let mut current = Some(open(input)?);
    Ok(ReadWith(move |buffer: &mut [u8]| {
        while let Some(mut decoder) = current.take() {
            let count = decoder.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                current = Some(decoder);
                return Ok(count);
            }

            let mut rest = close(decoder);
            skip_zeros(&mut rest)?;
            if !rest.fill_buf()?.is_empty() {
                current = Some(open(rest)?);
            }
        }
        Ok(0)
    }))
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
    use gpuport_core::ErrorKind;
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
}
