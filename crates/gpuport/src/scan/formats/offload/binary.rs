//! LLVM's offload binaries.
//!
//! One source file leaves a run of them, one for each target, and that run is one module. A target
//! that comes again starts the next module.

use super::entries::{self, Listed, MAX_TABLES, require_end};
use crate::scan::draft::Draft;
use crate::scan::scanner::Scanner;
use crate::source::input::Input;
use gpuport_core::Container;
use gpuport_offload::{BUNDLE_MAGIC, COMPRESSED_BUNDLE_MAGIC, Entry};

const HEADER_SIZE: u64 = 32;
/// Binaries are aligned to this, with zeros between them.
const ALIGNMENT: u64 = 8;
/// Each target is compared with all before it in its run, so a run has no more than this.
const MAX_TARGETS: usize = 256;

pub(in crate::scan) fn probe(scanner: &mut Scanner<'_, '_>, start: u64) -> Option<u64> {
    size_at(&mut scanner.input, start)?;
    let mut draft = Draft::new(Container::OffloadBinary, start);
    let mut labels = Vec::new();
    let mut end = start + HEADER_SIZE;

    let mut at = start;
    while let Some(size) = size_at(&mut scanner.input, at) {
        let entries = read_table(scanner, &mut draft, at, size);

        // A container within is a module of its own, which the search goes on to find.
        if let Some(first) = entries.first()
            && is_container(&mut scanner.input, at, first)
        {
            if at == start {
                return Some(at + first.offset());
            }
            break;
        }
        let repeats_target = entries.iter().any(|entry| labels.contains(&entry.label()));
        if repeats_target || labels.len() > MAX_TARGETS {
            break;
        }

        for entry in &entries {
            labels.push(entry.label());
            Listed::new(entry, at).add_to(&mut draft, &mut scanner.inventory, &mut scanner.input);
        }
        end = at.saturating_add(size);
        require_end(scanner, &mut draft, at, end);
        at = end.saturating_add(scanner.input.count_zeros(end, ALIGNMENT));
    }

    if !labels.is_empty() {
        draft.finish(&mut scanner.inventory, end);
    }
    Some(end)
}

/// The length of the offload binary at `at`, if one starts there.
fn size_at(input: &mut Input<'_>, at: u64) -> Option<u64> {
    gpuport_offload::binary_size(input.get(at, HEADER_SIZE)).ok()
}

/// The entries that hold GPU code. A damaged table is a gap, and has none.
fn read_table(scanner: &mut Scanner<'_, '_>, draft: &mut Draft, at: u64, size: u64) -> Vec<Entry> {
    let table = gpuport_offload::binary_entries(scanner.input.get(at, size.min(MAX_TABLES)));
    match entries::for_devices(scanner.context().budget, table) {
        Ok(entries) => entries,
        Err(error) => {
            draft.add_gap(&mut scanner.inventory, error.at(at));
            Vec::new()
        }
    }
}

/// Whether an entry of the binary at `at` is itself a fat binary or a bundle.
fn is_container(input: &mut Input<'_>, at: u64, entry: &Entry) -> bool {
    // The request starts at the binary, so that the input does not give that up.
    let length = entry.offset().saturating_add(BUNDLE_MAGIC.len() as u64);
    let bytes = input.get(at, length.min(MAX_TABLES));
    let image = bytes.get(entry.offset() as usize..).unwrap_or_default();
    image.starts_with(&gpuport_fatbin::MAGIC)
        || image.starts_with(BUNDLE_MAGIC.as_bytes())
        || image.starts_with(&COMPRESSED_BUNDLE_MAGIC)
}
