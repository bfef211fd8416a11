//! Parses and prints all of PTX, and knows what each instruction requires.
//!
//! A [`Source`] can be read at three depths, each paying only for what it reads: [`Source::header`], a stream of
//! [`Source::statements`] in constant memory, or the whole [`Source::tree`]. [`Source::analyze`] adds what the
//! module needs of its `.version` and `.target`.
//!
//! ```
//! let source = gpuport_ptx::Source::new(b"
//!     .version 8.7
//!     .target sm_90
//!     .address_size 64
//!     .visible .entry k() { .reg .b32 %r<2>; redux.sync.add.s32 %r0, %r1, -1; ret; }");
//!
//! let analysis = source.analyze();
//! let lowest = analysis.lowest_header().expect("every instruction is in the table");
//! assert_eq!(format!("{} {}", lowest.target, lowest.version), "sm_80 7.0");
//! assert!(source.tree().to_string().contains("redux.sync.add.s32 %r0, %r1, -1;"));
//! ```

pub mod ast;
mod grammar;
mod print;
mod requirements;
mod source;
mod stream;

pub use gpuport_core::{Error, ErrorKind};
#[doc(hidden)]
pub use requirements::form::form_of;
pub use requirements::{Analysis, Feature};
pub use source::{Header, Location, Source};
pub use stream::Statements;
