//! A bound on what is kept while one module is read.

use crate::words::error_at;
use gpuport_core::{Error, ErrorKind};

/// Each takes about 150 bytes, where its instruction can be as short as 8.
const MAX_DECLARATIONS: usize = 1 << 20;

/// How many more types, variables and functions a module may declare.
pub(crate) struct Room(usize);

impl Room {
    pub(crate) fn new() -> Self {
        Self(MAX_DECLARATIONS)
    }

    #[inline]
    pub(crate) fn take(&mut self, declarations: usize) -> Result<(), Error> {
        self.0 = self.0.checked_sub(declarations).ok_or_else(too_many)?;
        Ok(())
    }
}

#[cold]
fn too_many() -> Error {
    let message = "the SPIR-V module has more than a million types, variables and functions";
    error_at(0, ErrorKind::Limit, message)
}
