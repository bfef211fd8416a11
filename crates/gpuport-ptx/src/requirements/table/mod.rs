//! Which headers allow each form: the table that `cargo xtask ptx-table` derives from ptxas.
//!
//! The files in `data/` describe their own formats. They are searched as text and parsed a row at
//! a time, so that a run pays only for the forms that it meets.

pub(crate) mod forms;
pub(crate) mod gate;
pub(crate) mod headers;
pub(crate) mod pattern;
pub(crate) mod tsv;
