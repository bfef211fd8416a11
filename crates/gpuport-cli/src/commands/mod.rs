//! One module for each command: its arguments, its text and its JSON.

pub(crate) mod check;
pub(crate) mod gpus;
pub(crate) mod inspect;
pub(crate) mod list;
pub(crate) mod ptx;
