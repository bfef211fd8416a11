//! The account of what is kept while one module is read.
//!
//! It has only what takes far more memory than its instruction does: a type can be 8 bytes long.

use gpuport_core::{Error, Limit, Limits};

#[derive(Clone, Copy)]
pub(crate) struct Room {
    limits: Limits,
    bytes: u64,
    entry_points: u64,
}

impl Room {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            bytes: 0,
            entry_points: 0,
        }
    }

    /// For types, variables, functions, capabilities and the like.
    #[inline]
    pub(crate) fn take(&mut self, declarations: usize) -> Result<(), Error> {
        const BYTES_PER_DECLARATION: u64 = 160;

        self.bytes += declarations as u64 * BYTES_PER_DECLARATION;
        if self.bytes > self.limits.get(Limit::Memory) {
            return self.limits.check(Limit::Memory, self.bytes);
        }
        Ok(())
    }

    /// An entry point counts as a kernel, and takes room for all that is later said of it.
    pub(crate) fn take_entry_point(&mut self) -> Result<(), Error> {
        const DECLARATIONS_PER_ENTRY_POINT: usize = 6;

        self.entry_points += 1;
        self.limits.check(Limit::Modules, self.entry_points)?;
        self.take(DECLARATIONS_PER_ENTRY_POINT)
    }
}
