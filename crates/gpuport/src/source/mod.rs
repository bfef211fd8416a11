//! Where bytes come from: memory, streams and folders.

pub(crate) mod input;
pub(crate) mod walk;
