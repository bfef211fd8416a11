//! The probes: one for each way that GPU code can lie in a file.
//!
//! A probe is called where its magic number was found. It gives the offset after what it read, or
//! `None` if the magic number was there by chance.

#[cfg(feature = "cuda")]
pub(super) mod cubin;
#[cfg(feature = "cuda")]
pub(super) mod elf;
#[cfg(feature = "cuda")]
pub(super) mod fatbin;
#[cfg(feature = "cuda")]
pub(super) mod note;
#[cfg(feature = "offload")]
pub(super) mod offload;
#[cfg(feature = "cuda")]
pub(super) mod ptx;
#[cfg(feature = "cuda")]
pub(super) mod ptx_string;
#[cfg(feature = "cuda")]
mod shares;
#[cfg(feature = "spirv")]
pub(super) mod spirv;
