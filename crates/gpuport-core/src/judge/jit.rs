//! Estimates what it costs the CUDA driver to compile PTX.
//!
//! The figures were fitted to a driver's times; `docs/first-start.md` has the method.

use super::jit_settings::JitCache;
use crate::model::image::{Image, InstructionCounts};
use std::time::Duration;

/// Starting the compiler, whatever it is given.
const SECONDS_TO_START: f64 = 0.02;
const SECONDS_OF_BYTE: f64 = 2.6e-6;
const SECONDS_OF_INSTRUCTION: f64 = 53e-6;
// What these kinds of instruction take beyond that.
const SECONDS_OF_MATRIX: f64 = 1140e-6;
const SECONDS_OF_DIVISION: f64 = 1290e-6;
const SECONDS_OF_BRANCH: f64 = 230e-6;
const SECONDS_OF_MULTIPLICATION: f64 = 160e-6;

/// An entry of the cache holds the PTX and the machine code that was made from it.
const CACHE_BYTES_OF_BYTE: f64 = 1.6;

/// What it takes the driver to compile some modules' PTX, if all of them are used.
///
/// Times and sizes of the cache are estimates. They come from the instructions of PTX that was
/// [read in full](crate::Depth::Full), and from the size of any other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct JitCost {
    /// How many modules it compiles.
    pub modules: usize,
    /// The bytes of their PTX, decompressed.
    pub ptx_bytes: u64,
    /// The time for all of them, on one core of a server.
    pub time: Duration,
    /// The longest that a program waits at once: for one module, or for all units of one link.
    pub longest_pause: Duration,
    /// The bytes that the results take in the driver's cache.
    pub cache_bytes: u64,
    /// The part of `time` that is for modules which a selective library loads on demand.
    on_demand_time: Duration,
}

impl JitCost {
    pub(super) fn of_ptx(image: &Image) -> Self {
        let bytes = image.size() as f64;
        let work = match image.instruction_counts() {
            Some(counts) => seconds_for(counts),
            None => bytes * SECONDS_OF_BYTE,
        };
        let time = Duration::from_secs_f64(SECONDS_TO_START + work);
        Self {
            modules: 1,
            ptx_bytes: image.size(),
            time,
            longest_pause: time,
            cache_bytes: (bytes * CACHE_BYTES_OF_BYTE) as u64,
            on_demand_time: Duration::ZERO,
        }
    }

    /// The same work, for modules that are loaded on demand.
    pub(super) fn on_demand(self) -> Self {
        Self {
            on_demand_time: self.time,
            ..self
        }
    }

    /// The cost of compiling both, at different moments.
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            modules: self.modules + other.modules,
            ptx_bytes: self.ptx_bytes.saturating_add(other.ptx_bytes),
            time: self.time.saturating_add(other.time),
            longest_pause: self.longest_pause.max(other.longest_pause),
            cache_bytes: self.cache_bytes.saturating_add(other.cache_bytes),
            on_demand_time: self.on_demand_time.saturating_add(other.on_demand_time),
        }
    }

    /// The same work with no break in it.
    pub(super) fn at_once(self) -> Self {
        Self {
            longest_pause: self.time,
            ..self
        }
    }

    /// The time without the modules that a [selective](crate::Environment::with_selective) library
    /// loads on demand, but no less than the longest pause. cuFFT has thousands of those, and a
    /// program uses a handful.
    pub fn likely_time(self) -> Duration {
        let others = self.time.saturating_sub(self.on_demand_time);
        others.max(self.longest_pause)
    }

    /// Whether the cache keeps all results, so that a second start compiles nothing.
    pub fn fits(self, cache: &JitCache) -> bool {
        match cache {
            JitCache::Holds(bytes) => self.cache_bytes <= *bytes,
            JitCache::Disabled | JitCache::Unwritable(_) => self.modules == 0,
        }
    }
}

fn seconds_for(counts: InstructionCounts) -> f64 {
    counts.all as f64 * SECONDS_OF_INSTRUCTION
        + counts.matrix as f64 * SECONDS_OF_MATRIX
        + counts.division as f64 * SECONDS_OF_DIVISION
        + counts.branch as f64 * SECONDS_OF_BRANCH
        + counts.multiplication as f64 * SECONDS_OF_MULTIPLICATION
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(seconds: u64, cache_bytes: u64) -> JitCost {
        JitCost {
            modules: 1,
            ptx_bytes: 1,
            time: Duration::from_secs(seconds),
            longest_pause: Duration::from_secs(seconds),
            cache_bytes,
            on_demand_time: Duration::ZERO,
        }
    }

    #[test]
    fn times_add_up_and_pauses_do_not() {
        let both = cost(2, 0).plus(cost(3, 0));
        assert_eq!(both.time.as_secs(), 5);
        assert_eq!(both.longest_pause.as_secs(), 3);
        assert_eq!(both.at_once().longest_pause.as_secs(), 5);
    }

    #[test]
    fn modules_on_demand_add_to_the_likely_time_only_by_their_longest_pause() {
        let on_demand = cost(2, 0).plus(cost(3, 0)).on_demand();
        assert_eq!(on_demand.likely_time().as_secs(), 3);
        assert_eq!(on_demand.plus(cost(9, 0)).likely_time().as_secs(), 9);
    }

    #[test]
    fn all_entries_must_fit_together() {
        let cache = JitCache::Holds(100);
        assert!(cost(1, 60).fits(&cache));
        assert!(!cost(1, 60).plus(cost(1, 60)).fits(&cache));
    }

    #[test]
    fn only_nothing_fits_a_cache_that_is_off() {
        assert!(JitCost::default().fits(&JitCache::Disabled));
        assert!(!cost(1, 1).fits(&JitCache::Disabled));
    }
}
