//! What one file has cost so far, across all of its nesting and threads.

use gpuport_core::{Error, Limit, Limits};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Each byte of the file may decompress to this many without counting against the limit.
/// Real libraries stay under 140.
const FREE_RATIO: u64 = 200;

/// Running totals. Once any is over its limit the budget is spent, and all further counting fails
/// with that first error.
#[derive(Default)]
pub(crate) struct Budget {
    limits: Limits,
    source_bytes: AtomicU64,
    decoded_bytes: AtomicU64,
    modules: AtomicU64,
    members: AtomicU64,
    false_starts: AtomicU64,
    exceeded: OnceLock<Error>,
}

impl Budget {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    /// Records that the file has at least this many bytes, which allows more to be decompressed.
    pub(crate) fn allow_for_source(&self, length: u64) {
        self.source_bytes.fetch_max(length, Relaxed);
    }

    /// Counts bytes that come out of a decoder.
    #[cfg_attr(not(any(feature = "archives", feature = "cuda")), allow(dead_code))]
    pub(crate) fn count_decoded(&self, bytes: u64) -> Result<(), Error> {
        let free = self.source_bytes.load(Relaxed).saturating_mul(FREE_RATIO);
        let total = add(&self.decoded_bytes, bytes);
        self.enforce(Limit::DecodedSize, total.saturating_sub(free))
    }

    /// Counts modules, images or kernels, which share one limit.
    pub(crate) fn count_modules(&self, count: u64) -> Result<(), Error> {
        self.enforce(Limit::Modules, add(&self.modules, count))
    }

    pub(crate) fn count_member(&self) -> Result<(), Error> {
        self.enforce(Limit::Members, add(&self.members, 1))
    }

    /// Counts magic numbers that started nothing. The search asks [`check`](Self::check) after each
    /// one, so the caller has nothing to handle.
    pub(crate) fn count_false_starts(&self, count: u64) {
        self.compare(Limit::FalseStarts, add(&self.false_starts, count));
    }

    /// Fails if the budget is spent.
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.exceeded.get() {
            Some(error) => Err(error.clone()),
            None => Ok(()),
        }
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.exceeded.get().is_some()
    }

    fn enforce(&self, limit: Limit, total: u64) -> Result<(), Error> {
        self.compare(limit, total);
        self.check()
    }

    fn compare(&self, limit: Limit, total: u64) {
        if let Err(error) = self.limits.check(limit, total) {
            self.exceeded.get_or_init(|| error);
        }
    }
}

/// Adds to a total, and gives the new total.
fn add(total: &AtomicU64, amount: u64) -> u64 {
    total.fetch_add(amount, Relaxed).saturating_add(amount)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn budget(limit: Limit, value: u64) -> Budget {
        Budget::new(Limits::default().with(limit, value))
    }

    #[test]
    fn a_total_may_reach_its_limit_but_not_pass_it() {
        let budget = budget(Limit::Modules, 5);
        assert!(budget.count_modules(5).is_ok());
        assert!(budget.count_modules(1).is_err());
    }

    #[test]
    fn once_spent_all_counting_fails_with_the_first_error() {
        let budget = budget(Limit::Members, 0);
        let first = budget.count_member().unwrap_err();
        assert_eq!(budget.count_modules(1), Err(first.clone()));
        assert_eq!(budget.check(), Err(first));
    }

    #[test]
    fn each_source_byte_decompresses_to_200_for_free() {
        let budget = budget(Limit::DecodedSize, 0);
        budget.allow_for_source(10);
        assert!(budget.count_decoded(2000).is_ok());
        assert!(budget.count_decoded(1).is_err());
    }

    #[test]
    fn too_many_false_starts_spend_the_budget() {
        let budget = budget(Limit::FalseStarts, 1);
        budget.count_false_starts(2);
        assert!(budget.is_spent());
    }
}
