//! Saved statements as files: JSON, in the form that the core gives a statement.

pub(crate) mod adapt;
pub(crate) mod open;
#[cfg(feature = "serde")]
mod parse;
pub(crate) mod provenance;
pub(crate) mod recognise;
#[cfg(feature = "serde")]
pub(crate) mod write;
