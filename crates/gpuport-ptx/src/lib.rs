//! Parses and prints all of PTX, and knows what each instruction requires.
//!
//! A [`Source`] can be read at three depths, each paying only for what it reads:
//!
//! - [`Source::header`] reads `.version`, `.target` and `.address_size`.
//! - [`Source::statements`] reads one statement after another, in constant memory.
//! - [`Source::tree`] reads everything into an [`ast::Tree`], which prints as PTX again.
//!
//! [`Source::analyze`] checks names and types as ptxas does, and works out what the module needs
//! of its `.version` and `.target`.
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
//!
//! # Editing
//!
//! A tree's fields are public, and its nodes have constructors. New text lives in an [`Arena`],
//! which also reads statements for insertion. A [`Visitor`] or a [`VisitorMut`] walks a tree, and
//! [`Tree::rename`](ast::Tree::rename) follows PTX's scopes.
//!
//! ```
//! use gpuport_ptx::{Arena, Source};
//!
//! let arena = Arena::new();
//! let source = Source::new(b".global .u32 a; .global .u64 p = a; // the only use");
//! let mut tree = source.tree_with_comments();
//! tree.items.extend(arena.items(".global .u64 q = p;")?);
//!
//! let tree = tree.rename(&arena, |symbol| Some(format!("my_{}", symbol.name)))?;
//! assert!(tree.to_string().contains(".global .u64 my_p = my_a; // the only use"));
//! # Ok::<(), gpuport_ptx::Error>(())
//! ```

pub mod ast;
mod check;
mod comments;
mod edit;
mod feed;
mod grammar;
mod header;
mod print;
mod recovery;
mod requirements;
mod source;
mod spellings;
mod stream;
mod text;
mod tree;
mod typed;

pub use edit::arena::Arena;
pub use edit::rename::{Symbol, SymbolKind};
pub use edit::visit::Visitor;
pub use edit::visit_mut::VisitorMut;
pub use gpuport_core::{Error, ErrorKind};
pub use header::Header;
pub use requirements::analysis::Analysis;
pub use requirements::feature::Feature;
#[doc(hidden)]
pub use requirements::form::form_of;
#[doc(hidden)]
pub use requirements::table::forms::TABLE_RELEASE;
pub use source::Source;
pub use stream::Statements;
pub use text::Location;
pub use typed::constant::Constant;
pub use typed::directive::Directive;
pub use typed::keywords::{Linkage, StateSpace, Type};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
