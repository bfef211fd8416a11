//! CUDA fat binaries.

use super::shares::shares;
use crate::read::context::Context;
use crate::scan::draft::Draft;
use crate::scan::image::cuda;
use crate::scan::image::need::Need;
use crate::scan::image::reading::{Contents, Reading};
use crate::scan::image::stored::Stored;
use crate::scan::inventory::Inventory;
use crate::scan::scanner::Scanner;
use gpuport_core::{Container, Error, ErrorKind, Image, ImageKind, Requirement};
use gpuport_fatbin::{Entry, EntryKind, HEADER_SIZE};

/// The start of an entry, which holds the length of its header.
const ENTRY_PREFIX: u64 = 8;
/// A group this small is always decompressed, which finds its kernels' names and any damage.
const SMALL_GROUP: u64 = 1 << 20;
/// How much of a larger group is decompressed, to find a kernel's name.
const GROUP_START: usize = 4 << 10;

pub(in crate::scan) fn probe(scanner: &mut Scanner<'_, '_>, start: u64) -> Option<u64> {
    let follows_module = scanner.host.is_none() && !scanner.covered.is_empty();
    let head = scanner.input.get(start, HEADER_SIZE as u64 + ENTRY_PREFIX);
    // At the start of a file, or where a file of modules ends too soon, even damage is reported.
    let is_expected = start == 0 || (follows_module && head.len() < HEADER_SIZE);
    if !is_expected && !is_plausible(head) {
        return None;
    }

    let mut draft = Draft::new(Container::FatBinary, start);
    let mut at = start + HEADER_SIZE as u64;
    match gpuport_fatbin::entries_size(head) {
        Ok(size) => at = read_entries(scanner, &mut draft, at, at.saturating_add(size)),
        Err(error) => draft.add_gap(&mut scanner.inventory, error.at(start)),
    }
    draft.finish(&mut scanner.inventory, at);
    Some(at)
}

/// CUDA's own tools hold the magic number as a constant, so an entry must follow the header too.
fn is_plausible(head: &[u8]) -> bool {
    match gpuport_fatbin::entries_size(head) {
        Err(_) => false,
        Ok(0) => true,
        Ok(_) => match Entry::peek_header_size(&head[HEADER_SIZE..]) {
            Ok(_) => true,
            Err(error) => error.kind() == ErrorKind::Truncated,
        },
    }
}

/// Reads the entries from `at` to `end`, and gives the offset after the last sound one.
fn read_entries(scanner: &mut Scanner<'_, '_>, draft: &mut Draft, mut at: u64, end: u64) -> u64 {
    while at < end && !scanner.context().budget.is_spent() {
        match read_entry(scanner, draft, at, end) {
            Ok(next) => at = next,
            Err(error) => {
                draft.add_gap(&mut scanner.inventory, error.at(at));
                break;
            }
        }
    }
    at
}

/// Reads the entry at `at`, and gives the offset after it.
fn read_entry(
    scanner: &mut Scanner<'_, '_>,
    draft: &mut Draft,
    at: u64,
    container_end: u64,
) -> Result<u64, Error> {
    let header_size = Entry::peek_header_size(scanner.input.get(at, ENTRY_PREFIX))? as u64;
    // It is copied because reading the payload moves a stream's window.
    let header = scanner.input.get(at, header_size).to_vec();
    let entry = Entry::parse(&header)?;

    let stored = Stored {
        offset: at + header_size,
        length: entry.unpadded_size(),
        compression: entry.compression(),
        size: entry.size(),
    };
    let end = stored.offset.checked_add(entry.stored_size());
    let Some(end) = end.filter(|&end| end <= container_end) else {
        let message = "damaged fat binary: an entry runs past its end";
        return Err(Error::new(ErrorKind::Damaged, message));
    };

    if entry.kind() == EntryKind::GROUP {
        read_group(scanner, draft, &entry, stored)?;
    } else {
        let label = read_label(&mut scanner.inventory, draft, &entry, at);
        if entry.is_obfuscated() {
            draft.add_unread(&scanner.inventory, label);
        } else {
            draft.add(&mut scanner.inventory, &mut scanner.input, label, stored);
        }
    }

    if !scanner.input.reaches(end) {
        let message = format!(
            "the file ends inside a fat binary, which should go on to offset {container_end}"
        );
        return Err(Error::new(ErrorKind::Truncated, message));
    }
    Ok(end)
}

/// The image as its entry's header describes it. What the header says of the module as a whole
/// goes into the draft.
fn read_label(
    inventory: &mut Inventory<'_>,
    draft: &mut Draft,
    entry: &Entry<'_>,
    at: u64,
) -> Image {
    let kind = entry.kind();
    if draft.name.is_none()
        && kind != EntryKind::RELOCATABLE_PTX
        && let Some(identifier) = entry.identifier()
    {
        draft.name = Some(identifier.trim_end_matches('\0').trim().into());
    }
    if kind == EntryKind::PTX
        && let Some(options) = entry.options()
    {
        draft.is_link_input |= options.contains("--compile-only");
    }

    let label = entry.image();
    if label.kind() == ImageKind::Unknown {
        let message = format!(
            "a fat binary entry of kind {:#x}, which gpuport does not know",
            kind.0
        );
        let error = Error::new(ErrorKind::Unsupported, message);
        inventory.gaps.add(error.at(at));
    }

    if let Requirement::Cubin(cubin) = label.requirement()
        && let Some(compat) = entry.compat()
    {
        let mut cubin = cubin.clone();
        gpuport_cubin::refine_with_compat(&mut cubin, compat);
        return label.with_requirement(Requirement::Cubin(cubin));
    }
    label
}

/// A group, from `nvcc --concat`, holds several images that are compressed together.
fn read_group(
    scanner: &mut Scanner<'_, '_>,
    draft: &mut Draft,
    group: &Entry<'_>,
    stored: Stored,
) -> Result<(), Error> {
    let context = scanner.context();
    let Scanner {
        input, inventory, ..
    } = scanner;
    context.check_held(stored.size)?;

    let members = group.members()?;
    let sizes = members.iter().map(|(member, _)| member.size());
    let mut labels = Vec::with_capacity(members.len());
    for ((member, _), share) in members.iter().zip(shares(group.stored_size(), sizes)) {
        let label = read_label(inventory, draft, member, stored.offset);
        let label = label.with_storage(group.compression(), share);
        labels.push(label.with_grouped(true));
    }

    if group.is_obfuscated() {
        add_labels(inventory, draft, labels, Contents::Something);
        return Ok(());
    }
    if stored.size > SMALL_GROUP && !is_any_asked_for(context, draft, &labels) {
        let start = stored.start(context, input, GROUP_START)?;
        let contents = contents_of_first(&labels, &start);
        add_labels(inventory, draft, labels, contents);
        return Ok(());
    }

    let decoded = match stored.whole(context, input) {
        Ok(decoded) => decoded,
        Err(error) => {
            add_labels(inventory, draft, labels, Contents::Something);
            return Err(error);
        }
    };
    for (label, (member, place)) in labels.into_iter().zip(members) {
        let stored = Stored::uncompressed(place.start, member.size());
        draft.add_decoded(inventory, &decoded, label, stored);
    }
    Ok(())
}

fn is_any_asked_for(context: Context<'_>, draft: &Draft, labels: &[Image]) -> bool {
    let need = |label| Need::asked_for(context, label, draft.neighbours());
    labels.iter().any(|label| need(label) != Need::Nothing)
}

/// What the start of a group shows of its first member.
fn contents_of_first(labels: &[Image], start: &[u8]) -> Contents {
    match labels.first().map(|label| cuda::read_start(label, start)) {
        Some(Ok(reading)) => reading.contents,
        _ => Contents::Something,
    }
}

/// Adds the members of a group that is not decompressed.
fn add_labels(
    inventory: &Inventory<'_>,
    draft: &mut Draft,
    labels: Vec<Image>,
    contents: Contents,
) {
    for image in labels {
        let contents = contents.clone();
        draft.add_read(inventory, Reading { image, contents });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::corpus_file;

    #[test]
    fn a_header_is_plausible_only_before_an_entry_or_the_end_of_the_file() {
        let real = corpus_file("field/lz4.fatbin");
        let header = &real[..HEADER_SIZE];
        assert!(is_plausible(&real));
        assert!(is_plausible(header));
        assert!(!is_plausible(&[header, b"some text"].concat()));
    }

    #[test]
    fn the_magic_number_alone_is_not_plausible() {
        let constant = [&gpuport_fatbin::MAGIC[..], &[0x90; 20]].concat();
        assert!(!is_plausible(&constant));
    }
}
