//! gpuport's C interface: handles around the `gpuport` crate, and the documents of the program.
//!
//! `include/gpuport.h` is generated from this crate, so the comments of its public items are
//! written for C. `cbindgen.toml` has the rules that hold for every function.
//!
//! A handle that may be null is an `Option<&T>` or an `Option<Box<T>>`, which C sees as a pointer.
//! Only strings and arrays need `unsafe`.

#![allow(unsafe_code)]
#![warn(unsafe_op_in_unsafe_fn, clippy::undocumented_unsafe_blocks)]
// What a caller must uphold is the same for every function, and is stated once in the header.
#![allow(clippy::missing_safety_doc)]

// The header has the functions in this order.
pub mod statement;

pub mod environment;
pub mod verdict;

pub mod pick;

pub mod error;
pub mod strings;

mod arguments;
#[cfg(test)]
mod testing;
