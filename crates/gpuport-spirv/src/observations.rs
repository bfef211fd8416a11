//! Gathers observations, keeping only the most demanding of each kind.

use gpuport_core::{Extent, Observation, Observed};
use std::mem::discriminant;

#[derive(Clone, Debug, Default)]
pub(crate) struct Observations(Vec<Observation>);

impl Observations {
    /// For what is not counted.
    pub(crate) fn note(&mut self, what: Observed) {
        self.measure(what, Extent::Fixed(1));
    }

    /// Keeps the largest amount. An amount of 0 is within every limit, and is left out.
    pub(crate) fn measure(&mut self, what: Observed, amount: Extent) {
        if amount != Extent::Fixed(0) {
            self.merge(Observation { what, amount }, u64::max);
        }
    }

    /// Keeps the smallest alignment.
    pub(crate) fn align(&mut self, what: Observed, amount: Extent) {
        self.merge(Observation { what, amount }, u64::min);
    }

    /// For a value that the shader may compute at run time, in which case `computed` is noted.
    pub(crate) fn measure_or_note(&mut self, what: Observed, amount: Extent, computed: Observed) {
        match amount {
            Extent::Unknown => self.note(computed),
            _ => self.measure(what, amount),
        }
    }

    /// Only equally certain amounts are merged, so that a small one that can be specialized does
    /// not cast doubt on a large one that is fixed.
    fn merge(&mut self, new: Observation, choose: fn(u64, u64) -> u64) {
        let is_alike = |known: &&mut Observation| {
            known.what == new.what && discriminant(&known.amount) == discriminant(&new.amount)
        };
        match self.0.iter_mut().find(is_alike) {
            Some(known) => known.amount = known.amount.combine(new.amount, choose),
            None => self.0.push(new),
        }
    }

    pub(crate) fn has(&self, what: Observed) -> bool {
        self.0.iter().any(|each| each.what == what)
    }

    /// Says whether it was there.
    pub(crate) fn remove(&mut self, what: Observed) -> bool {
        let had = self.has(what);
        self.0.retain(|each| each.what != what);
        had
    }

    pub(crate) fn into_vec(self) -> Vec<Observation> {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::Extent::{Default, Fixed};

    #[test]
    fn the_largest_amount_of_each_certainty_is_kept() {
        let mut found = Observations::default();
        for amount in [Fixed(3), Default(1), Fixed(9), Fixed(0), Fixed(4)] {
            found.measure(Observed::Payload, amount);
        }

        let amounts = Vec::from_iter(found.into_vec().iter().map(|each| each.amount));
        assert_eq!(amounts, [Fixed(9), Default(1)]);
    }
}
