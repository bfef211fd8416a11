//! One row of a container's table.

use crate::label::Label;
use gpuport_core::BundleId;

/// One image of a bundle or of an offload binary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub(crate) label: Label,
    pub(crate) bundle_id: Option<BundleId>,
    pub(crate) offset: u64,
    pub(crate) size: u64,
}

impl Entry {
    /// What the container says the image is for. The image's own bytes say what form it has.
    pub fn label(&self) -> Label {
        self.label
    }

    /// What HIP makes of its id; `None` in an offload binary, and where the id names no AMD GPU
    /// that gpuport can read.
    pub fn bundle_id(&self) -> Option<BundleId> {
        self.bundle_id
    }

    /// Where the image starts, counted from the container's magic number.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The length of the image.
    pub fn size(&self) -> u64 {
        self.size
    }
}
