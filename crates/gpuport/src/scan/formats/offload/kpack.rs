//! ROCm's kpack archives, and the reference to them in a library.
//!
//! An archive's table of contents comes last, and a stream cannot go back. So each code object is
//! first read as a module of its own, and [`crate::kpack`] groups them later.

use crate::host::HostBinary;
use crate::kpack::parts::{Archive, Library, Object, Share};
use crate::scan::draft::Draft;
use crate::scan::gaps::Gaps;
use crate::scan::image::stored::Stored;
use crate::scan::scanner::Scanner;
use crate::source::codec::zstd_frame;
use crate::source::input::Remains;
use gpuport_core::{Compression, Container, Depth, Error, ErrorKind, Image, Requirement};
use gpuport_offload::CodeObject;
use gpuport_offload::kpack::{self, MAX_CONTENTS_SIZE, REFERENCE_SECTIONS, Reference};
use gpuport_offload::layout::KpackHeader;

const ELF_HEADER_SIZE: u64 = 64;
/// The size of the count before the zstd frames, and of the length before each.
const NUMBER_SIZE: u64 = 4;

/// Reads the file as an archive, if it starts as one.
pub(in crate::scan) fn try_read_archive(scanner: &mut Scanner<'_, '_>) -> bool {
    let start = scanner.input.get(0, KpackHeader::CODE_OFFSET);
    if !start.starts_with(&KpackHeader::MAGIC) {
        return false;
    }
    let shares = match kpack::contents_offset(start) {
        Err(error) if error.kind() == ErrorKind::WrongFormat => return false,
        offset => offset.and_then(|offset| read_archive(scanner, offset)),
    };

    let shares = shares.unwrap_or_else(|error| {
        scanner.inventory.gaps.add(error);
        Vec::new()
    });
    let path = scanner.inventory.path.to_owned();
    scanner.kpack_archive = Some(Archive { path, shares });
    true
}

fn read_archive(scanner: &mut Scanner<'_, '_>, contents_offset: u64) -> Result<Vec<Share>, Error> {
    let budget = scanner.context().budget;
    let start = scanner.input.get(KpackHeader::CODE_OFFSET, ELF_HEADER_SIZE);
    let is_compressed = !CodeObject::is_start(start);

    let mut offsets = Vec::new();
    let mut at = KpackHeader::CODE_OFFSET + if is_compressed { NUMBER_SIZE } else { 0 };
    while at < contents_offset {
        let stored = if is_compressed {
            next_frame(scanner, at)
        } else {
            next_object(scanner, at)
        };
        let stored = stored.ok_or_else(|| damaged("a code object is missing").at(at))?;
        offsets.push(stored.offset);
        at = add_object(scanner, stored);
        budget.check().map_err(|limit| limit.at(at))?;
    }

    let table = scanner.input.get(contents_offset, MAX_CONTENTS_SIZE);
    let contents = kpack::contents(table).map_err(|error| error.at(contents_offset))?;

    let mut shares = Vec::new();
    let mut unclaimed: Vec<Option<u64>> = offsets.into_iter().map(Some).collect();
    for module in contents {
        let mut objects = Vec::new();
        for image in module.images {
            let offset = unclaimed
                .get_mut(image.ordinal as usize)
                .and_then(Option::take);
            let missing = || damaged("its table names a code object that it lacks");
            objects.push(Object {
                target: image.target,
                offset: offset.ok_or_else(|| missing().at(contents_offset))?,
            });
        }
        budget
            .count_modules(1)
            .map_err(|limit| limit.at(contents_offset))?;
        shares.push(Share {
            library: module.library.to_owned(),
            index: module.index,
            objects,
        });
    }
    Ok(shares)
}

fn next_frame(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<Stored> {
    let bytes = scanner
        .input
        .get(at, NUMBER_SIZE + zstd_frame::MAX_HEADER_SIZE);
    let (length, frame) = bytes.split_first_chunk()?;
    if !frame.starts_with(&zstd_frame::MAGIC) {
        return None;
    }
    Some(Stored {
        offset: at + NUMBER_SIZE,
        length: u32::from_le_bytes(*length).into(),
        compression: Compression::Zstd,
        size: zstd_frame::content_size(frame)?,
    })
}

fn next_object(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<Stored> {
    let object = CodeObject::parse(scanner.input.get(at, ELF_HEADER_SIZE)).ok()?;
    Some(Stored::uncompressed(at, object.size()))
}

/// Adds a module of one image, and gives the offset after it.
fn add_object(scanner: &mut Scanner<'_, '_>, stored: Stored) -> u64 {
    let mut draft = Draft::new(Container::Kpack, stored.offset);
    let context = scanner.context();
    let start = stored.start(context, &mut scanner.input, ELF_HEADER_SIZE as usize);
    match start {
        Ok(start) => {
            let object = CodeObject::parse(&start);
            let requirement = object.map_or(Requirement::Unknown(None), |each| each.requirement());
            let image = Image::new(requirement, stored.size)
                .with_storage(stored.compression, stored.length)
                .with_depth(Depth::Header);
            draft.add(&mut scanner.inventory, &mut scanner.input, image, stored);
        }
        Err(error) => draft.add_gap(&mut scanner.inventory, error.placed_at(stored.offset)),
    }

    let end = stored.offset.saturating_add(stored.length);
    draft.finish(&mut scanner.inventory, end);
    end
}

fn damaged(cause: &str) -> Error {
    Error::new(
        ErrorKind::Damaged,
        format!("damaged kpack archive: {cause}"),
    )
}

/// The reference of a library whose code was moved to archives. One that cannot be read is a gap.
pub(in crate::scan) fn read_reference(
    path: &str,
    binary: &mut HostBinary,
    remains: &Remains<'_>,
    gaps: &mut Gaps,
) -> Option<Library> {
    let mut sections = binary.sections.iter();
    let (place, _) = sections.find(|(_, name)| REFERENCE_SECTIONS.contains(&&**name))?;
    let offset = place.start;
    binary.has_code_elsewhere = true;

    let kept = remains.pieces.iter().filter_map(|piece| {
        let within = usize::try_from(offset.checked_sub(piece.offset)?).ok()?;
        piece.bytes.get(within..)
    });
    let section = kept.max_by_key(|bytes| bytes.len()).unwrap_or_default();
    match Reference::parse(section) {
        Ok(reference) => Some(Library {
            path: path.to_owned(),
            reference,
            offset,
        }),
        Err(error) => {
            gaps.add(error.at(offset));
            None
        }
    }
}
