//! Takes a fat binary apart by the images of its module, and packs it again.

use gpuport_core::{Compression, Error, ErrorKind, Limits, Module};
use gpuport_fatbin::compression::Effort;
use gpuport_fatbin::{EntryKind, FatBinary, StoredEntry};
use std::ops::Range;

/// Each is tried in turn, until the result fits.
pub(super) const EFFORTS: [Effort; 3] = [Effort::Low, Effort::Medium, Effort::High];

/// An entry, with the positions in the module of the images that it holds.
pub(super) struct Listed<'a> {
    pub(super) stored: StoredEntry<'a>,
    pub(super) images: Range<usize>,
}

impl Listed<'_> {
    pub(super) fn is_group(&self) -> bool {
        self.stored.entry().kind() == EntryKind::GROUP
    }
}

/// The entries of a module, with the kind of each of its images.
pub(super) struct Listing<'a> {
    pub(super) entries: Vec<Listed<'a>>,
    pub(super) kinds: Vec<EntryKind>,
}

impl<'a> Listing<'a> {
    pub(super) fn of(bytes: &'a [u8], module: &Module) -> Result<Self, Error> {
        let mut entries = Vec::new();
        let mut kinds = Vec::new();
        for stored in FatBinary::parse(bytes)?.into_entries() {
            let first = kinds.len();
            let entry = stored.entry();
            if entry.kind() == EntryKind::GROUP {
                kinds.extend(entry.members()?.iter().map(|(member, _)| member.kind()));
            } else {
                kinds.push(entry.kind());
            }
            let images = first..kinds.len();
            entries.push(Listed { stored, images });
        }

        if kinds.len() != module.images().len() {
            return Err(changed_meanwhile());
        }
        Ok(Self { entries, kinds })
    }
}

pub(super) fn changed_meanwhile() -> Error {
    Error::new(ErrorKind::Damaged, "it changed while it was being read")
}

/// An entry of the new fat binary.
pub(super) enum Piece<'a> {
    /// As it was.
    Kept(StoredEntry<'a>),
    /// An image that is still to be compressed.
    Single(StoredEntry<'a>, Compression),
    /// Images that are still to be compressed together.
    Group(Vec<StoredEntry<'a>>, Compression),
}

/// Whether more effort could make these smaller.
pub(super) fn need_compressing(pieces: &[Piece<'_>]) -> bool {
    pieces.iter().any(|piece| !matches!(piece, Piece::Kept(_)))
}

pub(super) fn pack(
    pieces: &[Piece<'_>],
    effort: Effort,
    limits: &Limits,
) -> Result<Vec<u8>, Error> {
    let mut binary = FatBinary::new();
    for piece in pieces {
        binary.push(match piece {
            Piece::Kept(stored) => stored.clone(),
            Piece::Single(image, method) => image.with_compression(*method, effort, limits)?,
            Piece::Group(members, method) => StoredEntry::group(members, *method, effort)?,
        });
    }
    Ok(binary.to_bytes())
}
