//! Finds magic numbers, calls their probes, and jumps over what those read.

#[cfg(feature = "offload")]
use super::formats::offload::{binary, bundle, compressed, kpack};
#[cfg(feature = "spirv")]
use super::formats::spirv;
#[cfg(feature = "cuda")]
use super::formats::{cubin, elf, fatbin, ptx};
use super::scanner::Scanner;
use crate::host::{RECORDS_SECTION, RUNTIME_NAMES, ReleaseSearch};
#[cfg(feature = "cuda")]
use crate::source::codec::zstd_frame;
use aho_corasick::{AhoCorasick, MatchKind, packed};
use std::sync::LazyLock;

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
    #[cfg(feature = "cuda")]
    probe(&zstd_frame::MAGIC, cubin::probe_zstd_frame),
    #[cfg(feature = "cuda")]
    probe(ptx::FIRST_DIRECTIVE, ptx::probe),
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
    probe(RUNTIME_NAMES[0].as_bytes(), runtime_name),
    probe(RUNTIME_NAMES[1].as_bytes(), runtime_name),
    probe(RUNTIME_NAMES[2].as_bytes(), runtime_name),
    probe(RUNTIME_NAMES[3].as_bytes(), runtime_name),
];

fn section_name(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<u64> {
    scanner.keep_section_names(at);
    None
}

fn runtime_name(scanner: &mut Scanner<'_, '_>, at: u64) -> Option<u64> {
    scanner.keep_runtime_name(at);
    None
}

pub(super) fn run(scanner: &mut Scanner<'_, '_>) {
    // These formats do not state their length, so a file that starts as one is that and no more.
    #[cfg(feature = "cuda")]
    if ptx::is_file(&mut scanner.input) {
        return ptx::read_file(scanner);
    }
    #[cfg(feature = "spirv")]
    if spirv::try_read_file(scanner) {
        return;
    }
    #[cfg(feature = "offload")]
    if kpack::try_read_archive(scanner) {
        return;
    }
    probe_each_magic(scanner);
}

fn probe_each_magic(scanner: &mut Scanner<'_, '_>) {
    let budget = scanner.context().budget;
    let mut at = 0;
    while let Some(hit) = next_hit(scanner, at) {
        let end = (hit.probe.read)(scanner, hit.offset);

        // The search always advances, and never goes back to what the input has given up.
        at = (hit.offset + 1).max(scanner.input.furthest());
        match end {
            Some(end) => {
                at = at.max(end);
                at += scanner.input.count_zeros(at, MAX_PADDING);
                scanner.covered.push(hit.offset..at);
            }
            None => budget.count_false_starts(1),
        }

        if let Err(limit) = budget.check() {
            return scanner.inventory.gaps.add_stop(limit, hit.offset);
        }
    }
}

/// A magic number in the file.
struct Hit {
    offset: u64,
    probe: &'static Probe,
}

fn next_hit(scanner: &mut Scanner<'_, '_>, mut at: u64) -> Option<Hit> {
    loop {
        let window = scanner.input.get(at, WINDOW);
        let found = find_magic(window);
        let searched = found.map_or(window.len(), |found| found.start());
        scanner.compiler.look_in(&window[..searched]);

        if let Some(found) = found {
            return Some(Hit {
                offset: at + found.start() as u64,
                probe: &PROBES[found.pattern().as_usize()],
            });
        }
        if (window.len() as u64) < WINDOW {
            return None;
        }
        at += WINDOW - OVERLAP;
    }
}

/// The first magic number, found with SIMD where the processor has it.
fn find_magic(window: &[u8]) -> Option<aho_corasick::Match> {
    fn magics() -> impl Iterator<Item = &'static [u8]> {
        PROBES.iter().map(|probe| probe.magic)
    }
    static SIMD: LazyLock<Option<packed::Searcher>> =
        LazyLock::new(|| packed::Searcher::new(magics()));
    static PORTABLE: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(magics())
            .ok()
    });

    match &*SIMD {
        Some(searcher) => searcher.find(window),
        None => PORTABLE.as_ref()?.find(window),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::Fixture;
    use crate::source::input::Input;

    #[test]
    fn every_magic_number_is_found_across_the_end_of_a_window() {
        let fixture = Fixture::new();
        for probe in PROBES {
            let offset = WINDOW as usize - probe.magic.len() + 1;
            let file = [&vec![0xaa; offset], probe.magic].concat();
            let mut scanner = Scanner::new(fixture.context(), "input", Input::memory(&file));

            let hit = next_hit(&mut scanner, 0).unwrap();
            assert_eq!(hit.offset, offset as u64);
            assert_eq!(hit.probe.magic, probe.magic);
        }
    }

    #[test]
    fn every_runtime_name_has_a_probe() {
        for name in RUNTIME_NAMES {
            assert!(find_magic(name.as_bytes()).is_some(), "{name}");
        }
    }
}
