//! One pass over a file, which finds every kind of GPU code by its magic number.
//!
//! 1. [`search`] finds a magic number, and calls its probe in [`formats`]. Threads may search the
//!    [`parts`] of a large library. The search ends early at a [`carried`] archive.
//! 2. The probe walks the container, and adds each image to a [`draft`] of the module.
//! 3. [`image`] decides how much of each image to decompress, and reads that much. In memory, the
//!    costly part is left until the search is over, so that threads can share it.
//! 4. [`assemble`] joins the modules with what the host binary says of them.

mod assemble;
mod carried;
mod draft;
mod formats;
mod gaps;
mod holes;
mod image;
mod inventory;
mod parts;
mod scanner;
mod search;

use crate::read::context::Context;
use crate::read::found::Found;
use crate::source::input::Input;
use scanner::Scanner;

pub(crate) use carried::Carried;

/// The reading of a file or member that does not start as an archive.
pub(crate) struct Scan<'c, 'i>(Scanner<'c, 'i>);

impl<'c, 'i> Scan<'c, 'i> {
    pub(crate) fn new(context: Context<'c>, path: &'c str, input: Input<'i>) -> Self {
        Self(Scanner::new(context, path, input))
    }

    /// Finds the GPU code, up to the end of the file or to an archive that the caller is to read.
    pub(crate) fn search(&mut self) -> Option<Carried> {
        let scanner = &mut self.0;
        if !search::try_read_whole(scanner) {
            parts::search(scanner);
        } else if let Err(limit) = scanner.context().budget.check() {
            scanner.inventory.gaps.add_once(limit);
        }
        if let Some(bytes) = scanner.input.as_memory() {
            scanner.inventory.run_deferred(bytes);
        }
        scanner.carried
    }

    pub(crate) fn input(&mut self) -> &mut Input<'i> {
        &mut self.0.input
    }

    pub(crate) fn finish(self) -> Found {
        assemble::file(self.0)
    }
}

#[cfg(all(test, feature = "offload"))]
mod tests;
