//! Reads NVIDIA cubins of both ELF ABIs: target, toolkit, kernels and their resources.
//!
//! [`Cubin`] reads a whole cubin. [`Header`], [`guess_kernel_name`] and [`refine_with_compat`] tell
//! what they can from less, so that a compressed cubin need not be decoded whole.
//!
//! ```
//! use gpuport_cubin::{Cubin, Error, ErrorKind};
//!
//! fn print_kernels(bytes: &[u8]) -> Result<(), Error> {
//!     let cubin = Cubin::parse(bytes)?;
//!     for kernel in cubin.kernels()? {
//!         println!("{} is built for {}", kernel.name, cubin.target());
//!     }
//!     Ok(())
//! }
//!
//! let error = print_kernels(b".version 8.0").unwrap_err();
//! assert_eq!(error.kind(), ErrorKind::WrongFormat);
//! ```

mod attributes;
mod compat;
mod cubin;
mod exits;
mod header;
mod kernel_name;
mod kernels;
mod launch;
mod notes;
mod nvidia;
mod obstacles;
mod sections;
mod stubs;
#[cfg(test)]
mod testing;

pub use compat::refine_with_compat;
pub use cubin::Cubin;
pub use gpuport_core::{Error, ErrorKind};
pub use header::Header;
pub use kernel_name::guess_kernel_name;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
