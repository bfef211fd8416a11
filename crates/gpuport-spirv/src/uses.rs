//! What some code does that depends on the entry point that runs it.

use crate::atomics::AtomicFeature;
use gpuport_core::{Observed, Usage};
use std::collections::BTreeSet;

#[derive(Default)]
pub(crate) struct Uses {
    pub(crate) usages: BTreeSet<Usage>,
    pub(crate) atomic_features: BTreeSet<AtomicFeature>,
    /// What only some stages may do.
    pub(crate) operations: BTreeSet<Observed>,
    /// Bit `n` is set if it emits vertices to stream `n`.
    pub(crate) streams: u32,
}

impl Uses {
    pub(crate) fn add_all(&mut self, other: &Self) {
        self.usages.extend(&other.usages);
        self.atomic_features.extend(&other.atomic_features);
        self.operations.extend(&other.operations);
        self.streams |= other.streams;
    }

    /// Moves all out, unless there is nothing.
    #[inline]
    pub(crate) fn take(&mut self) -> Option<Box<Self>> {
        let is_empty = self.len() == 0 && self.streams == 0;
        (!is_empty).then(|| Box::new(std::mem::take(self)))
    }

    /// How much work it is to add it to another.
    pub(crate) fn len(&self) -> usize {
        self.usages.len() + self.atomic_features.len() + self.operations.len()
    }
}
