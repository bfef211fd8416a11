//! How a tool sees whole images while an input is being read.

use gpuport_core::Image;

/// An image's decompressed bytes, with where they were found.
pub(crate) struct Payload<'a> {
    pub(crate) path: &'a str,
    pub(crate) module_offset: u64,
    pub(crate) index: usize,
    pub(crate) image: &'a Image,
    pub(crate) bytes: &'a [u8],
}

/// Is shown whole images while they are at hand, since a stream cannot be read twice.
pub(crate) trait Visitor: Sync {
    fn wants(&self, image: &Image) -> bool;
    fn visit(&self, payload: Payload<'_>);
}
