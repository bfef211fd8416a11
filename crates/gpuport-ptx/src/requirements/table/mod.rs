//! Which headers allow each form: the table that `cargo xtask ptx-table` derives from ptxas.
//!
//! The files in `data/` describe their own formats. They are searched as text and parsed a row at
//! a time, so that a run pays only for the forms that it meets.

pub(super) mod forms;
pub(super) mod gate;
pub(super) mod headers;
mod pattern;
mod tsv;
