//! Files that are compressed as a whole. Each decoder verifies its format's checksum.

use super::Format;
use crate::Error;
use crate::read::budget::{Budget, ReadWith, decoding_error};
use gpuport_fatbin::compression::ZstdFrame;
use std::io::{BufRead, Read};

/// An xz header can ask for a window of 4 GiB. Level 9 uses 64 MiB.
const MAX_XZ_MEMORY_KIB: u32 = 300 << 10;

pub(super) fn decoder<'a>(
    format: Format,
    input: impl BufRead + 'a,
    budget: &'a Budget,
) -> Result<Box<dyn Read + 'a>, Error> {
    Ok(match format {
        Format::Gzip => {
            let members = concatenated(
                input,
                |input| Ok(flate2::bufread::GzDecoder::new(input)),
                |d| d.into_inner(),
            );
            Box::new(budget.metered(
                "gzip",
                members.map_err(|error| decoding_error("gzip", error))?,
            ))
        }
        Format::Bzip2 => {
            Box::new(budget.metered("bzip2", bzip2::bufread::MultiBzDecoder::new(input)))
        }
        Format::Xz => Box::new(budget.metered(
            "xz",
            lzma_rust2::XzReader::new_mem_limit(input, true, MAX_XZ_MEMORY_KIB),
        )),
        _ => {
            let frames = concatenated(input, ZstdFrame::new, ZstdFrame::into_inner);
            Box::new(budget.metered(
                "zstd",
                frames.map_err(|error| decoding_error("zstd", error))?,
            ))
        }
    })
}

/// Decodes one stream after another, until the input ends or only zero padding is left.
fn concatenated<R: BufRead, D: Read>(
    input: R,
    open: fn(R) -> std::io::Result<D>,
    close: fn(D) -> R,
) -> std::io::Result<impl Read + use<R, D>> {
    let mut current = Some(open(input)?);
    Ok(ReadWith(move |buffer: &mut [u8]| {
        while let Some(mut decoder) = current.take() {
            let count = decoder.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                current = Some(decoder);
                return Ok(count);
            }
            let mut rest = close(decoder);
            while let zeros @ 1.. = rest
                .fill_buf()?
                .iter()
                .take_while(|&&byte| byte == 0)
                .count()
            {
                rest.consume(zeros);
            }
            if !rest.fill_buf()?.is_empty() {
                current = Some(open(rest)?);
            }
        }
        Ok(0)
    }))
}
