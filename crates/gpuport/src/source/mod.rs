//! Where bytes come from: memory, streams, files, folders and decompressors.

pub(crate) mod adapters;
pub(crate) mod codec;
pub(crate) mod disk;
pub(crate) mod input;
pub(crate) mod paths;
pub(crate) mod real_path;
mod stream;
pub(crate) mod walk;
