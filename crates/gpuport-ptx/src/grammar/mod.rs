//! The grammar of PTX.
//!
//! From the bottom up: `scan` finds the ends of runs of bytes; `token` makes nom parsers of them;
//! `operand`, `values`, `declaration` and `directive` build the tree; `statement` chooses among
//! them. `plain` is a short cut past all of that for the commonest instructions.
//!
//! There is no separate pass for tokens. Each parser takes its input with leading blanks and
//! comments already skipped, and skips those that follow what it read.

pub(crate) mod context;
mod declaration;
mod directive;
pub(crate) mod failure;
pub(crate) mod operand;
pub(crate) mod plain;
pub(crate) mod plain_names;
pub(crate) mod register;
pub(crate) mod scan;
mod statement;
pub(crate) mod token;
mod values;
pub(crate) mod vocabulary;
