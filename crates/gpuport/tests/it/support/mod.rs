//! What the tests share: ways to make inputs, to read them, and to look at the results.

pub(crate) mod archive;
pub(crate) mod fatbin;
pub(crate) mod folder;
pub(crate) mod host;
mod inputs;
mod results;

pub(crate) use inputs::{Source, bytes, corpus, position_of, read, read_bytes, table};
pub(crate) use results::{
    assert_gap, assert_same, assert_same_code, gaps, on, outcome, reason_codes, reasons, targets,
};
