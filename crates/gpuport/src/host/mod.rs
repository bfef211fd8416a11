//! What a host binary says about the GPU code in it: platform, sections, symbols and runtimes.
//!
//! A stream is read once, and its tables come before or after the code. So a host binary is read in
//! two steps. [`Kind::prepare`] looks at its head, and has the input keep the parts that will be
//! needed as they pass. When the input has ended, [`Kind::describe`] reads the tables from them.

mod binary;
mod elf;
mod kept;
mod kind;
mod mach_o;
mod registration;
mod runtime;
#[cfg(test)]
mod testing;
mod windows;

pub(crate) use binary::{HostBinary, Wanted};
pub(crate) use kind::Kind;
pub(crate) use runtime::{MAX_RUNTIME_NAME, RUNTIME_NAMES};
