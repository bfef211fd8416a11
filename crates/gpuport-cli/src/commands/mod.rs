//! One module for each command: its arguments, its text and its JSON.

pub(crate) mod about;
pub(crate) mod check;
pub(crate) mod diff;
pub(crate) mod extract;
pub(crate) mod gate;
pub(crate) mod gpus;
pub(crate) mod inspect;
pub(crate) mod list;
pub(crate) mod ptx;
pub(crate) mod size;
