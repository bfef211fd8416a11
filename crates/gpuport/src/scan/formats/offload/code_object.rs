//! AMD code objects that no container holds.

use super::entries::{Listed, require_end};
use crate::scan::draft::Draft;
use crate::scan::image::stored::Stored;
use crate::scan::scanner::Scanner;
use gpuport_core::Container;
use gpuport_offload::{CodeObject, Label};

const ELF_HEADER_SIZE: u64 = 64;

/// Reads the code object at `at`, and gives the offset after it.
pub(in crate::scan::formats) fn read(scanner: &mut Scanner<'_, '_>, at: u64) -> u64 {
    let header = CodeObject::parse(scanner.input.get(at, ELF_HEADER_SIZE));
    let size = header.map_or(ELF_HEADER_SIZE, |object| object.size());
    let end = at.saturating_add(size);
    let listed = Listed {
        label: Label::Other,
        bundle_id: None,
        stored: Stored::uncompressed(at, size),
        share: None,
    };

    let mut draft = Draft::new(Container::Bare, at);
    listed.add_to(&mut draft, &mut scanner.inventory, &mut scanner.input);
    require_end(scanner, &mut draft, at, end);
    draft.finish(&mut scanner.inventory, end);
    end
}
