//! Archives and compressed files. Members are streamed; nothing is unpacked.

mod ar;
#[cfg(feature = "archives")]
mod compressed;
#[cfg(feature = "archives")]
mod tar;
#[cfg(feature = "archives")]
mod zip;

#[cfg(feature = "archives")]
pub(crate) use zip::read_file as read_zip_file;

use crate::read::found::{Context, Found};
use crate::source::input::Input;
use crate::{Error, ErrorKind, Limit};

/// Enough to reach tar's magic.
pub(crate) const SNIFF_LENGTH: u64 = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Ar,
    Zip,
    Tar,
    Gzip,
    Zstd,
    Xz,
    Bzip2,
    Unreadable(&'static str),
}

impl Format {
    pub(crate) fn of(start: &[u8]) -> Option<Self> {
        Some(match start {
            _ if start.starts_with(b"!<arch>\n") => Self::Ar,
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            [0x1f, 0x8b, 8, ..] => Self::Gzip,
            // A zip application starts with a line that names its interpreter.
            [b'#', b'!', ..] if memchr::memmem::find(start, b"\nPK\x03\x04").is_some() => Self::Zip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Self::Xz,
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, 0x26, ..] => Self::Bzip2,
            [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => Self::Unreadable("a 7z archive"),
            [
                0x5d,
                0,
                0,
                _,
                _,
                0xff,
                0xff,
                0xff,
                0xff,
                0xff,
                0xff,
                0xff,
                0xff,
                ..,
            ] => Self::Unreadable("an LZMA file"),
            [0xed, 0xab, 0xee, 0xdb, ..] => Self::Unreadable("an RPM package"),
            [b'R', b'a', b'r', b'!', 0x1a, 7, ..] => Self::Unreadable("a RAR archive"),
            _ if start.starts_with(b"hsqs") && start.get(28..30) == Some(&[4, 0]) => {
                Self::Unreadable("a SquashFS image")
            }
            _ if start.starts_with(b"!<thin>\n") => {
                Self::Unreadable("a thin archive, whose members are other files")
            }
            _ if matches!(start.get(257..263), Some(b"ustar\0" | b"ustar ")) => Self::Tar,
            _ => return None,
        })
    }
}

/// Adds what the members hold to `found`. An error is about the archive as a whole.
pub(crate) fn read(
    context: Context<'_>,
    format: Format,
    path: &str,
    input: &mut Input<'_>,
    found: &mut Found,
) -> Result<(), Error> {
    match format {
        Format::Ar => ar::read(context, path, input, found),
        Format::Unreadable(what) => Err(Error::new(
            ErrorKind::Unsupported,
            format!("{what}, which gpuport cannot open"),
        )),
        #[cfg(feature = "archives")]
        Format::Zip => zip::read_stream(context, path, input, found),
        #[cfg(feature = "archives")]
        Format::Tar => tar::read(context, path, input, found),
        #[cfg(feature = "archives")]
        _ => {
            found.add(context.read(
                path,
                Input::stream(compressed::decoder(
                    format,
                    input.cursor(0),
                    context.budget,
                )?),
            ));
            Ok(())
        }
        #[cfg(not(feature = "archives"))]
        _ => Err(Error::new(
            ErrorKind::Unsupported,
            "an archive, and gpuport was built without its `archives` feature",
        )),
    }
}

/// Counts a member, and gives its path.
fn member_path(context: Context<'_>, archive: &str, name: &[u8]) -> Result<String, Error> {
    context.budget.spend(Limit::Members, 1)?;
    let name = String::from_utf8_lossy(&name[..name.len().min(4096)]);
    Ok(format!("{archive}!/{}", name.trim_start_matches("./")))
}

/// A reader that fails if it ends before `size` bytes.
fn exactly(reader: impl std::io::Read, size: u64) -> impl std::io::Read {
    let mut reader = reader.take(size);
    crate::read::budget::ReadWith(move |buffer: &mut [u8]| {
        match std::io::Read::read(&mut reader, buffer)? {
            0 if reader.limit() > 0 && !buffer.is_empty() => Err(cut_member().into()),
            count => Ok(count),
        }
    })
}

fn cut_member() -> Error {
    Error::new(ErrorKind::Truncated, "the archive ends inside this member")
}
