//! Fat binaries, and files of PTX.

use super::draft::{Draft, Stored};
use super::payload::{self, Contents};
use super::{Findings, Scan};
use crate::read::visitor::Payload;
use crate::source::input::Input;
use crate::{Container, Error, ErrorKind, Image, ImageKind, Limit, PtxRequirement, Requirement};
use gpuport_fatbin::{Entry, EntryKind, HEADER_SIZE};
use gpuport_ptx::Source;

/// A group this small is always decompressed, which finds its kernels' names and any damage.
const SMALL_GROUP: u64 = 1 << 20;

/// How far in PTX's header may lie. A licence can make a long first comment.
const SNIFFED: u64 = 1 << 20;

pub(super) fn fat_binary(scan: &mut Scan<'_, '_>, start: u64) -> Option<u64> {
    let head = scan.input.get(start, HEADER_SIZE as u64 + 8);
    let size = gpuport_fatbin::entries_size(head);
    // CUDA's own tools hold the magic number as a constant. Within a file, an entry must follow it too.
    let has_entry = || {
        Entry::peek_header_size(&head[HEADER_SIZE..])
            .map_or_else(|e| e.kind() == ErrorKind::Truncated, |_| true)
    };
    let is_cut_sequel = scan.host.is_none() && !scan.covered.is_empty() && head.len() < HEADER_SIZE;
    if start != 0 && !is_cut_sequel && !size.as_ref().is_ok_and(|&size| size == 0 || has_entry()) {
        return None;
    }
    let (mut draft, mut at) = (
        Draft::new(Container::FatBinary, start),
        start + HEADER_SIZE as u64,
    );
    let walked = size.map_err(|error| error.at(start)).and_then(|size| {
        let end = at.saturating_add(size);
        while at < end && !scan.found.context.budget.is_spent() {
            at = entry(scan, &mut draft, at, end).map_err(|error| error.at(at))?;
        }
        Ok(())
    });
    if let Err(error) = walked {
        draft.gap(&mut scan.found, error);
    }
    Some(draft.finish(&mut scan.found, at))
}

/// Reads the entry at `at`, and gives the offset after it.
fn entry(
    scan: &mut Scan<'_, '_>,
    draft: &mut Draft,
    at: u64,
    container_end: u64,
) -> Result<u64, Error> {
    let header_size = Entry::peek_header_size(scan.input.get(at, 8))?;
    let header = scan.input.get(at, header_size as u64).to_vec();
    let entry = Entry::parse(&header)?;
    let offset = at + header_size as u64;
    let end = offset
        .checked_add(entry.stored_size())
        .filter(|&end| end <= container_end);
    let end = end.ok_or_else(|| {
        Error::new(
            ErrorKind::Damaged,
            "damaged fat binary: an entry runs past its end",
        )
    })?;
    let stored = Stored {
        offset,
        length: entry.unpadded_size(),
        compression: entry.compression(),
        size: entry.size(),
    };
    if entry.kind() == EntryKind::GROUP {
        group(&mut scan.found, &mut scan.input, draft, &entry, stored)?;
    } else {
        let image = image_of(&mut scan.found, draft, &entry, at);
        if entry.is_obfuscated() {
            draft.add_unread(&mut scan.found, image);
        } else {
            draft.add(&mut scan.found, &mut scan.input, image, stored);
        }
    }
    if !scan.input.reaches(end) {
        let message = format!(
            "the file ends inside a fat binary, which should go on to offset {container_end}"
        );
        return Err(Error::new(ErrorKind::Truncated, message));
    }
    Ok(end)
}

fn image_of(found: &mut Findings<'_>, draft: &mut Draft, entry: &Entry<'_>, at: u64) -> Image {
    let mut image = entry.image();
    if let (Requirement::Cubin(cubin), Some(compat)) = (image.requirement(), entry.compat()) {
        let mut cubin = cubin.clone();
        gpuport_cubin::refine_with_compat(&mut cubin, compat);
        image = image.with_requirement(Requirement::Cubin(cubin));
    }
    if image.kind() == ImageKind::Unknown {
        let message = format!(
            "a fat binary entry of kind {:#x}, which gpuport does not know",
            entry.kind().0
        );
        found.gap(Error::new(ErrorKind::Unsupported, message).at(at));
    }
    if draft.name.is_none() && entry.kind() != EntryKind::RELOCATABLE_PTX {
        draft.name = entry
            .identifier()
            .map(|name| name.trim_end_matches('\0').trim().into());
    }
    draft.is_link_input |= entry.kind() == EntryKind::PTX
        && entry
            .options()
            .is_some_and(|o| o.contains("--compile-only"));
    image
}

fn group(
    found: &mut Findings<'_>,
    input: &mut Input<'_>,
    draft: &mut Draft,
    group: &Entry<'_>,
    stored: Stored,
) -> Result<(), Error> {
    found
        .context
        .budget
        .limits
        .check(Limit::ImageSize, stored.size)?;
    let members = group.members()?;
    let shares = shares(
        group.stored_size(),
        members.iter().map(|(member, _)| member.size()),
    );
    let images = members.iter().zip(shares).map(|((member, _), share)| {
        image_of(found, draft, member, stored.offset)
            .with_storage(group.compression(), share)
            .with_grouped(true)
    });
    let images: Vec<Image> = images.collect();
    if group.is_obfuscated()
        || (stored.size > SMALL_GROUP
            && images
                .iter()
                .all(|i| draft.wanted(found.context, i).is_none()))
    {
        let start = if group.is_obfuscated() {
            Default::default()
        } else {
            stored.start(found.context, input, 4096)?
        };
        let first = images
            .first()
            .and_then(|image| payload::from_start(image, &start).ok());
        let contents = first.map_or(Contents::Something, |(_, contents)| contents);
        images
            .into_iter()
            .for_each(|image| draft.add_read(found, image, contents.clone()));
        return Ok(());
    }
    let decoded = match stored.whole(found.context, input) {
        Ok(decoded) => decoded,
        Err(error) => {
            images
                .into_iter()
                .for_each(|image| draft.add_unread(found, image));
            return Err(error);
        }
    };
    draft.is_in_place = false;
    for (image, (member, place)) in images.into_iter().zip(members) {
        draft.add(
            found,
            &mut Input::memory(&decoded),
            image,
            Stored::plain(place.start, member.size()),
        );
    }
    draft.is_in_place = true;
    Ok(())
}

/// Divides `total` in proportion to `weights`, so that the parts add up to it.
pub(super) fn shares(
    total: u64,
    weights: impl Iterator<Item = u64> + Clone,
) -> impl Iterator<Item = u64> {
    let (sum, mut so_far, mut given) = (weights.clone().map(u128::from).sum::<u128>().max(1), 0, 0);
    weights.map(move |weight| {
        so_far += u128::from(weight);
        let due = (so_far.saturating_mul(total.into()) / sum) as u64;
        due - std::mem::replace(&mut given, due)
    })
}

/// Reads the whole input as PTX, if it starts as PTX does.
pub(super) fn ptx_file(scan: &mut Scan<'_, '_>) -> bool {
    let start = match scan.input.get(0, 4096).trim_ascii_start().first() {
        Some(b'/' | b'.' | b'#' | 0xef | 0xfe | 0xff) | None => scan.input.get(0, SNIFFED),
        _ => return false,
    };
    if !Source::new(start).looks_like_ptx() {
        return false;
    }
    let limits = scan.found.context.budget.limits;
    let bytes = scan
        .input
        .get(0, limits.get(Limit::ImageSize).saturating_add(1));
    match limits.check(Limit::ImageSize, bytes.len() as u64) {
        Ok(()) => _ = bare_ptx(&mut scan.found, 0, bytes),
        Err(error) => scan.found.gap(error.at(0)),
    }
    true
}

/// Records PTX that no container labels. It is always read in full, unless that is left to a visitor.
pub(super) fn bare_ptx(found: &mut Findings<'_>, offset: u64, bytes: &[u8]) -> u64 {
    let (context, mut draft) = (found.context, Draft::new(Container::Bare, offset));
    let image_for = |requirement| Image::new(requirement, bytes.len() as u64);
    let (image, contents) = match Source::new(&bytes[..bytes.len().min(SNIFFED as usize)]).header()
    {
        Ok(header) if context.visitor.is_some() && !context.options.kernels => (
            image_for(Requirement::Ptx(PtxRequirement::new(
                header.target,
                header.version,
            ))),
            Contents::Something,
        ),
        header => {
            let source = Source::new(bytes).with_limits(context.budget.limits);
            let analysis = source.analyze();
            for error in analysis.errors().iter().take(10) {
                draft.gap(found, payload::located(&source, error).at(offset));
            }
            let image = image_for(
                analysis
                    .requirement()
                    .map_or(Requirement::Unknown(None), Requirement::Ptx),
            );
            let image = image.with_debug(header.is_ok_and(|header| header.debug));
            let contents = Contents::of(analysis.kernels(), analysis.is_empty());
            (
                if context.options.kernels {
                    image.with_kernels(analysis.kernels().to_vec())
                } else {
                    image
                },
                contents,
            )
        }
    };
    if let Some(visitor) = context.visitor.filter(|visitor| visitor.wants(&image)) {
        visitor.visit(Payload {
            path: found.path,
            module_offset: offset,
            index: 0,
            image: &image,
            bytes,
        });
    }
    draft.add_read(found, image, contents);
    draft.finish(found, offset + bytes.len() as u64)
}
