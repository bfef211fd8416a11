//! What one file has cost so far, across all of its nesting and threads.

use super::interrupt::Interrupt;
use super::work::Work;
use gpuport_core::{Error, Limit, Limits};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Each byte of the file may decompress to this many without counting against the limit.
/// Real libraries stay under 140.
pub(crate) const FREE_RATIO: u64 = 200;
/// Each byte of the file may cause this much overhead for free, so no size of an ordinary file
/// reaches the limit. It pays for xz within another archive.
const FREE_WORK: Work = Work::nanoseconds(250);
/// Likewise for memory. The kernels of the largest libraries take a fifth of their size.
const FREE_MEMORY_RATIO: u64 = 8;
/// The limit on false starts holds for each part of the file of this size.
const FALSE_STARTS_SPAN: u64 = 64 << 20;
const MILLISECOND: Work = Work::microseconds(1000);

/// Running totals. Once any is over its limit the budget is spent, and all further counting fails
/// with that first error.
#[derive(Default)]
pub(crate) struct Budget {
    limits: Limits,
    interrupt: Option<Interrupt>,
    source_bytes: AtomicU64,
    decoded_bytes: AtomicU64,
    modules: AtomicU64,
    members: AtomicU64,
    false_starts: AtomicU64,
    work_nanoseconds: AtomicU64,
    memory: AtomicU64,
    exceeded: OnceLock<Error>,
}

impl Budget {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    /// An interrupt spends the budget, since all long work asks about that.
    pub(crate) fn with_interrupt(self, interrupt: Option<Interrupt>) -> Self {
        Self { interrupt, ..self }
    }

    /// Records that the file has at least this many bytes, which allows it to cost more.
    pub(crate) fn allow_for_source(&self, length: u64) {
        self.source_bytes.fetch_max(length, Relaxed);
    }

    /// Counts bytes that come out of a decoder.
    pub(crate) fn count_decoded(&self, bytes: u64) -> Result<(), Error> {
        let free = self.source_length().saturating_mul(FREE_RATIO);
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

    /// Counts a magic number that started nothing. The search asks [`check`](Self::check) after
    /// each one, so the caller has nothing to handle.
    pub(crate) fn count_false_start(&self) {
        let spans = 1 + self.source_length() / FALSE_STARTS_SPAN;
        self.compare(Limit::FalseStarts, add(&self.false_starts, 1) / spans);
        self.record_work(Work::FALSE_START);
    }

    /// Counts overhead: all work that is not in proportion to the bytes read and decompressed.
    pub(crate) fn count_work(&self, work: Work) -> Result<(), Error> {
        self.record_work(work);
        self.check()
    }

    /// As [`count_work`](Self::count_work), for work that is done and whose result stands. The loop
    /// that goes on to more must ask [`check`](Self::check).
    pub(crate) fn record_work(&self, work: Work) {
        let free = FREE_WORK.times(self.source_length());
        let total = add(&self.work_nanoseconds, work.nanoseconds);
        let counted = total.saturating_sub(free.nanoseconds);
        self.compare(Limit::Work, counted.div_ceil(MILLISECOND.nanoseconds));
    }

    /// Counts bytes that stay in [memory](super::memory) after their part of the file was read.
    pub(crate) fn count_memory(&self, bytes: u64) -> Result<(), Error> {
        self.record_memory(bytes);
        self.check()
    }

    /// As [`record_work`](Self::record_work), for memory.
    pub(crate) fn record_memory(&self, bytes: u64) {
        self.compare_memory(add(&self.memory, bytes));
    }

    /// Fails unless this many more bytes fit in memory. They are for a moment, and are not counted.
    pub(crate) fn check_room_for(&self, bytes: u64) -> Result<(), Error> {
        self.compare_memory(self.memory.load(Relaxed).saturating_add(bytes));
        self.check()
    }

    /// Fails if the budget is spent.
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.exceeded.get() {
            Some(error) => Err(error.clone()),
            None => self.interrupt.as_ref().map_or(Ok(()), Interrupt::check),
        }
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.exceeded.get().is_some()
            || self.interrupt.as_ref().is_some_and(Interrupt::is_requested)
    }

    fn source_length(&self) -> u64 {
        self.source_bytes.load(Relaxed)
    }

    fn compare_memory(&self, total: u64) {
        let free = self.source_length().saturating_mul(FREE_MEMORY_RATIO);
        self.compare(Limit::Memory, total.saturating_sub(free));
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
        budget.count_false_start();
        assert!(!budget.is_spent());
        budget.count_false_start();
        assert!(budget.is_spent());
    }

    #[test]
    fn a_larger_file_may_have_more_false_starts() {
        let budget = budget(Limit::FalseStarts, 1);
        budget.allow_for_source(FALSE_STARTS_SPAN);
        budget.count_false_start();
        budget.count_false_start();
        assert!(!budget.is_spent());
    }

    #[test]
    fn each_source_byte_pays_for_some_work() {
        let budget = budget(Limit::Work, 0);
        budget.allow_for_source(10);
        assert!(budget.count_work(FREE_WORK.times(10)).is_ok());
        assert!(budget.count_work(Work::SCANNED_BYTE).is_err());
    }

    #[test]
    fn each_source_byte_pays_for_some_memory() {
        let budget = budget(Limit::Memory, 0);
        budget.allow_for_source(10);
        assert!(budget.count_memory(10 * FREE_MEMORY_RATIO).is_ok());
        assert!(budget.count_memory(1).is_err());
    }
}
