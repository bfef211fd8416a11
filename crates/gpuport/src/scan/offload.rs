//! Offload bundles, offload binaries and AMD code objects.

use super::draft::{Draft, Stored};
use super::{Findings, Scan, cuda, spirv};
use crate::read::budget::decoding_error;
use crate::source::input::Input;
use crate::{
    Compression, Container, CubinRequirement, Error, ErrorKind, Image, Limit, PtxRequirement,
    Requirement, Target,
};
use gpuport_offload::{CodeObject, CompressedBundle, Entry, Label};
use std::io::Read;

/// The tables of a container come first, and fit in this.
const TABLES: u64 = 1 << 20;

pub(super) fn code_object(scan: &mut Scan<'_, '_>, at: u64) -> u64 {
    let mut draft = Draft::new(Container::Bare, at);
    let size = CodeObject::parse(scan.input.get(at, 64)).map_or(64, |object| object.size());
    add(
        &mut scan.found,
        &mut scan.input,
        &mut draft,
        Label::Other,
        Stored::plain(at, size),
        None,
    );
    let end = at.saturating_add(size);
    require_end(scan, &mut draft, at, end);
    draft.finish(&mut scan.found, end)
}

fn require_end(scan: &mut Scan<'_, '_>, draft: &mut Draft, at: u64, end: u64) {
    if !scan.input.reaches(end) {
        let message =
            format!("the file ends inside offload code that should go on to offset {end}");
        draft.gap(
            &mut scan.found,
            Error::new(ErrorKind::Truncated, message).at(at),
        );
    }
}

/// Tells an image's form from its own bytes: containers label cubins as objects, and SPIR-V as anything.
fn identify(
    found: &Findings<'_>,
    input: &mut Input<'_>,
    draft: &mut Draft,
    label: Label,
    stored: &mut Stored,
) -> Result<Image, Error> {
    let start = stored.start(found.context, input, 4096)?.into_owned();
    let requirement = if start.starts_with(b"BC\xc0\xde") {
        Requirement::LlvmBitcode(label.target())
    } else if label == Label::AmdSpirv {
        Requirement::AmdSpirv
    } else if CodeObject::is_start(&start) {
        let object = CodeObject::parse(&start)?;
        if object.size() > stored.size {
            return Err(Error::new(
                ErrorKind::Truncated,
                "an AMD code object is cut short",
            ));
        }
        draft.is_link_input |= object.is_relocatable();
        object.requirement_labelled(label.target())
    } else if gpuport_cubin::Header::is_start(&start) {
        let own = gpuport_cubin::Header::parse(&start)?.requirement().target;
        Requirement::Cubin(CubinRequirement::new(
            if let Some(Target::Cuda(target)) = label.target() {
                target
            } else {
                own
            },
        ))
    } else if let Ok(header) = gpuport_ptx::Source::new(&start).header() {
        Requirement::Ptx(PtxRequirement::new(header.target, header.version))
    } else if let Some(within) =
        (0..start.len()).find(|&within| gpuport_spirv::Module::is_start(&start[within..]))
    {
        // For Intel GPUs the module is wrapped in an ELF file, or in a second offload binary.
        let bytes = &stored.whole(found.context, input)?[within..];
        let length = gpuport_spirv::Module::measure(bytes, true).unwrap_or(bytes.len());
        *stored = Stored::plain(stored.offset + within as u64, length as u64);
        return spirv::image(&bytes[..length]);
    } else {
        Requirement::Unknown(label.target())
    };
    Ok(Image::new(requirement, stored.size))
}

/// `share` is the image's part of a container that is compressed as a whole.
fn add(
    found: &mut Findings<'_>,
    input: &mut Input<'_>,
    draft: &mut Draft,
    label: Label,
    mut stored: Stored,
    share: Option<(Compression, u64)>,
) {
    let place = if share.is_some() {
        draft.offset()
    } else {
        stored.offset
    };
    let packed = |image: Image| {
        if let Some((method, size)) = share {
            image.with_storage(method, size)
        } else {
            image
        }
    };
    match identify(found, input, draft, label, &mut stored) {
        Ok(image) => {
            if matches!(image.requirement(), Requirement::Unknown(_)) {
                found.gap(
                    Error::new(
                        ErrorKind::Unsupported,
                        "an offload image of a form or processor that gpuport does not know",
                    )
                    .at(place),
                );
            }
            draft.add(found, input, packed(image), stored);
        }
        Err(error) => {
            draft.gap(found, Error::new(error.kind(), error.message()).at(place));
            draft.add_unread(
                found,
                packed(Image::new(
                    Requirement::Unknown(label.target()),
                    stored.size,
                )),
            );
        }
    }
}

/// The entries that hold GPU code, in file order. Overlapping ones could not be streamed, and no tool writes them.
fn device_entries(mut entries: Vec<Entry>) -> Result<Vec<Entry>, Error> {
    entries.retain(|entry| !entry.label().is_host() && entry.size() > 0);
    entries.sort_by_key(Entry::offset);
    let overlap = entries
        .windows(2)
        .any(|pair| pair[0].offset() + pair[0].size() > pair[1].offset());
    if overlap {
        Err(Error::new(
            ErrorKind::Damaged,
            "damaged offload container: its images overlap",
        ))
    } else {
        Ok(entries)
    }
}

fn end_of(entries: &[Entry]) -> u64 {
    entries
        .iter()
        .map(|entry| entry.offset() + entry.size())
        .max()
        .unwrap_or(0)
}

pub(super) fn bundle(scan: &mut Scan<'_, '_>, at: u64) -> Option<u64> {
    let mut draft = Draft::new(Container::OffloadBundle, at);
    let entries = match gpuport_offload::bundle_entries(scan.input.get(at, TABLES))
        .and_then(device_entries)
    {
        // The magic string also starts the names of sections, which may end the file.
        Err(error) if at != 0 && error.kind() != ErrorKind::Damaged => return None,
        entries => entries
            .map_err(|error| draft.gap(&mut scan.found, error.at(at)))
            .unwrap_or_default(),
    };
    for entry in &entries {
        let stored = Stored::plain(at.saturating_add(entry.offset()), entry.size());
        add(
            &mut scan.found,
            &mut scan.input,
            &mut draft,
            entry.label(),
            stored,
            None,
        );
    }
    let end = at.saturating_add(end_of(&entries).max(32));
    require_end(scan, &mut draft, at, end);
    Some(draft.finish(&mut scan.found, end))
}

pub(super) fn compressed_bundle(scan: &mut Scan<'_, '_>, at: u64) -> Option<u64> {
    let head = scan.input.get(at, 36);
    let header = match CompressedBundle::parse(head) {
        Ok(header) => header,
        // Text can start with these letters; a version number cannot follow them there.
        Err(error) if at == 0 && head.get(5).is_none_or(|&byte| byte == 0) => {
            scan.found
                .gap(Error::new(ErrorKind::Unsupported, error.message()).at(0));
            return Some(4);
        }
        Err(_) => return None,
    };
    let (mut draft, mut cursor) = (
        Draft::new(Container::OffloadBundle, at),
        scan.input.cursor(at + header.header_size),
    );
    draft.is_in_place = false;
    if let Err(error) = decompress_bundle(&mut scan.found, &mut cursor, &mut draft, header) {
        draft.gap(
            &mut scan.found,
            Error::new(error.kind(), error.message()).at(at),
        );
    }
    let end = cursor.position;
    if header.stored_size.is_none() {
        let shares: Vec<_> = cuda::shares(end - at, draft.images.iter().map(Image::size)).collect();
        draft.images = draft
            .images
            .into_iter()
            .zip(shares)
            .map(|(i, share)| i.with_storage(header.compression, share))
            .collect();
    }
    Some(draft.finish(&mut scan.found, end))
}

fn decompress_bundle(
    found: &mut Findings<'_>,
    stored: impl std::io::BufRead,
    draft: &mut Draft,
    header: CompressedBundle,
) -> Result<(), Error> {
    let decoder: Box<dyn Read> = match header.compression {
        Compression::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(stored)),
        _ => Box::new(
            gpuport_fatbin::compression::ZstdFrame::new(stored)
                .map_err(|error| decoding_error("bundle", error))?,
        ),
    };
    found.context.budget.spend(Limit::DecodedSize, 128 << 10)?;
    let mut plain = Input::stream(found.context.budget.metered("bundle", decoder));
    let entries = gpuport_offload::bundle_entries(plain.get(0, TABLES)).and_then(device_entries);
    let listed = entries.as_deref().unwrap_or_default();
    for (entry, share) in listed.iter().zip(cuda::shares(
        header.stored_size.unwrap_or(0),
        listed.iter().map(Entry::size),
    )) {
        add(
            found,
            &mut plain,
            draft,
            entry.label(),
            Stored::plain(entry.offset(), entry.size()),
            Some((header.compression, share)),
        );
    }
    let remains = plain.finish();
    remains.error.map_or(Ok(()), Err)?;
    if remains.length != header.size || end_of(&entries?) > remains.length {
        return Err(Error::new(
            ErrorKind::Damaged,
            "the compressed bundle does not hold the bytes that it states",
        ));
    }
    Ok(())
}

/// One source file leaves a run of offload binaries, one for each target. A repeated target starts the next module.
pub(super) fn binaries(scan: &mut Scan<'_, '_>, start: u64) -> Option<u64> {
    gpuport_offload::binary_size(scan.input.get(start, 32)).ok()?;
    let (mut draft, mut labels, mut at, mut end) = (
        Draft::new(Container::OffloadBinary, start),
        Vec::new(),
        start,
        start + 32,
    );
    while let Ok(size) = gpuport_offload::binary_size(scan.input.get(at, 32)) {
        let entries = gpuport_offload::binary_entries(scan.input.get(at, size.min(TABLES)))
            .and_then(device_entries);
        let entries = entries
            .map_err(|error| draft.gap(&mut scan.found, error.at(at)))
            .unwrap_or_default();
        let is_nested_container = |input: &mut Input<'_>, entry: &Entry| {
            let image = input
                .get(at, (entry.offset() + 24).min(TABLES))
                .get(entry.offset() as usize..)
                .unwrap_or_default();
            [&gpuport_fatbin::MAGIC[..], b"__CLANG_OFFLOAD", b"CCOB"]
                .iter()
                .any(|magic| image.starts_with(magic))
        };
        // A container within is a module of its own, which the search goes on to find.
        if let Some(inner) = entries
            .first()
            .filter(|entry| is_nested_container(&mut scan.input, entry))
        {
            if at == start {
                return Some(at + inner.offset());
            }
            break;
        }
        if entries.iter().any(|entry| labels.contains(&entry.label())) || labels.len() > 256 {
            break;
        }
        for entry in entries {
            labels.push(entry.label());
            let stored = Stored::plain(at.saturating_add(entry.offset()), entry.size());
            add(
                &mut scan.found,
                &mut scan.input,
                &mut draft,
                entry.label(),
                stored,
                None,
            );
        }
        end = at.saturating_add(size);
        require_end(scan, &mut draft, at, end);
        at = end.saturating_add(
            scan.input
                .get(end, 8)
                .iter()
                .take_while(|&&byte| byte == 0)
                .count() as u64,
        );
    }
    Some(if labels.is_empty() {
        end
    } else {
        draft.finish(&mut scan.found, end)
    })
}

/// In an object file, a bundle has no table: each image is a section that is named by its bundle id.
pub(super) fn bitcode_sections(
    binary: &crate::host::HostBinary,
    modules: &[crate::Module],
) -> Option<crate::Module> {
    let unread = binary.sections.iter().filter_map(|(range, name)| {
        let target =
            Label::from_bundle_id(name.strip_prefix(gpuport_offload::BUNDLE_MAGIC)?).target()?;
        let next = modules.get(modules.partition_point(|module| module.offset() < range.start));
        next.is_none_or(|module| module.offset() >= range.end)
            .then_some((range, target))
    });
    let (ranges, images): (Vec<_>, Vec<_>) = unread
        .map(|(range, target)| {
            (
                range,
                Image::new(
                    Requirement::LlvmBitcode(Some(target)),
                    range.end - range.start,
                ),
            )
        })
        .unzip();
    let (start, end) = (ranges.first()?.start, ranges.last()?.end);
    Some(crate::Module::new(
        Container::OffloadBundle,
        start,
        end - start,
        images,
    ))
}
