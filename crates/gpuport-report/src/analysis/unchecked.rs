//! What could still stop a module from loading, and was not looked at.

use gpuport::Verdict;
use indexmap::IndexSet;

/// What some verdicts left out, each thing once.
#[derive(Debug, Default)]
pub(crate) struct Unchecked {
    /// What reading the chosen images in full would check.
    pub(crate) unread: IndexSet<&'static str>,
    /// What the description of a device cannot answer.
    pub(crate) unanswerable: IndexSet<&'static str>,
}

impl Unchecked {
    pub(crate) fn add(&mut self, verdict: &Verdict<'_>) {
        let things = verdict.not_checked();
        if verdict.is_shallow() {
            self.unread.extend(things);
        } else {
            self.unanswerable.extend(things);
        }
    }

    pub(crate) fn all(&self) -> Vec<&'static str> {
        self.unread.union(&self.unanswerable).copied().collect()
    }
}
