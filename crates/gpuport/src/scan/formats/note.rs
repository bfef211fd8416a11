//! The note after a container that `prune` or `repair` made smaller.

use crate::read::memory;
use crate::scan::scanner::Scanner;
use gpuport_core::{Error, ErrorKind};
use gpuport_fatbin::note::{self, HEADERS_SIZE, LONGEST_TEXT};

/// Reads any note after the module that has just ended at `start`, and gives where that ends.
///
/// The search does not find notes by itself, since one thread must read a module and its note.
pub(in crate::scan) fn probe(scanner: &mut Scanner<'_, '_>, start: u64) -> Option<u64> {
    let previous = scanner.inventory.modules.last()?;
    if previous.offset().checked_add(previous.size()) != Some(start) {
        return None;
    }
    let length = note::length(scanner.input.get(start, HEADERS_SIZE as u64))?;
    let with_text = length.min((HEADERS_SIZE + LONGEST_TEXT) as u64);
    let pruning = note::read(scanner.input.get(start, with_text))?;

    let inventory = &mut scanner.inventory;
    let budget = inventory.context.budget;
    budget.record_memory(pruning.removed.iter().map(memory::of_image).sum());
    let removed = pruning.removed.len() as u64;
    let mut module = inventory.modules.pop()?.with_pruning(pruning);
    if budget.count_modules(removed).is_err() {
        module = module.with_gap();
    }
    inventory.modules.push(module);

    let end = start.saturating_add(length);
    if !scanner.input.reaches(end) {
        let message = "the file ends inside the space that pruning freed";
        let error = Error::new(ErrorKind::Truncated, message);
        inventory.gaps.add(error.at(start));
    }
    Some(end)
}
