//! The state of one pass over a file, which every probe works on.

use super::carried::{Carried, Carrier};
use super::inventory::Inventory;
use crate::host::{self, Kind, ReleaseSearch};
#[cfg(feature = "offload")]
use crate::kpack::parts as kpack;
use crate::read::context::Context;
use crate::read::work::Work;
use crate::source::input::Input;
use gpuport_core::{Error, ErrorKind, Limit};
use std::ops::Range;

/// A name that leads to a host's table, which may lie anywhere. A stream keeps what is around it.
struct Landmark {
    /// How much is kept on each side.
    reach: u64,
    /// How many more places are kept.
    places_left: usize,
}

impl Landmark {
    /// A binary links few runtimes.
    const RUNTIME_NAME: Self = Self {
        reach: host::MAX_RUNTIME_NAME,
        places_left: 256,
    };
    /// lld writes the sections' names before the symbols' names, which in TensorFlow puts them
    /// 146 MB away from the section table.
    const SECTION_NAME: Self = Self {
        reach: 16 << 10,
        places_left: 16,
    };

    fn keep_around(&mut self, at: u64, input: &mut Input<'_>) {
        if self.places_left > 0 {
            self.places_left -= 1;
            input.keep(at.saturating_sub(self.reach)..at + self.reach);
        }
    }
}

pub(super) struct Scanner<'c, 'i> {
    pub(super) input: Input<'i>,
    pub(super) inventory: Inventory<'c>,
    /// What kind of program or library the file is, if it is one.
    pub(super) host: Option<Kind>,
    pub(super) carrier: Carrier,
    /// Once this is set the search is over, as the rest of the file is that archive.
    pub(super) carried: Option<Carried>,
    /// What probes have accounted for, in file order, each range with the zeros that follow it.
    pub(super) covered: Vec<Range<u64>>,
    pub(super) compiler: ReleaseSearch,
    /// Set if the file is a kpack archive.
    #[cfg(feature = "offload")]
    pub(super) kpack_archive: Option<kpack::Archive>,
    runtime_name: Landmark,
    section_name: Landmark,
    keeps_symbols: bool,
}

/// Whether a probe has been shown all that is left of the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shown {
    Part,
    All,
}

impl<'c, 'i> Scanner<'c, 'i> {
    pub(super) fn new(context: Context<'c>, path: &'c str, mut input: Input<'i>) -> Self {
        let host = Kind::prepare(&mut input);
        Self {
            host,
            carrier: Carrier::of(host, &mut input),
            carried: None,
            compiler: match host {
                Some(_) => ReleaseSearch::for_file(path),
                None => ReleaseSearch::NoCompiler,
            },
            input,
            inventory: Inventory::new(context, path),
            covered: Vec::new(),
            #[cfg(feature = "offload")]
            kpack_archive: None,
            runtime_name: Landmark::RUNTIME_NAME,
            section_name: Landmark::SECTION_NAME,
            keeps_symbols: false,
        }
    }

    pub(super) fn context(&self) -> Context<'c> {
        self.inventory.context
    }

    /// The most bytes that one image may have.
    pub(super) fn largest_image(&self) -> u64 {
        self.context().options.limits.get(Limit::ImageSize)
    }

    /// Notes the archive that starts at `offset`, if one does and the file may carry it there.
    pub(super) fn look_for_archive(&mut self, offset: u64) {
        self.carried = self.carrier.archive_at(&mut self.input, offset);
        if self.carried.is_some() && self.carrier.is_damage() {
            let message = "this seems to be a tar archive with a damaged start";
            let error = Error::new(ErrorKind::Damaged, message);
            self.inventory.gaps.add(error.at(0));
        }
    }

    /// Has a stream keep what may be the name of a runtime library, given a place within it.
    pub(super) fn keep_runtime_name(&mut self, at: u64) {
        if self.host.is_some() {
            self.runtime_name.keep_around(at, &mut self.input);
        }
    }

    /// Likewise for the table of the sections' names.
    pub(super) fn keep_section_names(&mut self, at: u64) {
        if self.host.is_some() {
            self.section_name.keep_around(at, &mut self.input);
        }
    }

    /// Has a stream keep the host's symbols, now that there is a module that they may name.
    #[cfg_attr(not(feature = "spirv"), allow(dead_code))]
    pub(super) fn keep_symbols(&mut self) {
        if let Some(host) = self.host
            && !self.keeps_symbols
        {
            host.keep_symbols(&mut self.input);
            self.keeps_symbols = true;
        }
    }

    /// The length of an image that does not state it. `find_end` is shown ever more bytes from
    /// `at`, until it finds the end in them. Looking at one byte costs it `per_byte`.
    ///
    /// A look that reaches far beyond the end is counted, or each of many starts could have the
    /// whole rest of the file looked at.
    pub(super) fn measure(
        &mut self,
        at: u64,
        per_byte: Work,
        mut find_end: impl FnMut(&[u8], Shown) -> Option<usize>,
    ) -> Result<u64, Error> {
        const FIRST_LOOK: u64 = 1 << 10;
        const GROWTH: u64 = 4;
        let context = self.context();
        let just_too_large = self.largest_image().saturating_add(1);

        let mut length = FIRST_LOOK.min(just_too_large);
        loop {
            let bytes = self.input.get(at, length);
            let at_hand = bytes.len() as u64;
            let shown = if at_hand < length {
                Shown::All
            } else {
                Shown::Part
            };
            let end = find_end(bytes, shown);

            let is_last_look = end.is_some() || shown == Shown::All || length == just_too_large;
            if is_last_look {
                let in_proportion = FIRST_LOOK.max(end.unwrap_or(0) as u64 * GROWTH);
                let wasted = at_hand.saturating_sub(in_proportion);
                context.budget.record_work(per_byte.times(wasted));
            }
            if let Some(end) = end {
                return Ok(end as u64);
            }

            context.check_held(at_hand).map_err(|error| error.at(at))?;
            if shown == Shown::All {
                let message = "the file ends inside an image";
                return Err(Error::new(ErrorKind::Truncated, message).at(at));
            }
            length = length.saturating_mul(GROWTH).min(just_too_large);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::fixture::Fixture;

    fn length_to_nul(fixture: &Fixture, file: &[u8]) -> Result<u64, ErrorKind> {
        let mut scanner = Scanner::new(fixture.context(), "input", Input::stream(file));
        let measured = scanner.measure(0, Work::SCANNED_BYTE, |bytes, _| memchr::memchr(0, bytes));
        measured.map_err(|error| error.kind())
    }

    fn long_string() -> Vec<u8> {
        [vec![b'x'; 300_000], vec![0]].concat()
    }

    #[test]
    fn an_end_is_found_beyond_the_first_look() {
        assert_eq!(length_to_nul(&Fixture::new(), &long_string()), Ok(300_000));
    }

    #[test]
    fn an_image_without_an_end_is_cut_short() {
        let measured = length_to_nul(&Fixture::new(), b"xxx");
        assert_eq!(measured, Err(ErrorKind::Truncated));
    }

    #[test]
    fn measuring_stops_at_the_largest_image() {
        let fixture = Fixture::limited(Limit::ImageSize, 100_000);
        let measured = length_to_nul(&fixture, &long_string());
        assert_eq!(measured, Err(ErrorKind::Limit));
    }

    #[test]
    fn a_look_far_beyond_the_end_is_counted() {
        let spends_the_budget = |end| {
            let fixture = Fixture::limited(Limit::Work, 0);
            let file = long_string();
            let mut scanner = Scanner::new(fixture.context(), "input", Input::memory(&file));
            let at_last = |_: &[u8], shown| (shown == Shown::All).then_some(end);
            scanner.measure(0, Work::SCANNED_BYTE, at_last).unwrap();
            fixture.context().budget.is_spent()
        };
        assert!(spends_the_budget(10));
        assert!(!spends_the_budget(200_000));
    }
}
