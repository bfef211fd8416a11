//! What pruning and repairing a module have in common.

use super::space::Space;
use crate::reader::Reader;
use crate::tools::rewrite::outcome::RepairedImage;
use gpuport_core::{Error, Module};

/// A planned change to one module.
pub(crate) trait Edit {
    fn module(&self) -> &Module;

    /// Makes the change in the module's bytes. The reader has the limits and the threads.
    fn apply(&self, bytes: &[u8], space: Space, reader: &Reader) -> Result<Edited, Error>;
}

pub(crate) enum Edited {
    Replaced(Replacement),
    /// The module stays as it is, and nothing is lost by that but space.
    Unchanged,
    Hindered(Hindrance),
}

pub(crate) struct Replacement {
    /// What the module's space starts with. Zeros fill the rest, if its length is fixed.
    pub(crate) bytes: Vec<u8>,
    pub(crate) repairs: Vec<RepairedImage>,
}

/// Why a module cannot be repaired.
pub(crate) enum Hindrance {
    /// So many bytes are lacking.
    Room(u64),
    /// What is wrong with an image, in words.
    Image(String),
}
