//! One module for each command, with its `Arguments` and its `run`.
//!
//! Each `run` prints its report and returns the status to exit with, or says why it could not run.

pub(crate) mod check;
pub(crate) mod diff;
pub(crate) mod extract;
pub(crate) mod gate;
pub(crate) mod generate;
pub(crate) mod gpus;
pub(crate) mod inspect;
pub(crate) mod list;
pub(crate) mod prune;
pub(crate) mod ptx;
pub(crate) mod repair;
pub(crate) mod save;
pub(crate) mod size;
