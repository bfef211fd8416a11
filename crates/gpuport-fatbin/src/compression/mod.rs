//! The compression that fat binaries use. It can be undone in whole or only at the start.

mod encode;
mod lz4;
mod lz4_search;
mod zstandard;

pub use encode::{Effort, encode};
pub use zstandard::ZstdFrame;

use gpuport_core::{Compression, Error, ErrorKind};
use std::borrow::Cow;
use std::fmt::Display;

/// Decompresses data that should come to `size` bytes. The caller bounds `size`.
pub fn decode(method: Compression, stored: &[u8], size: u64) -> Result<Cow<'_, [u8]>, Error> {
    let decoded = if method == Compression::Lz4 {
        Cow::Owned(decode_lz4(stored, size)?)
    } else {
        // Asking for one byte more shows whether the data goes on, and makes the decoder check the
        // end of the frame.
        let one_more = usize::try_from(size.saturating_add(1)).unwrap_or(usize::MAX);
        decode_start(method, stored, one_more)?
    };

    if decoded.len() as u64 != size {
        let cause = format!("it does not hold the {size} bytes that its header states");
        return Err(damaged(method, cause));
    }
    Ok(decoded)
}

/// As [`decode`], with memory that the caller keeps from one image to the next.
///
/// Fresh memory must be cleared first, which adds a quarter to the time that LZ4 takes.
pub fn decode_reusing<'a>(
    method: Compression,
    stored: &'a [u8],
    size: u64,
    buffer: &'a mut Vec<u8>,
) -> Result<Cow<'a, [u8]>, Error> {
    if method == Compression::Lz4
        && size <= buffer.len() as u64
        && lz4_flex::decompress_into(stored, &mut buffer[..size as usize])
            .is_ok_and(|length| length as u64 == size)
    {
        return Ok(Cow::Borrowed(&buffer[..size as usize]));
    }

    // A larger image leaves a larger buffer. Damage is worded as for any other caller.
    match decode(method, stored, size)? {
        Cow::Owned(decoded) if decoded.len() > buffer.len() => {
            *buffer = decoded;
            Ok(Cow::Borrowed(buffer))
        }
        decoded => Ok(decoded),
    }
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
        Compression::Lz4 => lz4::decode_start(stored, length)
            .map(Cow::Owned)
            .ok_or_else(|| damaged(method, "bad back-reference")),
        Compression::Zstd => zstandard::decode_start(stored, length)
            .map(Cow::Owned)
            .map_err(|error| damaged(method, error)),
        _ => Err(Error::new(
            ErrorKind::Unsupported,
            "a compression method that gpuport does not know",
        )),
    }
}

/// How many stored bytes are always enough to decode `length` bytes.
pub fn stored_bytes_for(method: Compression, length: usize) -> usize {
    let margin = match method {
        // zstd decodes whole blocks only, and a block has up to 128 KiB.
        Compression::Zstd => 256 << 10,
        _ => 64 << 10,
    };
    length.saturating_mul(2).saturating_add(margin)
}

fn decode_lz4(stored: &[u8], size: u64) -> Result<Vec<u8>, Error> {
    // The decoder allocates `size` bytes at once, so a claim that cannot be true is refused first.
    if size > stored.len() as u64 * lz4::MAX_RATIO {
        return Err(damaged(Compression::Lz4, "impossible size"));
    }
    lz4_flex::decompress(stored, size as usize).map_err(|error| damaged(Compression::Lz4, error))
}

fn damaged(method: Compression, cause: impl Display) -> Error {
    let message = format!("damaged {method} data: {cause}");
    Error::new(ErrorKind::Damaged, message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    const TEXT: &[u8] = b"mov.u32 a, 1; mov.u32 b, 1; mov.u32 c, 1; mov.u32 d, 1;";
    const METHODS: [Compression; 3] = [Compression::None, Compression::Lz4, Compression::Zstd];

    fn compress(method: Compression) -> Vec<u8> {
        match method {
            Compression::Lz4 => lz4_flex::compress(TEXT),
            Compression::Zstd => compress_to_vec(TEXT, CompressionLevel::Fastest),
            _ => TEXT.to_vec(),
        }
    }

    #[test]
    fn each_method_gives_the_data_back() {
        for method in METHODS {
            let stored = compress(method);
            let decoded = decode(method, &stored, TEXT.len() as u64).unwrap();
            assert_eq!(decoded, TEXT, "{method}");
        }
    }

    #[test]
    fn each_method_can_stop_early() {
        for method in METHODS {
            let stored = compress(method);
            let decoded = decode_start(method, &stored, 20).unwrap();
            assert_eq!(decoded, &TEXT[..20], "{method}");
        }
    }

    #[test]
    fn a_wrong_size_is_damage() {
        for method in METHODS {
            for size in [TEXT.len() - 1, TEXT.len() + 1] {
                let error = decode(method, &compress(method), size as u64).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::Damaged, "{method}, {size} bytes");
            }
        }
    }

    #[test]
    fn an_enormous_size_is_not_allocated() {
        for method in METHODS {
            let error = decode(method, &compress(method), u64::MAX).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Damaged, "{method}");
        }
    }

    #[test]
    fn uncompressed_data_is_not_copied() {
        let decoded = decode(Compression::None, TEXT, TEXT.len() as u64).unwrap();
        assert!(matches!(decoded, Cow::Borrowed(_)));
    }

    #[test]
    fn an_unknown_method_is_unsupported() {
        let error = decode(Compression::Unknown, TEXT, 1).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
    }

    #[test]
    fn a_reused_buffer_shows_nothing_of_an_earlier_image() {
        let mut buffer = Vec::new();
        let mut decode = |text: &[u8], size| {
            let stored = lz4_flex::compress(text);
            decode_reusing(Compression::Lz4, &stored, size, &mut buffer).map(Cow::into_owned)
        };
        assert_eq!(decode(b"a longer image", 14).unwrap(), b"a longer image");
        assert_eq!(decode(b"short", 5).unwrap(), b"short");
        assert!(decode(b"short", 6).is_err());
    }
}
