//! Checks names and types, as ptxas does before it compiles.
//!
//! The `pass` is shown each statement once. It keeps `symbols` by scope, which `variables` and
//! `functions` declare. For an instruction, `resolve` finds the `kind` of each operand, and
//! `matching` compares that with the rule that the `table` has for its form; `quick` does the same
//! for plain instructions without building them. Calls follow their callee's `signature` instead.
//!
//! A finding is an error where ptxas certainly refuses the module, and otherwise a doubt.

mod calls;
pub(crate) mod certainty;
mod debug;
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
mod matching;
mod part;
mod pass;
mod place;
mod qualifiers;
mod quick;
mod resolve;
mod signature;
mod special;
pub(crate) mod state;
mod stems;
mod symbols;
mod table;
mod variables;
mod vectors;
