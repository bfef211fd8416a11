//! What the scanner notes of kpack archives, and of the libraries that refer to them.

use gpuport_core::AmdTarget;
use gpuport_offload::kpack::Reference;

#[derive(Default)]
pub(crate) struct Parts {
    pub(crate) archives: Vec<Archive>,
    pub(crate) libraries: Vec<Library>,
}

impl Parts {
    pub(crate) fn append(&mut self, other: Self) {
        self.archives.extend(other.archives);
        self.libraries.extend(other.libraries);
    }
}

pub(crate) struct Archive {
    pub(crate) path: String,
    pub(crate) shares: Vec<Share>,
}

/// What one archive holds of one module.
pub(crate) struct Share {
    /// The name under which the library asks for it.
    pub(crate) library: String,
    /// The module's position in its library.
    pub(crate) index: u32,
    pub(crate) objects: Vec<Object>,
}

pub(crate) struct Object {
    /// What the archive's table says that it is for.
    pub(crate) target: AmdTarget,
    /// The offset of the module that it was read as.
    pub(crate) offset: u64,
}

pub(crate) struct Library {
    pub(crate) path: String,
    pub(crate) reference: Reference,
    /// Where the reference lies in the file.
    pub(crate) offset: u64,
}
