//! What the offload containers share: checking their tables, and adding their images.

use super::identify::identify;
use crate::read::budget::Budget;
use crate::read::work::Work;
use crate::scan::draft::Draft;
use crate::scan::image::stored::Stored;
use crate::scan::inventory::Inventory;
use crate::scan::scanner::Scanner;
use crate::source::input::Input;
use gpuport_core::{BundleId, Compression, Error, ErrorKind, Image, Requirement};
use gpuport_offload::{Entry, Label};

/// The tables of a container come first, and fit in this.
pub(super) const MAX_TABLES: u64 = 1 << 20;
const WORK_PER_ENTRY: Work = Work::microseconds(2);
/// The damage may lie after thousands of sound entries.
const WORK_ON_DAMAGED_TABLE: Work = Work::microseconds(1000);

/// The entries that hold GPU code, in file order.
///
/// Overlapping ones are refused: they could not be streamed, and no tool writes them.
pub(super) fn for_devices(
    budget: &Budget,
    table: Result<Vec<Entry>, Error>,
) -> Result<Vec<Entry>, Error> {
    budget.record_work(match &table {
        Ok(entries) => WORK_PER_ENTRY.times(entries.len() as u64),
        Err(error) if error.kind() == ErrorKind::WrongFormat => Work::FALSE_START,
        Err(_) => WORK_ON_DAMAGED_TABLE,
    });

    let mut entries = table?;
    entries.retain(|entry| !entry.label().is_host() && entry.size() > 0);
    entries.sort_by_key(Entry::offset);
    if !entries.is_sorted_by(|first, second| end(first) <= second.offset()) {
        let message = "damaged offload container: its images overlap";
        return Err(Error::new(ErrorKind::Damaged, message));
    }
    Ok(entries)
}

fn end(entry: &Entry) -> u64 {
    entry.offset() + entry.size()
}

/// Where the last of the entries ends, from the start of their container.
pub(super) fn furthest_end(entries: &[Entry]) -> u64 {
    entries.iter().map(end).max().unwrap_or(0)
}

/// An image that a container's table points at.
pub(super) struct Listed {
    pub(super) label: Label,
    pub(super) bundle_id: Option<BundleId>,
    pub(super) stored: Stored,
    /// Set if the container is compressed as a whole.
    pub(super) share: Option<Share>,
}

/// An image's part of a container that is compressed as a whole.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub(super) compression: Compression,
    pub(super) stored_size: u64,
    /// Faults are reported here, as the image has no offset of its own in the file.
    pub(super) container_offset: u64,
}

impl Listed {
    /// An entry of the container that starts at `base`.
    pub(super) fn new(entry: &Entry, base: u64) -> Self {
        Self {
            label: entry.label(),
            bundle_id: entry.bundle_id(),
            stored: Stored::uncompressed(base.saturating_add(entry.offset()), entry.size()),
            share: None,
        }
    }

    pub(super) fn add_to(
        &self,
        draft: &mut Draft,
        inventory: &mut Inventory<'_>,
        input: &mut Input<'_>,
    ) {
        let found = match identify(inventory.context, input, self.label, self.stored) {
            Ok(found) => found,
            Err(error) => {
                draft.add_gap(inventory, error.placed_at(self.file_offset()));
                let image = Image::new(Requirement::Unknown(self.label.target()), self.stored.size);
                return draft.add_unread(inventory, self.with_storage(image));
            }
        };

        if matches!(found.image.requirement(), Requirement::Unknown(_)) {
            let message = "an offload image of a form or processor that gpuport does not know";
            let error = Error::new(ErrorKind::Unsupported, message);
            inventory.gaps.add(error.at(self.file_offset()));
        }
        draft.is_link_input |= found.is_link_input;
        draft.add(
            inventory,
            input,
            self.with_storage(with_bundle_id(found.image, self.bundle_id)),
            found.stored,
        );
    }

    fn file_offset(&self) -> u64 {
        match self.share {
            Some(share) => share.container_offset,
            None => self.stored.offset,
        }
    }

    fn with_storage(&self, image: Image) -> Image {
        match self.share {
            Some(share) => image.with_storage(share.compression, share.stored_size),
            None => image,
        }
    }
}

/// Records what HIP chooses a code object by. Other images stay as they are.
pub(super) fn with_bundle_id(image: Image, id: Option<BundleId>) -> Image {
    let (Requirement::AmdCodeObject(code), Some(id)) = (image.requirement(), id) else {
        return image;
    };
    let code = code.clone().with_bundle_id(id);
    image.with_requirement(Requirement::AmdCodeObject(code))
}

/// Reports a gap unless the file holds all of the code that lies from `start` to `end`.
pub(super) fn require_end(scanner: &mut Scanner<'_, '_>, draft: &mut Draft, start: u64, end: u64) {
    if !scanner.input.reaches(end) {
        let message =
            format!("the file ends inside offload code that should go on to offset {end}");
        let error = Error::new(ErrorKind::Truncated, message);
        draft.add_gap(&mut scanner.inventory, error.at(start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::corpus_file;

    fn table() -> Vec<Entry> {
        gpuport_offload::bundle_entries(&corpus_file("offload/hip.bundle")).unwrap()
    }

    #[test]
    fn the_hosts_entry_is_left_out() {
        let entries = for_devices(&Budget::default(), Ok(table())).unwrap();
        assert_eq!(entries.len(), table().len() - 1);
    }

    #[test]
    fn overlapping_entries_are_refused() {
        let twice = [table(), table()].concat();
        let error = for_devices(&Budget::default(), Ok(twice)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
    }
}
