//! What the judges of SPIR-V share: the modules to ask about, and the answers of earlier runs.

pub(crate) mod answers;
pub(crate) mod samples;
