//! Reads clang offload bundles, LLVM offload binaries and AMD code objects.
//!
//! The two containers are read as far as their tables. Each [`Entry`] says where an image lies and
//! what it is labelled with.
//!
//! ```
//! # let bytes = gpuport_offload::assemble::bundle(&[
//! #     ("host-x86_64-unknown-linux-gnu", b""),
//! #     ("hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-", b"\x7fELF"),
//! # ]);
//! // `bytes` holds the output of `hipcc --genco --offload-arch=gfx90a:xnack-`.
//! for entry in gpuport_offload::bundle_entries(&bytes)? {
//!     if let Some(target) = entry.label().target() {
//!         assert_eq!(target.to_string(), "gfx90a:xnack-");
//!         assert!(bytes[entry.offset() as usize..].starts_with(b"\x7fELF"));
//!     }
//! }
//! # Ok::<(), gpuport_offload::Error>(())
//! ```

mod binary;
mod bundle;
mod code_object;
mod compressed_bundle;
mod entry;
mod label;
mod writer;

// For gpuport's own tests and fuzzers. They may change in any release.
#[doc(hidden)]
pub mod assemble;
#[doc(hidden)]
pub mod layout;
mod metadata;

// For the `gpuport` crate. It may change in any release.
#[doc(hidden)]
pub mod kpack;

pub use binary::{BINARY_MAGIC, binary_entries, binary_size};
pub use bundle::{BUNDLE_MAGIC, bundle_entries};
pub use code_object::CodeObject;
pub use compressed_bundle::{COMPRESSED_BUNDLE_MAGIC, CompressedBundle};
pub use entry::Entry;
pub use gpuport_core::{Error, ErrorKind};
pub use label::Label;
pub use writer::retain_in_bundle;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
