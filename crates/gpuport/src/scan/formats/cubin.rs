//! Cubins that no container holds, as they are or as bare zstd frames.

use crate::read::work::Work;
use crate::scan::draft::Draft;
use crate::scan::image::stored::Stored;
use crate::scan::scanner::Scanner;
use crate::source::codec::zstd_frame::{self, Descriptor, MAX_BLOCK_SIZE};
use gpuport_core::{
    Compression, Container, CubinRequirement, Depth, Error, Image, Requirement, Suffix,
};
use gpuport_cubin::{Cubin, Header};
use gpuport_fatbin::compression;

/// Enough for the ELF header, and for the section names that tell CUDA 12 from 13.
pub(super) const HEAD: usize = 512;
/// What is counted as wasted on a cubin whose header cannot be read.
const ELF_HEADER_SIZE: u64 = 64;
/// The most that is counted as wasted on one damaged cubin, since its size may be any number.
const MAX_WASTED: u64 = 1 << 20;
/// After a damaged cubin, the search goes on just after its magic number.
const MAGIC_SIZE: u64 = 4;
/// An ELF header and the headers of three sections. No cubin has less.
const SMALLEST_CUBIN: u64 = 256;
/// Reading the tables of a zstd frame, with a decoder that is at hand.
const WORK_PER_FRAME: Work = Work::microseconds(3);

/// Reads the cubin at `at`, and gives the offset after it.
pub(super) fn read_uncompressed(
    scanner: &mut Scanner<'_, '_>,
    at: u64,
    header: Result<Header, Error>,
) -> u64 {
    let size = match &header {
        Ok(header) if header.size() > scanner.largest_image() => header.size(),
        Ok(header) => header.size_with_sections(scanner.input.get(at, header.size())),
        Err(_) => ELF_HEADER_SIZE,
    };
    record(scanner, header, Stored::uncompressed(at, size))
}

pub(in crate::scan) fn probe_zstd_frame(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<u64> {
    // Databases hold millions of small frames, so most are ruled out before a decoder is started.
    let frame_header = scanner.input.get(at, zstd_frame::MAX_HEADER_SIZE);
    let content_size = zstd_frame::content_size(frame_header);
    let is_too_small = content_size.is_some_and(|size| size < SMALLEST_CUBIN);
    if Descriptor::of(frame_header)?.needs_dictionary() || is_too_small {
        return None;
    }

    let mut stored = Stored {
        offset: at,
        length: u64::MAX,
        compression: Compression::Zstd,
        size: u64::MAX,
    };
    let start = start_of_frame(scanner, at, content_size)?;
    if !Header::is_start(&start) {
        return None;
    }
    let mut header = Header::parse(&start);

    // The frame's own figure is preferred, as it may hold padding after the cubin.
    stored.size = content_size.unwrap_or(header.as_ref().map_or(0, Header::size));
    let find_end = |bytes: &[u8], _| zstd_frame::stored_length(bytes);
    match scanner.measure(at, Work::SCANNED_BYTE, find_end) {
        Ok(length) => stored.length = length,
        Err(error) => header = Err(error),
    }
    Some(record(scanner, header, stored))
}

/// The first bytes that a frame holds. They cost its whole first block, which counts as overhead.
fn start_of_frame(
    scanner: &mut Scanner<'_, '_>,
    at: u64,
    content_size: Option<u64>,
) -> Option<Vec<u8>> {
    let budget = scanner.context().budget;
    let block_size = content_size.unwrap_or(u64::MAX).min(MAX_BLOCK_SIZE);
    // Where the frame does not state its size, only decoding the block tells what that cost.
    let wanted = match content_size {
        Some(_) => HEAD,
        None => block_size as usize,
    };

    let enough = compression::stored_bytes_for(Compression::Zstd, wanted);
    let frame = scanner.input.get(at, enough as u64);
    let mut start = compression::decode_start(Compression::Zstd, frame, wanted);
    if start.is_err() && wanted != HEAD {
        // Damage further on must not hide that this is a cubin.
        start = compression::decode_start(Compression::Zstd, frame, HEAD);
    }

    let decoded = match &start {
        Ok(start) if content_size.is_none() && start.len() != HEAD => start.len() as u64,
        _ => block_size,
    };
    budget.record_work(WORK_PER_FRAME);
    budget.record_work(Work::SCANNED_BYTE.times(decoded));
    Some(start.ok()?.into_owned())
}

/// Records the cubin or the damage to it, and gives where the search goes on.
fn record(scanner: &mut Scanner<'_, '_>, header: Result<Header, Error>, stored: Stored) -> u64 {
    let requirement = match header.and_then(|header| requirement(scanner, &header, stored)) {
        Ok(requirement) => requirement,
        Err(error) => {
            let inventory = &mut scanner.inventory;
            inventory.count_wasted(stored.length.min(MAX_WASTED));
            inventory.gaps.add(error.placed_at(stored.offset));
            return stored.offset + MAGIC_SIZE;
        }
    };

    let label = Image::new(Requirement::Cubin(requirement), stored.size)
        .with_storage(stored.compression, stored.length)
        .with_depth(Depth::Header);
    let end = stored.offset + stored.length;
    let mut draft = Draft::new(Container::Bare, stored.offset);
    draft.add(&mut scanner.inventory, &mut scanner.input, label, stored);
    draft.finish(&mut scanner.inventory, end);
    end
}

/// What a container's label would say. A compressed cubin's header gives that where it can.
fn requirement(
    scanner: &mut Scanner<'_, '_>,
    header: &Header,
    stored: Stored,
) -> Result<CubinRequirement, Error> {
    let requirement = header.requirement();
    if stored.is_compressed() && !may_hide_suffix(&requirement) {
        return Ok(requirement);
    }
    let bytes = stored.whole(scanner.context(), &mut scanner.input)?;
    Cubin::parse(&bytes)?.requirement()
}

/// From CUDA 13 on, only a section tells `sm_90a` from `sm_90`. Older GPUs have no such targets.
fn may_hide_suffix(header: &CubinRequirement) -> bool {
    header.toolkit.is_some_and(|toolkit| toolkit.major() >= 13)
        && header.target.sm().number() >= 90
        && header.target.suffix() == Suffix::Plain
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::Toolkit;

    fn built(target: &str, toolkit: u16) -> CubinRequirement {
        let mut requirement = CubinRequirement::new(target.parse().unwrap());
        requirement.toolkit = Some(Toolkit::any_of(toolkit));
        requirement
    }

    #[test]
    fn only_cuda_13_hides_a_suffix_and_only_from_hopper_on() {
        assert!(may_hide_suffix(&built("sm_90", 13)));
        assert!(!may_hide_suffix(&built("sm_90", 12)));
        assert!(!may_hide_suffix(&built("sm_89", 13)));
    }
}
