//! What a host binary says about the GPU code in it, and what it needs of the driver and of GPU
//! libraries.
//!
//! A stream is read once, and its tables come before or after the code. So a host binary is read in
//! two steps. [`Kind::prepare`] looks at its head, and has the input keep the parts that will be
//! needed as they pass. When the input has ended, [`Kind::describe`] reads the tables from them.

mod binary;
mod compiler;
mod dynamic;
mod elf;
mod kept;
mod kind;
mod mach_o;
mod registration;
mod runtime;
pub(crate) mod search_path;
#[cfg(test)]
mod testing;
mod windows;

pub(crate) use binary::{HostBinary, Wanted};
pub(crate) use compiler::ReleaseSearch;
pub(crate) use dynamic::Dynamic;
pub(crate) use kind::Kind;
pub(crate) use registration::RECORDS_SECTION;
pub(crate) use runtime::MAX_RUNTIME_NAME;
#[cfg(test)]
pub(crate) use runtime::RUNTIME_NAMES;
