//! ptxas as the judge of what PTX requires.
//!
//! `candidates` lists instructions that might exist, and `probe` asks `ptxas` about them. `table`
//! turns its answers into the data of `gpuport-ptx`, and `check` compares that crate with it.
//! `operands` derives what each instruction takes, and `unlisted` what else ptxas lets pass.
//!
//! `agreement` compares verdicts on whole modules: those that `mutate` makes by changing one line
//! of a compiler's output, and those that `compare` finds in folders and packages.

mod agreement;
mod candidates;
pub(crate) mod check;
pub(crate) mod compare;
mod form;
mod headers;
pub(crate) mod mutate;
pub(crate) mod operands;
mod patterns;
mod probe;
mod ptxas;
pub(crate) mod table;
pub(crate) mod unlisted;
