//! The table that `cargo xtask ptx-table` derives from ptxas. Its format is described at its top.

use gpuport_core::{CudaTarget, PtxVersion};
use std::{collections::HashMap, sync::LazyLock};

/// For each target of the table, the versions that allow something, as a bit for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Gate(Vec<u64>);

#[derive(Default)]
pub(super) struct Table {
    pub(super) targets: Vec<CudaTarget>,
    pub(super) versions: Vec<PtxVersion>,
    gates: Vec<&'static str>,
    /// For each opcode, its patterns with their gates. They are matched as text, so a run pays for what it uses.
    patterns: HashMap<&'static str, Vec<(&'static str, usize)>>,
}

pub(super) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for line in include_str!("../../data/requirements.tsv").lines() {
        let Some((first, rest)) = line.split_once('\t') else {
            continue;
        };
        match (first, rest.split_once('\t')) {
            ("=targets", _) => table.targets = rest.split(' ').flat_map(str::parse).collect(),
            ("=versions", _) => table.versions = rest.split(' ').flat_map(str::parse).collect(),
            ("=gate", Some((_, ranges))) => table.gates.push(ranges),
            (opcode, Some((gate, pattern))) => {
                table
                    .patterns
                    .entry(opcode)
                    .or_default()
                    .extend(gate.parse().ok().map(|gate| (pattern, gate)));
            }
            _ => {}
        }
    }
    table
});

/// Each word must fill its own slot, and each slot without an empty choice must be filled.
fn matches(pattern: &str, words: &[String]) -> bool {
    let mut filled = 0;
    for slot in pattern.split_terminator(' ') {
        match slot
            .split('|')
            .filter(|choice| words.iter().any(|word| word == choice))
            .count()
        {
            0 if slot.starts_with('|') => {}
            1 => filled += 1,
            _ => return false,
        }
    }
    filled == words.len()
}

impl Table {
    pub(super) fn gate_of(&self, opcode: &str, words: &[String]) -> Option<Gate> {
        let &(_, index) = self
            .patterns
            .get(opcode)?
            .iter()
            .find(|(pattern, _)| matches(pattern, words))?;
        self.gate(index)
    }

    /// Where any form of the opcode is allowed.
    pub(super) fn widest_gate_of(&self, opcode: &str) -> Option<Gate> {
        let indices: std::collections::BTreeSet<usize> = self
            .patterns
            .get(opcode)?
            .iter()
            .map(|&(_, gate)| gate)
            .collect();
        let gates = indices.into_iter().filter_map(|index| self.gate(index));
        gates.reduce(|all, next| Gate(all.0.iter().zip(next.0).map(|(a, b)| a | b).collect()))
    }

    /// Reads ranges such as `sm_80-sm_121=7.0-9.5`.
    fn gate(&self, index: usize) -> Option<Gate> {
        fn positions<T: std::str::FromStr + PartialEq>(
            range: &str,
            all: &[T],
        ) -> Option<std::ops::RangeInclusive<usize>> {
            let position = |name: &str| {
                name.parse()
                    .ok()
                    .and_then(|value: T| all.iter().position(|each| *each == value))
            };
            let (first, last) = range.split_once('-')?;
            Some(position(first)?..=position(last)?)
        }
        let mut masks = vec![0; self.targets.len()];
        for (targets, versions) in self
            .gates
            .get(index)?
            .split(' ')
            .filter_map(|range| range.split_once('='))
        {
            let mask = positions(versions, &self.versions)?.fold(0, |mask, bit| mask | 1 << bit);
            masks[positions(targets, &self.targets)?]
                .iter_mut()
                .for_each(|each| *each |= mask);
        }
        Some(Gate(masks))
    }
}

impl Gate {
    fn mask(&self, target: CudaTarget) -> Option<u64> {
        TABLE
            .targets
            .iter()
            .position(|&known| known == target)
            .map(|index| self.0[index])
    }

    /// `None` for a target or version that was not probed.
    pub(super) fn allows(&self, target: CudaTarget, version: PtxVersion) -> Option<bool> {
        let bit = TABLE.versions.iter().position(|&known| known == version)?;
        Some(self.mask(target)? >> bit & 1 == 1)
    }

    /// The versions that allow it under this target, oldest first.
    pub(super) fn versions(&self, target: CudaTarget) -> impl Iterator<Item = PtxVersion> + use<> {
        let (mask, first) = (self.mask(target).unwrap_or(0), target.first_ptx_version());
        let allowed = TABLE
            .versions
            .iter()
            .enumerate()
            .filter(move |&(bit, &v)| mask >> bit & 1 == 1 && Some(v) >= first);
        allowed.map(|(_, &version)| version)
    }

    pub(super) fn and(self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    pub(super) fn open() -> Self {
        Self(vec![u64::MAX; TABLE.targets.len()])
    }
}
