//! Checks names and types, as ptxas does before it compiles.
//!
//! The `pass` is shown each statement once. It keeps `symbols` by scope, which `variables` and
//! `functions` declare. For an instruction, `resolve` finds the `kind` of each operand, and
//! `matching` compares that with the rule that the `table` has for its form. `dependent` has the
//! few rules that the table cannot hold. Calls follow their callee's `signature` instead.
//!
//! Most instructions are never built: `quick` passes those whose operands are `sure` to do, and
//! finds the types of their registers in `stems`.
//!
//! A finding is an error where ptxas certainly refuses the module, and otherwise a doubt.

mod callees;
mod calls;
pub(crate) mod certainty;
mod debug;
mod dependent;
mod describe;
mod directives;
mod dwarf;
pub(crate) mod findings;
mod forms;
mod functions;
mod initializers;
mod instructions;
mod kind;
mod layout;
mod lists;
mod matching;
mod part;
mod pass;
mod place;
mod qualifiers;
mod quick;
mod reach;
mod resolve;
mod signature;
mod special;
pub(crate) mod state;
mod stems;
mod sure;
mod symbols;
mod table;
mod variables;
mod vectors;
