//! Building and changing trees.
//!
//! A tree borrows all of its text, so new text lives in an `arena`. `nodes` has the constructors,
//! `visit` and `visit_mut` walk a tree, and `rename` changes names with the help of `scopes`.

pub(crate) mod arena;
mod nodes;
pub(crate) mod rename;
mod scopes;
pub(crate) mod visit;
pub(crate) mod visit_mut;
