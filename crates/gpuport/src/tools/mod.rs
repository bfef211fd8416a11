//! The work behind the program's commands.

pub mod filter;
#[cfg(feature = "cuda")]
pub mod ptx;
