//! ptxas as the judge of what PTX requires.
//!
//! `candidates` lists instructions that might exist, and `probe` asks `ptxas` about them. `table`
//! turns its answers into the data of `gpuport-ptx`, and `check` compares that crate with it.

mod candidates;
pub(crate) mod check;
mod headers;
mod probe;
mod ptxas;
pub(crate) mod table;
