//! The work behind the program's commands.

pub mod diff;
pub mod extract;
pub mod filter;
#[cfg(test)]
mod fixtures;
pub mod gate;
mod hardware;
mod left_out;
#[cfg(feature = "cuda")]
pub mod ptx;
#[cfg(feature = "rewrite")]
pub mod rewrite;
pub mod size;
pub mod stubs;
