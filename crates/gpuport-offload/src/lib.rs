//! Reads clang offload bundles, LLVM offload binaries and AMD code objects.
//!
//! ```
//! let bytes = std::fs::read("../../corpus/offload/hip.bundle")?;
//! for entry in gpuport_offload::bundle_entries(&bytes)?.iter().filter(|entry| !entry.label().is_host()) {
//!     let code = gpuport_offload::CodeObject::parse(&bytes[entry.offset() as usize..])?;
//!     assert_eq!(code.requirement().target(), entry.label().target());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod binary;
mod bundle;
mod code_object;
mod label;

pub use binary::{BINARY_MAGIC, binary_entries, binary_size};
pub use bundle::{BUNDLE_MAGIC, COMPRESSED_BUNDLE_MAGIC, CompressedBundle, bundle_entries};
pub use code_object::CodeObject;
pub use gpuport_core::{Error, ErrorKind};
pub use label::Label;

/// One image of a bundle or of an offload binary.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    label: Label,
    offset: u64,
    size: u64,
}

impl Entry {
    /// What the container says the image is for. The image's own bytes say what form it has.
    pub fn label(&self) -> Label {
        self.label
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

/// A little-endian integer of `WIDTH` bytes.
fn field<const WIDTH: usize>(bytes: &[u8], at: u64) -> Option<u64> {
    let mut value = [0; 8];
    value[..WIDTH].copy_from_slice(bytes.get(usize::try_from(at).ok()?..)?.get(..WIDTH)?);
    Some(u64::from_le_bytes(value))
}

fn error(kind: ErrorKind, message: impl Into<String>) -> Error {
    Error::new(kind, message).at(0)
}
