//! What was found in an input.

pub(crate) mod amd_target;
pub(crate) mod cuda_target;
pub(crate) mod driver;
pub(crate) mod host;
pub(crate) mod image;
pub(crate) mod module;
pub(crate) mod spirv;
pub(crate) mod statement;
pub(crate) mod version;
