//! Finds magic numbers, calls their probes, and jumps over what those read.

#[cfg(feature = "offload")]
use super::formats::offload::{binary, bundle, compressed, kpack};
#[cfg(feature = "spirv")]
use super::formats::spirv;
#[cfg(feature = "cuda")]
use super::formats::{cubin, elf, fatbin, note, ptx, ptx_string};
use super::scanner::Scanner;
use crate::archive::tar_header;
use crate::host::{RECORDS_SECTION, ReleaseSearch};
use crate::source::codec::zstd_frame;
use aho_corasick::{AhoCorasick, MatchKind, packed};
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

/// How much is searched at a time.
const WINDOW: u64 = 256 << 10;
/// Windows overlap by more than the longest magic number, and by as much as a compiler's banner.
const OVERLAP: u64 = ReleaseSearch::OVERLAP as u64;
/// The most zeros after a module that are taken for its padding.
const MAX_PADDING: u64 = 64 << 10;

struct Probe {
    magic: &'static [u8],
    /// Reads what starts at an offset, and gives where it ends; `None` if nothing starts there.
    read: fn(&mut Scanner<'_, '_>, u64) -> Option<u64>,
}

const fn probe(magic: &'static [u8], read: fn(&mut Scanner<'_, '_>, u64) -> Option<u64>) -> Probe {
    Probe { magic, read }
}

static PROBES: &[Probe] = &[
    #[cfg(feature = "cuda")]
    probe(&gpuport_fatbin::MAGIC, fatbin::probe),
    #[cfg(feature = "cuda")]
    probe(elf::MAGIC, elf::probe),
    probe(&zstd_frame::MAGIC, cubin_or_archive),
    #[cfg(feature = "cuda")]
    probe(ptx_string::FIRST_DIRECTIVE, ptx_string::probe),
    #[cfg(feature = "spirv")]
    probe(&spirv::MAGIC.to_le_bytes(), spirv::probe),
    #[cfg(feature = "spirv")]
    probe(&spirv::MAGIC.to_be_bytes(), spirv::probe),
    #[cfg(feature = "offload")]
    probe(gpuport_offload::BUNDLE_MAGIC.as_bytes(), bundle::probe),
    #[cfg(feature = "offload")]
    probe(&gpuport_offload::COMPRESSED_BUNDLE_MAGIC, compressed::probe),
    #[cfg(feature = "offload")]
    probe(&gpuport_offload::BINARY_MAGIC, binary::probe),
    probe(RECORDS_SECTION.as_bytes(), section_name),
    // Runtimes are found by the middle of their names, since `libc` and `cuda` are everywhere.
    probe(b"udart", runtime_name),
    probe(b"mdhip64", runtime_name),
    probe(tar_header::MAGIC, archive::<{ tar_header::MAGIC_AT }>),
];

/// With these the search takes twice as long, so they are looked for only where they could count.
static ARCHIVE_PROBES: &[Probe] = &[
    // The search is fastest with no magic number under four bytes, so gzip's is given with flags.
    probe(b"\x1f\x8b\x08\x00", archive::<0>),
    probe(b"\x1f\x8b\x08\x08", archive::<0>),
    probe(b"PK\x03\x04", archive::<0>),
    probe(b"\xfd7zXZ", archive::<0>),
    probe(b"\x04\x22\x4d\x18", archive::<0>),
    probe(b"7z\xbc\xaf", archive::<0>),
    probe(b"Rar!", archive::<0>),
    probe(b"hsqs", archive::<0>),
    // The first block of bzip2, after a header that has the level in it.
    probe(b"1AY&SY", archive::<4>),
];

/// For an archive whose magic number lies this far after its start.
fn archive<const MAGIC_AT: usize>(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<u64> {
    scanner.look_for_archive(at.checked_sub(MAGIC_AT as u64)?);
    None
}

fn cubin_or_archive(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<u64> {
    #[cfg(feature = "cuda")]
    if let Some(end) = cubin::probe_zstd_frame(scanner, at) {
        return Some(end);
    }
    archive::<0>(scanner, at)
}

fn section_name(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<u64> {
    scanner.keep_section_names(at);
    None
}

fn runtime_name(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<u64> {
    scanner.keep_runtime_name(at);
    None
}

/// Reads the file as one of the formats that do not state their length, if it starts as one. It is
/// then that and no more.
#[cfg_attr(
    not(any(feature = "cuda", feature = "spirv")),
    expect(unused_variables)
)]
pub(super) fn try_read_whole(scanner: &mut Scanner<'_, '_>) -> bool {
    #[cfg(feature = "cuda")]
    if ptx::is_file(&mut scanner.input) {
        ptx::read_file(scanner);
        return true;
    }
    #[cfg(feature = "spirv")]
    if spirv::try_read_file(scanner) {
        return true;
    }
    #[cfg(feature = "offload")]
    if kpack::try_read_archive(scanner) {
        return true;
    }
    false
}

/// How the search of a range went.
pub(super) struct Searched {
    /// The first magic number that made any difference.
    pub(super) first_find: Option<u64>,
    /// Where the search goes on, which is beyond the range if a module reaches out of it. `None`
    /// if it is over, at an archive or at a limit.
    pub(super) next: Option<u64>,
}

/// Probes each magic number that starts in the range.
pub(super) fn run(scanner: &mut Scanner<'_, '_>, range: Range<u64>) -> Searched {
    let budget = scanner.context().budget;
    let mut first_find = None;
    let mut at = range.start;
    while let Some(hit) = next_hit(scanner, at..range.end) {
        let end = (hit.probe.read)(scanner, hit.offset);

        // The search always advances, and never goes back to what the input has given up.
        at = (hit.offset + 1).max(scanner.input.furthest());
        match end {
            Some(end) => {
                #[cfg(feature = "cuda")]
                let end = note::probe(scanner, end).unwrap_or(end);
                at = at.max(end);
                at += scanner.input.count_zeros(at, MAX_PADDING);
                scanner.covered.push(hit.offset..at);
            }
            None => budget.count_false_start(),
        }

        let mut is_over = scanner.carried.is_some();
        if let Err(limit) = budget.check() {
            scanner.inventory.gaps.add_stop(limit, hit.offset);
            is_over = true;
        }
        if is_over || at > hit.offset + 1 || !scanner.inventory.gaps.is_empty() {
            first_find.get_or_insert(hit.offset);
        }
        if is_over {
            let next = None;
            return Searched { first_find, next };
        }
    }
    let next = Some(at.max(range.end));
    Searched { first_find, next }
}

/// A magic number in the file.
struct Hit {
    offset: u64,
    probe: &'static Probe,
}

fn next_hit(scanner: &mut Scanner<'_, '_>, range: Range<u64>) -> Option<Hit> {
    let mut at = range.start;
    while at < range.end {
        let wanted = WINDOW.min((range.end - at).saturating_add(OVERLAP));
        let window = scanner.input.get(at, wanted);
        let end = at + window.len() as u64;
        let hit = if scanner.carrier.has_room_in(at..end) {
            CODE_AND_ARCHIVES.find(window, at)
        } else {
            CODE.find(window, at)
        };
        let searched = hit.as_ref().map_or(end, |hit| hit.offset) - at;
        scanner.compiler.look_in(&window[..searched as usize]);

        if let Some(hit) = hit {
            return range.contains(&hit.offset).then_some(hit);
        }
        if (window.len() as u64) < WINDOW {
            break;
        }
        at += WINDOW - OVERLAP;
    }
    None
}

static CODE: LazyLock<Magics> = LazyLock::new(|| Magics::of(&[PROBES]));
static CODE_AND_ARCHIVES: LazyLock<Magics> =
    LazyLock::new(|| Magics::of(&[PROBES, ARCHIVE_PROBES]));

/// Finds any of several magic numbers, with SIMD where the processor has it.
struct Magics {
    probes: Vec<&'static Probe>,
    simd: Option<packed::Searcher>,
    portable: OnceLock<Option<AhoCorasick>>,
}

impl Magics {
    fn of(lists: &[&'static [Probe]]) -> Self {
        let probes: Vec<_> = lists.iter().copied().flatten().collect();
        Self {
            simd: packed::Searcher::new(probes.iter().map(|probe| probe.magic)),
            portable: OnceLock::new(),
            probes,
        }
    }

    /// The first in a window that lies at `offset` in its file.
    fn find(&self, window: &[u8], offset: u64) -> Option<Hit> {
        let found = match &self.simd {
            Some(searcher) => searcher.find(window)?,
            None => self.portable()?.find(window)?,
        };
        Some(Hit {
            offset: offset + found.start() as u64,
            probe: self.probes[found.pattern().as_usize()],
        })
    }

    fn portable(&self) -> Option<&AhoCorasick> {
        let build = || {
            AhoCorasick::builder()
                .match_kind(MatchKind::LeftmostFirst)
                .build(self.probes.iter().map(|probe| probe.magic))
                .ok()
        };
        self.portable.get_or_init(build).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::RUNTIME_NAMES;
    use crate::read::fixture::Fixture;
    use crate::source::input::Input;

    #[test]
    fn every_magic_number_is_found_across_the_end_of_a_window() {
        let fixture = Fixture::new();
        for probe in PROBES {
            let offset = WINDOW as usize - probe.magic.len() + 1;
            let file = [&vec![0xaa; offset], probe.magic].concat();
            let mut scanner = Scanner::new(fixture.context(), "input", Input::memory(&file));

            let hit = next_hit(&mut scanner, 0..u64::MAX).unwrap();
            assert_eq!(hit.offset, offset as u64);
            assert_eq!(hit.probe.magic, probe.magic);
        }
    }

    #[test]
    fn every_runtime_name_has_a_probe() {
        for name in RUNTIME_NAMES {
            assert!(CODE.find(name.as_bytes(), 0).is_some(), "{name}");
        }
    }
}
