//! The parts that several JSON documents share.
//!
//! Fields and values are only ever added. In every `json` module, the names of types and the doc
//! comments on them and their fields are published in the schema.

pub(crate) mod document;
pub(crate) mod file;
pub(crate) mod host;
pub(crate) mod jit;
pub(crate) mod names;
pub(crate) mod spirv;
pub(crate) mod stubs;
pub(crate) mod support;
pub(crate) mod values;
