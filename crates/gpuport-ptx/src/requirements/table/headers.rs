//! The targets and versions that the table covers.

use super::tsv;
use gpuport_core::{CudaTarget, PtxVersion, Sm};
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::LazyLock;

const FILE: &str = include_str!("../../../data/headers.tsv");
const COLUMNS: &str = "directive\tvalues";

/// Plain targets, then those with `f`, then those with `a`.
pub(crate) static TARGETS: LazyLock<Axis<CudaTarget>> = LazyLock::new(|| Axis::load(".target"));
/// Oldest first.
pub(crate) static VERSIONS: LazyLock<Axis<PtxVersion>> = LazyLock::new(|| Axis::load(".version"));

/// Whether advice may name this target. The catalog's GPUs start with Fermi.
pub(crate) fn is_advisable_target(target: CudaTarget) -> bool {
    target.sm() >= Sm::new(20)
}

/// The values of one header directive, in the table's order.
pub(crate) struct Axis<T> {
    values: Vec<T>,
    /// Each value as the files spell it.
    names: Vec<&'static str>,
}

impl<T: Copy + PartialEq + FromStr> Axis<T> {
    fn load(directive: &str) -> Self {
        let row = tsv::rows_with_key(tsv::body(FILE, COLUMNS), directive).next();
        // An empty axis makes every answer unknown. The tests see that it does not come to that.
        row.and_then(Self::parse).unwrap_or(Self {
            values: Vec::new(),
            names: Vec::new(),
        })
    }

    fn parse(list: &'static str) -> Option<Self> {
        let names: Vec<&str> = list.split(' ').collect();
        let values = names.iter().map(|name| name.parse().ok());
        let values = values.collect::<Option<_>>()?;
        Some(Self { values, names })
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = T> {
        self.values.iter().copied()
    }

    pub(super) fn len(&self) -> usize {
        self.values.len()
    }

    pub(super) fn position(&self, value: T) -> Option<usize> {
        self.values.iter().position(|&each| each == value)
    }

    /// The positions of a range such as `sm_80-sm_121` or `7.0-9.5`.
    pub(super) fn positions(&self, range: &str) -> Option<RangeInclusive<usize>> {
        let position = |name| self.names.iter().position(|&each| each == name);
        let (first, last) = range.split_once('-')?;
        let positions = position(first)?..=position(last)?;
        (!positions.is_empty()).then_some(positions)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_has_one_well_formed_row_for_each_directive() {
        assert_eq!(tsv::body(FILE, COLUMNS).lines().count(), 2);
        assert_ne!(TARGETS.len(), 0);
        assert_ne!(VERSIONS.len(), 0);
    }

    #[test]
    fn versions_are_sorted_and_each_has_a_bit_in_a_gate() {
        assert!(VERSIONS.iter().is_sorted());
        assert!(VERSIONS.len() <= u64::BITS as usize);
    }

    #[test]
    fn one_bad_value_spoils_the_row() {
        assert!(Axis::<PtxVersion>::parse("7.0 seven 7.2").is_none());
    }

    #[test]
    fn a_range_needs_two_known_ends_in_order() {
        let axis = Axis::<PtxVersion>::parse("7.0 7.1 7.2").unwrap();
        assert_eq!(axis.positions("7.1-7.2"), Some(1..=2));
        assert_eq!(axis.positions("7.2-7.1"), None);
        assert_eq!(axis.positions("7.1-7.3"), None);
        assert_eq!(axis.positions("7.1"), None);
    }
}
