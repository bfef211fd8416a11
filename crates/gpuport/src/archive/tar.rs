//! tar archives.

use super::entry::Entry;
use super::members::{Archive, MAX_NAME_LENGTH, Sink, exactly};
use super::tar_header;
use super::tar_sparse::Sparse;
use crate::source::adapters::ReadWith;
use crate::source::codec::metered::{decoding_error, metered};
use crate::source::input::Input;
use gpuport_core::{Error, ErrorKind};
use std::cell::Cell;
use std::io::{self, Read};
use tar::EntryType;

const BLOCK: u64 = tar_header::SIZE as u64;
/// The `tar` crate holds long names and attributes in memory, however long they claim to be.
const MAX_HEADER_BYTES: u64 = 16 << 20;

/// After damage or an end marker, reading goes on at the next block that is a header, as with GNU
/// tar's `--ignore-zeros`. The error is the first fault.
pub(super) fn read(
    archive: Archive<'_>,
    input: &mut Input<'_>,
    sink: &mut impl Sink,
) -> Result<(), Error> {
    let mut first_fault = None;
    let mut next_run = Some(after_label(input));
    while let Some(start) = next_run {
        let mut cursor = input.cursor(start);
        let mut run = read_run(archive, &mut cursor, sink);
        let end = cursor.position.max(start + 1).next_multiple_of(BLOCK);
        // A run counts as a member, or a file of nothing but damaged headers would be free.
        archive.context.budget.count_member()?;

        // An archive that is cut between two members reads as a shorter one, except that it lacks
        // its closing blocks of zeros. A run reads only the first of those.
        if run.is_ok() && input.get(end, 1).is_empty() {
            run = Err(Error::new(
                ErrorKind::Truncated,
                "the tar archive lacks its end marker, so members may be missing",
            ));
        }
        if let Err(fault) = run {
            first_fault.get_or_insert(fault.placed_at(end - BLOCK));
        }

        next_run = next_header(input, end, &mut first_fault);
    }
    first_fault.map_or(Ok(()), Err)
}

/// `tar --label` starts an archive with a header that has no size, which the `tar` crate refuses.
fn after_label(input: &mut Input<'_>) -> u64 {
    const LABEL: u8 = b'V';
    let block = input.get(0, BLOCK);
    let is_label = tar_header::is_sound(block)
        && tar::Header::from_byte_slice(block).entry_type().as_byte() == LABEL;
    if is_label { BLOCK } else { 0 }
}

/// The first header from `offset` on. Anything but zeros before it is a fault.
fn next_header(
    input: &mut Input<'_>,
    mut offset: u64,
    first_fault: &mut Option<Error>,
) -> Option<u64> {
    loop {
        let block = input.get(offset, BLOCK);
        if block.is_empty() {
            return None;
        }
        if tar_header::is_header(block) {
            return Some(offset);
        }
        if first_fault.is_none() && block.iter().any(|&byte| byte != 0) {
            let message = "data here belongs to no member of the tar archive";
            *first_fault = Some(Error::new(ErrorKind::Damaged, message).at(offset));
        }
        offset += BLOCK;
    }
}

/// Reads members up to the first end marker or damaged header.
fn read_run(archive: Archive<'_>, source: impl Read, sink: &mut impl Sink) -> Result<(), Error> {
    let damaged = |error| decoding_error("tar", error);
    let allowance = Cell::new(MAX_HEADER_BYTES);
    let mut tar = tar::Archive::new(rationed(source, &allowance));

    for entry in tar.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let sparse = Sparse::of(&mut entry);
        let path = match sparse.as_ref().and_then(|sparse| sparse.name.as_ref()) {
            Some(name) => archive.admit(name)?,
            None => archive.admit(&entry.path_bytes())?,
        };
        announce(&path, &entry, sink);

        // What is not read of its data is passed over on the way to the next header.
        let size = entry.size();
        let kind = entry.header().entry_type();
        allowance.set(size.saturating_add(MAX_HEADER_BYTES));
        if !has_contents(kind) || archive.skips(&path) {
            continue;
        }

        // Holes cost the archive nothing, so they count as decompressed data.
        let budget = archive.context.budget;
        let data = exactly(entry, size);
        if let Some(sparse) = sparse {
            match sparse.expand(data) {
                Ok(file) => sink.member(&path, Input::stream(metered(budget, "tar", file))),
                Err(error) => sink.damage(&path, error),
            }
        } else if kind.is_gnu_sparse() {
            sink.member(&path, Input::stream(metered(budget, "tar", data)));
        } else {
            sink.member(&path, Input::stream(data));
            allowance.set(MAX_HEADER_BYTES);
        }
    }
    Ok(())
}

/// POSIX has an entry of an unknown kind taken for a regular file.
fn has_contents(kind: EntryType) -> bool {
    const GNU_LISTING_OF_FOLDER: u8 = b'D';
    let is_without_data = matches!(
        kind,
        EntryType::Directory
            | EntryType::Symlink
            | EntryType::Link
            | EntryType::Char
            | EntryType::Block
            | EntryType::Fifo
    );
    let is_metadata = kind.is_pax_global_extensions() || kind.as_byte() == GNU_LISTING_OF_FOLDER;
    !is_without_data && !is_metadata
}

fn announce(path: &str, entry: &tar::Entry<'_, impl Read>, sink: &mut impl Sink) {
    let target = entry.link_name_bytes().unwrap_or_default();
    let target = String::from_utf8_lossy(&target[..target.len().min(MAX_NAME_LENGTH)]);
    let entry = match entry.header().entry_type() {
        EntryType::XGlobalHeader => return,
        EntryType::Directory => Entry::Folder,
        EntryType::Symlink => Entry::SymbolicLink(&target),
        EntryType::Link => Entry::HardLink(&target),
        // Early writers mark a folder only by its name.
        _ if path.ends_with('/') => Entry::Folder,
        _ => Entry::File,
    };
    sink.entry(path, entry);
}

/// A reader that fails once it has given more bytes than `allowance` holds.
fn rationed(mut source: impl Read, allowance: &Cell<u64>) -> impl Read {
    ReadWith(move |buffer: &mut [u8]| {
        let count = source.read(buffer)?;
        let Some(left) = allowance.get().checked_sub(count as u64) else {
            return Err(io::Error::other("a header of over 16 MiB"));
        };
        allowance.set(left);
        Ok(count)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::recorder::{Recorder, member};

    const END_MARKER: [u8; 1024] = [0; 1024];

    fn entry(kind: EntryType, name: &str, data: &[u8]) -> Vec<u8> {
        let mut header = tar::Header::new_gnu();
        header.set_path(name).unwrap();
        header.set_entry_type(kind);
        header.set_size(data.len() as u64);
        header.set_cksum();
        let mut bytes = [header.as_bytes(), data].concat();
        bytes.resize(bytes.len().next_multiple_of(BLOCK as usize), 0);
        bytes
    }

    fn file(name: &str) -> Vec<u8> {
        entry(EntryType::Regular, name, b"code")
    }

    fn read_parts(parts: &[&[u8]]) -> Recorder {
        Recorder::run(read, Input::memory(&parts.concat()))
    }

    #[test]
    fn only_files_are_handed_over() {
        let folder = entry(EntryType::Directory, "lib", b"");
        let read = read_parts(&[&folder, &file("lib/a"), &END_MARKER]);
        assert_eq!(read.events, [member("lib/a", b"code")]);
        assert_eq!(read.failure, None);
    }

    #[test]
    fn members_after_an_end_marker_are_read_too() {
        let read = read_parts(&[&file("a"), &END_MARKER, &file("b"), &END_MARKER]);
        assert_eq!(read.events, [member("a", b"code"), member("b", b"code")]);
        assert_eq!(read.failure, None);
    }

    #[test]
    fn a_missing_end_marker_is_a_fault() {
        assert_eq!(
            read_parts(&[&file("a")]).failure,
            Some(ErrorKind::Truncated)
        );
    }

    #[test]
    fn stray_data_after_the_end_marker_is_a_fault() {
        let read = read_parts(&[&file("a"), &END_MARKER, b"stray"]);
        assert_eq!(read.failure, Some(ErrorKind::Damaged));
    }

    #[test]
    fn a_damaged_header_loses_only_its_member() {
        let mut damaged = file("b");
        // The name starts the header, and is covered by its checksum.
        damaged[0] = b'x';
        let read = read_parts(&[&file("a"), &damaged, &file("c"), &END_MARKER]);
        assert_eq!(read.events, [member("a", b"code"), member("c", b"code")]);
        assert_eq!(read.failure, Some(ErrorKind::Damaged));
    }

    #[test]
    fn a_rationed_reader_fails_beyond_its_allowance() {
        let read = |allowance| io::read_to_string(rationed(&b"abc"[..], &Cell::new(allowance)));
        assert!(read(3).is_ok());
        assert!(read(2).is_err());
    }

    #[test]
    fn an_entry_of_an_unknown_kind_is_read_as_a_file() {
        let read = read_parts(&[&entry(EntryType::new(b'Q'), "a", b"code"), &END_MARKER]);
        assert_eq!(read.events, [member("a", b"code")]);
    }
}
