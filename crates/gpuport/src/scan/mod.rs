//! One pass over a file, which finds every kind of GPU code by its magic number and jumps over what it finds.

mod assemble;
#[cfg(feature = "cuda")]
mod cuda;
mod draft;
#[cfg(feature = "cuda")]
mod loose;
#[cfg(feature = "offload")]
mod offload;
mod payload;
#[cfg(feature = "spirv")]
mod spirv;

use crate::host::{self, Kind};
use crate::read::found::{Context, Found};
use crate::source::input::Input;
use crate::{Error, Limit, Module};
use aho_corasick::{AhoCorasick, MatchKind, packed};
use draft::Deferred;
use std::{ops::Range, sync::LazyLock};

const WINDOW: u64 = 256 << 10;
/// Windows overlap by more than the longest magic.
const OVERLAP: u64 = 32;
const MAX_PADDING: u64 = 64 << 10;
const MAX_GAPS: usize = 1000;
const MAX_RUNTIME_NAMES: usize = 256;

/// Reads what starts at an offset, and gives where it ends; `None` if nothing starts there after all.
type Probe = fn(&mut Scan<'_, '_>, u64) -> Option<u64>;

static PROBES: &[(&[u8], Probe)] = &[
    #[cfg(feature = "cuda")]
    (&gpuport_fatbin::MAGIC, cuda::fat_binary),
    #[cfg(feature = "cuda")]
    (b"\x7fELF\x02\x01", loose::elf),
    #[cfg(feature = "cuda")]
    (b"\x28\xb5\x2f\xfd", loose::zstd_frame),
    #[cfg(feature = "cuda")]
    (b".version", loose::ptx_string),
    #[cfg(feature = "spirv")]
    (b"\x03\x02\x23\x07", spirv::embedded),
    #[cfg(feature = "spirv")]
    (b"\x07\x23\x02\x03", spirv::embedded),
    #[cfg(feature = "offload")]
    (gpuport_offload::BUNDLE_MAGIC.as_bytes(), offload::bundle),
    #[cfg(feature = "offload")]
    (
        &gpuport_offload::COMPRESSED_BUNDLE_MAGIC,
        offload::compressed_bundle,
    ),
    #[cfg(feature = "offload")]
    (&gpuport_offload::BINARY_MAGIC, offload::binaries),
    (host::RUNTIME_NAMES[0].as_bytes(), runtime_name),
    (host::RUNTIME_NAMES[1].as_bytes(), runtime_name),
    (host::RUNTIME_NAMES[2].as_bytes(), runtime_name),
    (host::RUNTIME_NAMES[3].as_bytes(), runtime_name),
];

/// The position and index of the first magic number. SIMD where the processor has it.
fn find_magic(window: &[u8]) -> Option<(usize, usize)> {
    static SIMD: LazyLock<Option<packed::Searcher>> =
        LazyLock::new(|| packed::Searcher::new(PROBES.iter().map(|p| p.0)));
    static PORTABLE: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(PROBES.iter().map(|p| p.0))
            .ok()
    });
    let found = SIMD.as_ref().map_or_else(
        || PORTABLE.as_ref()?.find(window),
        |searcher| searcher.find(window),
    )?;
    Some((found.start(), found.pattern().as_usize()))
}

/// What has been found in one file.
struct Findings<'c> {
    context: Context<'c>,
    path: &'c str,
    modules: Vec<Module>,
    gaps: Vec<Error>,
    deferred: Vec<Deferred>,
}

struct Scan<'c, 'a> {
    input: Input<'a>,
    found: Findings<'c>,
    host: Option<Kind>,
    /// What has been accounted for, with the zeros that follow it.
    covered: Vec<Range<u64>>,
    runtime_names: usize,
    keeps_symbols: bool,
}

impl Findings<'_> {
    fn gap(&mut self, error: Error) {
        match self.gaps.len() {
            ..MAX_GAPS => self.gaps.push(error),
            MAX_GAPS => self.gaps.push(Error::new(
                error.kind(),
                format!("more gaps follow the first {MAX_GAPS}"),
            )),
            _ => {}
        }
    }

    /// Counts work that found nothing, so that it is bounded: one false start for each 64 bytes looked at.
    fn wasted(&self, bytes: usize) {
        // The search loop notices when the budget is spent.
        _ = self
            .context
            .budget
            .spend(Limit::FalseStarts, bytes as u64 / 64);
    }
}

fn runtime_name(scan: &mut Scan<'_, '_>, at: u64) -> Option<u64> {
    scan.runtime_names += 1;
    if scan.host.is_some() && scan.runtime_names <= MAX_RUNTIME_NAMES {
        scan.input.keep(at..at + host::MAX_RUNTIME_NAME);
    }
    None
}

pub(crate) fn file(context: Context<'_>, path: &str, mut input: Input<'_>) -> Found {
    let host = Kind::prepare(&mut input);
    let found = Findings {
        context,
        path,
        modules: Vec::new(),
        gaps: Vec::new(),
        deferred: Vec::new(),
    };
    let mut scan = Scan {
        input,
        found,
        host,
        covered: Vec::new(),
        runtime_names: 0,
        keeps_symbols: false,
    };
    if !scan.read_whole_file() {
        scan.search();
    }
    draft::run_deferred(&mut scan.found, scan.input.as_memory().unwrap_or_default());
    assemble::file(scan)
}

impl Scan<'_, '_> {
    /// Reads a file of a format that does not state its own length.
    fn read_whole_file(&mut self) -> bool {
        #[cfg(feature = "cuda")]
        if cuda::ptx_file(self) {
            return true;
        }
        #[cfg(feature = "spirv")]
        if spirv::file(self) {
            return true;
        }
        false
    }

    fn search(&mut self) {
        let mut at = 0;
        loop {
            let window = self.input.get(at, WINDOW);
            let Some((within, index)) = find_magic(window) else {
                if (window.len() as u64) < WINDOW {
                    return;
                }
                at += WINDOW - OVERLAP;
                continue;
            };
            let start = at + within as u64;
            let end = PROBES[index].1(self, start);
            at = end.unwrap_or(0).max(start + 1).max(self.input.floor());
            if end.is_some() {
                at = self.skip_padding(at);
                self.covered.push(start..at);
            }
            if let Err(error) = self
                .found
                .context
                .budget
                .spend(Limit::FalseStarts, end.is_none().into())
            {
                self.found
                    .gaps
                    .retain(|gap| gap.message() != error.message());
                return self.found.gaps.push(error.at(start));
            }
        }
    }

    fn skip_padding(&mut self, at: u64) -> u64 {
        at + self
            .input
            .get(at, MAX_PADDING)
            .iter()
            .take_while(|&&byte| byte == 0)
            .count() as u64
    }

    /// Looks at ever more bytes from `at`, until `measure` finds an end in them. It is told when there are no more.
    fn measure<T>(
        &mut self,
        at: u64,
        measure: impl Fn(&[u8], bool) -> Option<T>,
    ) -> Result<T, Error> {
        let limits = self.found.context.budget.limits;
        let mut length = 64 << 10;
        loop {
            let bytes = self.input.get(at, length);
            let is_all = (bytes.len() as u64) < length;
            if let Some(found) = measure(bytes, is_all) {
                return Ok(found);
            }
            limits
                .check(Limit::ImageSize, bytes.len() as u64)
                .map_err(|error| error.at(at))?;
            if is_all {
                return Err(Error::new(
                    crate::ErrorKind::Truncated,
                    "the file ends inside an image",
                )
                .at(at));
            }
            length = length
                .saturating_mul(4)
                .min(limits.get(Limit::ImageSize).saturating_add(1));
        }
    }
}
