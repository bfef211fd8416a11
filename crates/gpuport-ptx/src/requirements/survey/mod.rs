//! One pass over the statements, which gathers everything that a module uses.
//!
//! `pass` hands statements to `instructions`, `declarations` and `directives`.
//! They write to the `state`, which is made of the records that the other files define.

mod bodies;
mod declarations;
mod directives;
pub(super) mod functions;
mod instructions;
mod launch;
mod pass;
pub(super) mod refusals;
mod registers;
pub(super) mod state;
pub(super) mod uses;
