//! The compression that fat binaries use, whole or just the start.

use crate::{Error, ErrorKind};
use gpuport_core::Compression;
use std::borrow::Cow;
use std::io::{self, BufRead, Read};

/// LZ4 cannot expand further than this, so a larger claim is refused before anything is allocated.
const LZ4_MAX_RATIO: u64 = 255;

fn damaged(method: Compression, cause: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::Damaged,
        format!("damaged {method} data: {cause}"),
    )
}

/// Decompresses data that should come to `size` bytes. The caller bounds `size`.
pub fn decode(method: Compression, stored: &[u8], size: u64) -> Result<Cow<'_, [u8]>, Error> {
    let decoded = match method {
        Compression::Lz4 if size > stored.len() as u64 * LZ4_MAX_RATIO => {
            return Err(damaged(method, "impossible size"));
        }
        Compression::Lz4 => {
            Cow::Owned(lz4_flex::decompress(stored, size as usize).map_err(|e| damaged(method, e))?)
        }
        // One byte more shows whether the data goes on, and makes the decoder check the frame's end.
        _ => decode_start(
            method,
            stored,
            usize::try_from(size.saturating_add(1)).unwrap_or(usize::MAX),
        )?,
    };
    if decoded.len() as u64 != size {
        return Err(damaged(
            method,
            format_args!("it does not hold the {size} bytes that its header states"),
        ));
    }
    Ok(decoded)
}

/// Decompresses the first `length` bytes, or all if there are fewer.
///
/// `stored` may be cut short: [`stored_bytes_for`] says how much is enough.
pub fn decode_start(
    method: Compression,
    stored: &[u8],
    length: usize,
) -> Result<Cow<'_, [u8]>, Error> {
    match method {
        Compression::None => Ok(Cow::Borrowed(&stored[..length.min(stored.len())])),
        Compression::Lz4 => lz4_start(stored, length)
            .map(Cow::Owned)
            .ok_or_else(|| damaged(method, "bad back-reference")),
        Compression::Zstd => zstd_start(stored, length)
            .map(Cow::Owned)
            .map_err(|error| damaged(method, error)),
        _ => Err(Error::new(
            ErrorKind::Unsupported,
            "a compression method that gpuport does not know",
        )),
    }
}

/// How many stored bytes are always enough to decode `length` bytes. zstd needs whole blocks of up to 128 KiB.
pub fn stored_bytes_for(method: Compression, length: usize) -> usize {
    length
        .saturating_mul(2)
        .saturating_add(if method == Compression::Zstd {
            256 << 10
        } else {
            64 << 10
        })
}

/// `lz4_flex` decodes whole blocks only, and an entry is one block of up to 160 MB.
fn lz4_start(stored: &[u8], length: usize) -> Option<Vec<u8>> {
    fn extended(nibble: u8, input: &mut &[u8]) -> usize {
        let runs = if nibble == 15 {
            input
                .iter()
                .position(|&byte| byte != 255)
                .map_or(input.len(), |n| n + 1)
        } else {
            0
        };
        let extra = input.split_off(..runs).unwrap_or_default();
        extra.iter().fold(nibble.into(), |sum: usize, &byte| {
            sum.saturating_add(byte.into())
        })
    }
    let (mut input, mut output) = (stored, Vec::with_capacity(length.min(4096)));
    while let Some(&token) = input.split_off_first().filter(|_| output.len() < length) {
        let literals = extended(token >> 4, &mut input)
            .min(input.len())
            .min(length - output.len());
        output.extend_from_slice(input.split_off(..literals)?);
        let Some(&[low, high]) = input.split_off(..2).filter(|_| output.len() < length) else {
            break;
        };
        let from = output
            .len()
            .checked_sub(u16::from_le_bytes([low, high]).into())
            .filter(|&at| at < output.len())?;
        let end = length.min(
            output
                .len()
                .saturating_add(extended(token & 15, &mut input))
                .saturating_add(4),
        );
        while output.len() < end {
            output.extend_from_within(from..output.len().min(from + end - output.len()));
        }
    }
    Some(output)
}

#[cfg(feature = "zstd")]
fn zstd_start(stored: &[u8], length: usize) -> io::Result<Vec<u8>> {
    use std::cell::RefCell;
    use zstd::zstd_safe::{DCtx, ResetDirective};
    // Making a context costs more than decoding a small entry.
    thread_local!(static CONTEXT: RefCell<DCtx<'static>> = RefCell::default());
    let decode_with = |context: &mut DCtx<'static>| {
        context
            .reset(ResetDirective::SessionOnly)
            .map_err(|_| io::Error::other("cannot reset the decoder"))?;
        read_up_to(
            zstd::Decoder::with_context(stored, context).single_frame(),
            stored.len(),
            length,
        )
    };
    // Which fault zstd names depends on the buffers that earlier frames left, so a new context has the last word.
    CONTEXT
        .with_borrow_mut(decode_with)
        .or_else(|_| decode_with(&mut DCtx::default()))
}

#[cfg(not(feature = "zstd"))]
fn zstd_start(stored: &[u8], length: usize) -> io::Result<Vec<u8>> {
    read_up_to(ZstdFrame::new(stored)?, stored.len(), length)
}

/// The buffer starts at a size that real data reaches, and grows only as bytes arrive.
fn read_up_to(decoder: impl Read, stored: usize, length: usize) -> io::Result<Vec<u8>> {
    let mut output = Vec::with_capacity(length.min(stored.saturating_mul(40)));
    decoder.take(length as u64).read_to_end(&mut output)?;
    Ok(output)
}

#[cfg(feature = "zstd")]
type Decoder<R> = zstd::Decoder<'static, R>;
#[cfg(not(feature = "zstd"))]
type Decoder<R> = ruzstd::decoding::StreamingDecoder<R, ruzstd::decoding::FrameDecoder>;

/// Decompresses the one zstd frame that a reader starts with.
pub struct ZstdFrame<R: BufRead>(Decoder<R>);

impl<R: BufRead> ZstdFrame<R> {
    /// Starts on the frame.
    pub fn new(input: R) -> io::Result<Self> {
        #[cfg(feature = "zstd")]
        return Ok(Self(Decoder::with_buffer(input)?.single_frame()));
        #[cfg(not(feature = "zstd"))]
        return Decoder::new(input).map(Self).map_err(io::Error::other);
    }

    /// Gives the reader back. Once the frame has been read, it stands just after it.
    pub fn into_inner(self) -> R {
        #[cfg(feature = "zstd")]
        return self.0.finish();
        #[cfg(not(feature = "zstd"))]
        return self.0.into_inner();
    }
}

impl<R: BufRead> Read for ZstdFrame<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        #[cfg(not(feature = "zstd"))]
        if let (0, Some(stated)) = (count, self.0.decoder.get_checksum_from_data())
            && !buffer.is_empty()
            && self.0.decoder.get_calculated_checksum() != Some(stated)
        {
            return Err(io::Error::new(
                io::ErrorKind::InvalidData,
                "wrong zstd checksum",
            ));
        }
        Ok(count)
    }
}
