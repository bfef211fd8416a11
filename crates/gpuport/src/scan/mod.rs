//! One pass over a file, which finds every kind of GPU code by its magic number.
//!
//! 1. [`search`] finds a magic number, and calls its probe in [`formats`].
//! 2. The probe walks the container, and adds each image to a [`draft`] of the module.
//! 3. [`image`] decides how much of each image to decompress, and reads that much. In memory, the
//!    costly part is left until the search is over, so that threads can share it.
//! 4. [`assemble`] joins the modules with what the host binary says of them.

mod assemble;
mod draft;
mod formats;
mod gaps;
mod holes;
mod image;
mod inventory;
mod scanner;
mod search;

use crate::read::context::Context;
use crate::read::found::Found;
use crate::source::input::Input;
use scanner::Scanner;

/// Reads a file or member that is no archive.
pub(crate) fn file(context: Context<'_>, path: &str, input: Input<'_>) -> Found {
    let mut scanner = Scanner::new(context, path, input);
    search::run(&mut scanner);
    if let Some(bytes) = scanner.input.as_memory() {
        scanner.inventory.run_deferred(bytes);
    }
    assemble::file(scanner)
}

#[cfg(all(test, feature = "offload"))]
mod tests;
