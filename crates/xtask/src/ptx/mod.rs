//! ptxas as the judge of what PTX requires.
//!
//! `candidates` lists instructions that might exist, and `probe` asks `ptxas` about them. `table`
//! turns its answers into the data of `gpuport-ptx`, and `check` compares that crate with it.
//!
//! `agreement` compares verdicts on whole modules: those that `mutate` makes by changing one line
//! of a compiler's output, and those that `compare` finds in folders and packages.

mod agreement;
mod candidates;
pub(crate) mod check;
pub(crate) mod compare;
mod headers;
pub(crate) mod mutate;
mod probe;
mod ptxas;
pub(crate) mod table;
