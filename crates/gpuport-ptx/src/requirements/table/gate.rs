//! Gates: the sets of headers that allow something.

use super::headers::{TARGETS, VERSIONS};
use super::tsv;
use gpuport_core::{CudaTarget, PtxVersion};
use std::sync::OnceLock;

const FILE: &str = include_str!("../../../data/gates.tsv");
const COLUMNS: &str = "gate\tranges";
/// More than the file has rows.
const MAX_ROWS: usize = 256;

/// A row is parsed when it is first needed.
static PARSED: [OnceLock<Option<Gate>>; MAX_ROWS] = [const { OnceLock::new() }; MAX_ROWS];

/// A set of pairs of a target and a version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Gate {
    /// For each of `TARGETS`, a bit for each of `VERSIONS`.
    masks: Vec<u64>,
}

impl Gate {
    /// The gate that allows every header.
    pub(crate) fn open() -> Self {
        Self {
            masks: vec![u64::MAX; TARGETS.len()],
        }
    }

    /// The gate that allows none.
    pub(super) fn closed() -> Self {
        Self {
            masks: vec![0; TARGETS.len()],
        }
    }

    /// The table's gate of this number; `None` if its row is missing or malformed.
    pub(super) fn numbered(number: usize) -> Option<&'static Self> {
        let row = || tsv::rows(tsv::body(FILE, COLUMNS)).nth(number);
        let gate = PARSED
            .get(number)?
            .get_or_init(|| Self::parse_row(row()?, number));
        gate.as_ref()
    }

    fn parse_row(row: &str, number: usize) -> Option<Self> {
        let (stated_number, ranges) = row.split_once('\t')?;
        if stated_number.parse() != Ok(number) {
            return None;
        }
        Self::parse(ranges)
    }

    /// Reads ranges such as `sm_50-sm_75=8.0-9.5 sm_80-sm_121=7.0-9.5`.
    fn parse(ranges: &str) -> Option<Self> {
        let mut gate = Self::closed();
        for range in ranges.split(' ') {
            let (targets, versions) = range.split_once('=')?;
            let bits = VERSIONS.positions(versions)?;
            let allowed = bits.fold(0, |mask, bit| mask | (1 << bit));
            for mask in &mut gate.masks[TARGETS.positions(targets)?] {
                *mask |= allowed;
            }
        }
        Some(gate)
    }

    /// `None` for a target or version that the table does not cover.
    pub(crate) fn allows(&self, target: CudaTarget, version: PtxVersion) -> Option<bool> {
        Some(has_bit(self.mask(target)?, VERSIONS.position(version)?))
    }

    /// The versions that it allows with this target, oldest first.
    pub(crate) fn versions(&self, target: CudaTarget) -> impl Iterator<Item = PtxVersion> + use<> {
        let mask = self.mask(target).unwrap_or(0);
        // To keep the file short, a range may start before its target existed.
        let first = target.first_ptx_version();
        let numbered = VERSIONS.iter().enumerate();
        numbered
            .filter(move |&(bit, version)| has_bit(mask, bit) && Some(version) >= first)
            .map(|(_, version)| version)
    }

    /// Keeps only the headers that `other` allows too.
    pub(crate) fn intersect(&mut self, other: &Self) {
        for (mask, other) in self.masks.iter_mut().zip(&other.masks) {
            *mask &= other;
        }
    }

    /// Adds the headers that `other` allows.
    pub(super) fn unite(&mut self, other: &Self) {
        for (mask, other) in self.masks.iter_mut().zip(&other.masks) {
            *mask |= other;
        }
    }

    fn mask(&self, target: CudaTarget) -> Option<u64> {
        Some(self.masks[TARGETS.position(target)?])
    }
}

fn has_bit(mask: u64, bit: usize) -> bool {
    (mask >> bit) & 1 == 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allows(gate: &Gate, target: &str, version: &str) -> Option<bool> {
        gate.allows(target.parse().unwrap(), version.parse().unwrap())
    }

    fn versions(gate: &Gate, target: &str) -> Vec<String> {
        let versions = gate.versions(target.parse().unwrap());
        versions.map(|version| version.to_string()).collect()
    }

    #[test]
    fn every_row_of_the_file_is_well_formed() {
        let rows: Vec<&str> = tsv::rows(tsv::body(FILE, COLUMNS)).collect();
        assert!(!rows.is_empty(), "the column names are not {COLUMNS:?}");
        for (number, row) in rows.iter().enumerate() {
            assert!(Gate::numbered(number).is_some(), "{row}");
        }
    }

    #[test]
    fn a_malformed_row_is_refused_whole() {
        for row in [
            "1\tsm_80-sm_90=7.0-8.0",
            "0 sm_80-sm_90=7.0-8.0",
            "0\t",
            "0\tsm_80-sm_90=7.0-8.0 sm_100-sm_103",
            "0\tsm_80-sm_91=7.0-8.0",
        ] {
            assert_eq!(Gate::parse_row(row, 0), None, "{row}");
        }
    }

    #[test]
    fn a_range_includes_both_ends() {
        let gate = Gate::parse("sm_80-sm_86=7.1-7.3").unwrap();
        assert_eq!(allows(&gate, "sm_80", "7.1"), Some(true));
        assert_eq!(allows(&gate, "sm_86", "7.3"), Some(true));
        assert_eq!(allows(&gate, "sm_87", "7.3"), Some(false));
        assert_eq!(allows(&gate, "sm_86", "7.4"), Some(false));
    }

    #[test]
    fn a_header_from_the_future_has_no_answer() {
        assert_eq!(allows(&Gate::open(), "sm_990", "9.0"), None);
        assert_eq!(allows(&Gate::open(), "sm_90", "42.0"), None);
    }

    #[test]
    fn versions_start_no_earlier_than_the_target() {
        let gate = Gate::parse("sm_90-sm_90=2.0-8.0").unwrap();
        assert_eq!(versions(&gate, "sm_90"), ["7.8", "8.0"]);
    }

    #[test]
    fn gates_intersect_and_unite() {
        let mut gate = Gate::parse("sm_80-sm_80=7.0-7.2").unwrap();
        gate.intersect(&Gate::parse("sm_80-sm_80=7.2-7.4").unwrap());
        assert_eq!(versions(&gate, "sm_80"), ["7.2"]);

        gate.unite(&Gate::parse("sm_80-sm_80=8.0-8.0").unwrap());
        assert_eq!(versions(&gate, "sm_80"), ["7.2", "8.0"]);
    }
}
