//! Clang's offload bundles, uncompressed.

use super::entries::{self, Listed, MAX_TABLES, require_end};
use crate::scan::draft::Draft;
use crate::scan::scanner::Scanner;
use gpuport_core::{Container, ErrorKind};

/// The magic string and the number of entries.
const HEADER_SIZE: u64 = 32;

pub(in crate::scan) fn probe(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<u64> {
    let mut draft = Draft::new(Container::OffloadBundle, at);
    let table = gpuport_offload::bundle_entries(scanner.input.get(at, MAX_TABLES));
    let entries = match entries::for_devices(scanner.context().budget, table) {
        Ok(entries) => entries,
        // The magic string also starts the names of sections, which may end the file.
        Err(error) if at != 0 && error.kind() != ErrorKind::Damaged => return None,
        Err(error) => {
            draft.add_gap(&mut scanner.inventory, error.at(at));
            Vec::new()
        }
    };

    for entry in &entries {
        Listed::new(entry, at).add_to(&mut draft, &mut scanner.inventory, &mut scanner.input);
    }
    let end = at.saturating_add(entries::furthest_end(&entries).max(HEADER_SIZE));
    require_end(scanner, &mut draft, at, end);
    draft.finish(&mut scanner.inventory, end);
    Some(end)
}
