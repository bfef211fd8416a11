//! ptxas as the judge of what PTX requires.

mod cccl;
pub(crate) mod check;
mod forms;
mod ptxas;
pub(crate) mod table;
