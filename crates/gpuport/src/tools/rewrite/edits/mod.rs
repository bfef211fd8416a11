//! The changes to single modules: which are needed, and how they are made in a module's bytes.

mod bundle;
pub(super) mod edit;
mod fat_binary;
mod lowering;
pub(super) mod prune;
pub(super) mod repair;
pub(super) mod space;
