//! Parses JSON from an input, within the budget.

use super::budget::Budget;
use super::work::Work;
use serde_json::Value;

/// Building one value of the tree, and dropping it again.
const WORK_PER_VALUE: Work = Work::nanoseconds(100);
const MEMORY_PER_VALUE: u64 = 64;
/// An object with a single member takes a whole node of a B-tree.
const MEMORY_PER_OBJECT: u64 = 640;

/// `None` if the text is not JSON, or the budget does not allow for its tree.
///
/// `[0,0,0]` grows sixteenfold as a tree, so the values are counted before any is built.
pub(crate) fn parse(budget: &Budget, text: &[u8]) -> Option<Value> {
    let values = memchr::memchr2_iter(b',', b'[', text).count() as u64;
    let objects = memchr::memchr_iter(b'{', text).count() as u64;
    budget.record_work(Work::SCANNED_BYTE.times(text.len() as u64));
    budget.record_work(WORK_PER_VALUE.times(values + objects));

    let tree = values * MEMORY_PER_VALUE + objects * MEMORY_PER_OBJECT;
    budget.check_room_for(tree).ok()?;
    serde_json::from_slice(text).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::{Limit, Limits};

    #[test]
    fn a_tree_that_would_not_fit_is_not_built() {
        let budget = Budget::new(Limits::default().with(Limit::Memory, 1000));
        assert!(parse(&budget, b"[0,0]").is_some());

        let long = format!("[{}0]", "0,".repeat(100));
        assert!(parse(&budget, long.as_bytes()).is_none());
        assert!(budget.is_spent());
    }
}
