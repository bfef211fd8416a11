//! The Vulkan tasks: generating the catalog's tables, and comparing with the validation layer.

pub(crate) mod check;
mod data_file;
mod facts;
mod grammar;
mod job;
mod lavapipe;
mod layer;
pub(crate) mod names;
pub(crate) mod profiles;
mod registry;
mod required;
pub(crate) mod tables;
