//! Parses and prints all of PTX, and knows what each instruction requires.
//!
//! A [`Source`] can be read at three depths, each paying only for what it reads:
//!
//! - [`Source::header`] reads `.version`, `.target` and `.address_size`.
//! - [`Source::statements`] reads one statement after another, in constant memory.
//! - [`Source::tree`] reads everything into an [`ast::Tree`], which prints as PTX again.
//!
//! [`Source::analyze`] works out what the module needs of its `.version` and `.target`.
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
mod header;
mod print;
mod recovery;
mod requirements;
mod source;
mod stream;
mod text;
mod tree;

pub use gpuport_core::{Error, ErrorKind};
pub use header::Header;
pub use requirements::analysis::Analysis;
pub use requirements::feature::Feature;
#[doc(hidden)]
pub use requirements::form::form_of;
pub use source::Source;
pub use stream::Statements;
pub use text::Location;
