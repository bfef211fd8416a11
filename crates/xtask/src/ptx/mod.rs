//! ptxas as the judge of what PTX requires.

mod cccl;
mod forms;
mod ptxas;
pub(crate) mod table;
