//! Zip in all its guises: by its directory when it is a file, and from front to back when it is a stream.

mod directory;
mod stream;

pub(crate) use directory::read_file;
pub(super) use stream::read_stream;

use super::{Format, compressed};
use crate::read::budget::ReadWith;
use crate::read::found::{Context, Found};
use crate::source::input::Input;
use crate::{Error, ErrorKind};
use std::io::{BufRead, Read};

const STORED: u16 = 0;
const DEFLATE: u16 = 8;

/// The checksum and the length of a member's contents.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Digest {
    crc: u32,
    size: u64,
}

impl Digest {
    fn verify(self, stated: Self) -> Result<(), Error> {
        let message = match self {
            _ if self == stated => return Ok(()),
            Self { size, .. } if size != stated.size => {
                format!(
                    "it holds {size} bytes, and the archive states {}",
                    stated.size
                )
            }
            Self { crc, .. } => {
                format!(
                    "wrong checksum: its CRC is {crc:08x}, and the archive states {:08x}",
                    stated.crc
                )
            }
        };
        Err(Error::new(ErrorKind::Damaged, message))
    }
}

/// Reads one member's data. The digest is there if the data was read to its end.
fn read_member(
    context: Context<'_>,
    path: &str,
    method: u16,
    is_encrypted: bool,
    data: impl BufRead,
) -> (Found, Option<Digest>) {
    let decoder: Result<Box<dyn Read>, Error> = match method {
        _ if is_encrypted => Err(Error::new(ErrorKind::Encrypted, "the member is encrypted")),
        STORED => Ok(Box::new(data)),
        DEFLATE => Ok(Box::new(
            context
                .budget
                .metered("deflate", flate2::bufread::DeflateDecoder::new(data)),
        )),
        12 => compressed::decoder(Format::Bzip2, data, context.budget),
        93 => compressed::decoder(Format::Zstd, data, context.budget),
        95 => compressed::decoder(Format::Xz, data, context.budget),
        _ => Err(Error::new(
            ErrorKind::Unsupported,
            format!("zip compression method {method}, which gpuport cannot read"),
        )),
    };
    let mut decoder = match decoder {
        Ok(decoder) => decoder,
        Err(error) => return (Found::gap(path, error), None),
    };
    let (mut crc, mut size, mut has_ended) = (flate2::Crc::new(), 0, false);
    let summed = ReadWith(|buffer: &mut [u8]| {
        let count = decoder.read(buffer)?;
        crc.update(&buffer[..count]);
        (size, has_ended) = (size + count as u64, count == 0);
        Ok(count)
    });
    let found = context.read(path, Input::stream(summed));
    (
        found,
        has_ended.then(|| Digest {
            crc: crc.sum(),
            size,
        }),
    )
}
