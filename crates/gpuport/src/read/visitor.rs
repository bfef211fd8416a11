//! How a tool sees whole images while an input is being read.

use gpuport_core::Image;

/// An image's decompressed bytes, with where they were found.
pub(crate) struct Payload<'a> {
    /// The file or archive member that holds the image.
    pub(crate) path: &'a str,
    pub(crate) module_offset: u64,
    /// The image's position among those of its module.
    pub(crate) index: usize,
    pub(crate) image: &'a Image,
    pub(crate) bytes: &'a [u8],
}

/// Is shown whole images while they are at hand, since a stream cannot be read twice.
///
/// Calls come from several threads, in no fixed order.
pub(crate) trait Visitor: Sync {
    /// Whether to decompress this image. At first only its label may be known.
    fn wants(&self, image: &Image) -> bool;

    /// Takes an image that was wanted.
    fn visit(&self, payload: Payload<'_>);
}
