//! Archives and compressed files. Members are handed to a [`Sink`] as streams; nothing is unpacked.

mod ar;
mod ar_index;
pub(crate) mod entry;
pub(crate) mod format;
pub(crate) mod members;
#[cfg(test)]
mod recorder;
#[cfg(feature = "archives")]
mod tar;
pub(crate) mod tar_header;
#[cfg(feature = "archives")]
mod tar_sparse;
#[cfg(feature = "archives")]
mod zip;

#[cfg(feature = "archives")]
use crate::source::codec::formats::{self, Decoded};
use crate::source::input::Input;
use format::Format;
use gpuport_core::{Error, ErrorKind};
use members::{Archive, Sink};

/// Hands each member to the sink. An error is about the archive as a whole.
pub(crate) fn read(
    format: Format,
    archive: Archive<'_>,
    input: &mut Input<'_>,
    sink: &mut impl Sink,
) -> Result<(), Error> {
    #[cfg(feature = "archives")]
    let budget = archive.context.budget;
    match format {
        Format::Ar => ar::read(archive, input, sink),
        #[cfg(feature = "archives")]
        Format::Zip => zip::read(archive, input, sink),
        #[cfg(feature = "archives")]
        Format::Tar => tar::read(archive, input, sink),
        #[cfg(feature = "archives")]
        Format::Gzip => decompress(archive, formats::gzip(budget, input.cursor(0)), sink),
        #[cfg(feature = "archives")]
        Format::Zstd => decompress(archive, formats::zstd(budget, input.cursor(0)), sink),
        #[cfg(feature = "archives")]
        Format::Xz => decompress(archive, formats::xz(budget, input.cursor(0)), sink),
        #[cfg(feature = "archives")]
        Format::Bzip2 => decompress(archive, formats::bzip2(budget, input.cursor(0)), sink),
        #[cfg(feature = "archives")]
        Format::Lz4 => decompress(archive, formats::lz4(budget, input.cursor(0)), sink),
        Format::Unsupported(description) => Err(Error::new(
            ErrorKind::Unsupported,
            format!("{description}, which gpuport cannot open"),
        )),
        #[cfg(not(feature = "archives"))]
        _ => Err(Error::new(
            ErrorKind::Unsupported,
            "an archive, and gpuport was built without its `archives` feature",
        )),
    }
}

/// What a compressed file holds goes by the file's own path: `k.tar.gz!/lib/k.so`.
#[cfg(feature = "archives")]
fn decompress(
    archive: Archive<'_>,
    decoded: Decoded<'_>,
    sink: &mut impl Sink,
) -> Result<(), Error> {
    sink.member(archive.path, Input::stream(decoded?));
    Ok(())
}
