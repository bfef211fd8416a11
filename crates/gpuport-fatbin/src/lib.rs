//! Reads and writes CUDA fat binaries: every entry kind, LZ4 and zstd, and `--concat` groups.
//!
//! Listing the entries reads their headers alone. A payload is decompressed when it is asked for,
//! and only as far as asked.
//!
//! ```
//! use gpuport_core::Limits;
//! use gpuport_fatbin::EntryKind;
//! # use gpuport_fatbin::assemble::{self, EntryBuilder};
//! # let ptx = EntryBuilder::new(EntryKind::PTX, 80, b".version 8.0\n.target sm_80\n");
//! # let bytes = assemble::fat_binary(&ptx.finish());
//!
//! // `bytes` holds the output of `nvcc -fatbin -arch=compute_80`.
//! for stored in gpuport_fatbin::entries(&bytes)? {
//!     let (entry, payload) = stored?;
//!     assert_eq!(entry.kind(), EntryKind::PTX);
//!     assert_eq!(entry.target().to_string(), "sm_80");
//!
//!     let text = entry.decode(payload, &Limits::default())?;
//!     assert!(text.starts_with(b".version"));
//! }
//! # Ok::<(), gpuport_fatbin::Error>(())
//! ```
//!
//! [`FatBinary`] builds a fat binary from images, or changes the entries of one.

pub mod compression;
mod container;
mod entry;
mod group;
mod kind;
mod stored_entry;
mod writer;

// For gpuport's own tests, fuzzers and benchmarks. They may change in any release.
#[doc(hidden)]
pub mod assemble;
#[doc(hidden)]
pub mod layout;

// For the `gpuport` crate. It may change in any release.
#[doc(hidden)]
pub mod note;

pub use container::{HEADER_SIZE, MAGIC, entries, entries_size};
pub use entry::Entry;
pub use gpuport_core::{Error, ErrorKind};
pub use kind::EntryKind;
pub use stored_entry::StoredEntry;
pub use writer::FatBinary;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
