//! Recognises code that comes as one set of modules for each GPU.
//!
//! A *set* is the modules that have the same list of targets. A library with 40 modules for sm_80
//! and 40 for sm_90 has two sets on purpose. One with 80 for sm_90 and a single one for sm_80 has
//! a stale object file.

use super::member::Member;
use crate::model::target::Target;
use indexmap::IndexMap;
use std::collections::{BTreeSet, HashMap};

/// This many different lists of targets are no accident of an incremental build.
const DELIBERATE_SET_COUNT: usize = 3;

/// Two sets are twins only if each has this many modules.
const SMALLEST_TWIN: usize = 3;

/// A GPU's own machine code is a set unless the largest set is this many times as large.
const MACHINE_CODE_RATIO: usize = 20;

/// The same for a GPU that gets only PTX, which runs on any later GPU and so proves little.
const PTX_RATIO: usize = 2;

/// How many modules each set has, largest first.
fn set_sizes<'m, 'j: 'm, 'a: 'j>(members: impl Iterator<Item = &'m Member<'j, 'a>>) -> Vec<usize> {
    let mut counts: IndexMap<&BTreeSet<Target>, usize> = IndexMap::new();
    for member in members {
        *counts.entry(&member.reach.targets).or_default() += 1;
    }
    let mut sizes: Vec<usize> = counts.into_values().collect();
    sizes.sort_unstable_by(|a, b| b.cmp(a));
    sizes
}

fn machine_code_set_sizes(members: &[&Member<'_, '_>]) -> Vec<usize> {
    set_sizes(
        members
            .iter()
            .copied()
            .filter(|member| member.reach.has_machine_code),
    )
}

/// How many different lists of targets the machine code has.
pub(super) fn count(members: &[&Member<'_, '_>]) -> usize {
    machine_code_set_sizes(members).len()
}

pub(super) fn are_many(members: &[&Member<'_, '_>]) -> bool {
    count(members) >= DELIBERATE_SET_COUNT
}

/// Whether modules that are each for one generation were built so on purpose.
pub(super) fn are_deliberate(members: &[&Member<'_, '_>]) -> bool {
    let sizes = machine_code_set_sizes(members);
    let [largest, second, ..] = sizes[..] else {
        return false;
    };

    let are_twins = second >= SMALLEST_TWIN && 2 * second >= largest;
    // Single modules are sets only where `a` or `f` targets show that someone chose them.
    let has_pinned = members.iter().any(|member| member.reach.is_pinned);
    let is_substantial = |&&size: &&usize| 4 * size >= largest && (size > 1 || has_pinned);
    let substantial_count = sizes.iter().filter(is_substantial).count();

    are_twins || substantial_count >= DELIBERATE_SET_COUNT || repeats_a_kernel(members)
}

/// Whether the GPU has modules in a number like other GPUs'.
pub(super) fn include_gpu(members: &[&Member<'_, '_>]) -> bool {
    let largest = set_sizes(members.iter().copied())
        .first()
        .copied()
        .unwrap_or(0);
    let count = members.iter().filter(|member| member.is_for_gpu()).count();
    let ratio = if has_machine_code_for_gpu(members) {
        MACHINE_CODE_RATIO
    } else {
        PTX_RATIO
    };
    count * ratio > largest
}

pub(super) fn has_machine_code_for_gpu(members: &[&Member<'_, '_>]) -> bool {
    members
        .iter()
        .any(|member| member.is_for_gpu() && member.reach.has_machine_code)
}

/// Whether one kernel is in modules of different targets.
fn repeats_a_kernel(members: &[&Member<'_, '_>]) -> bool {
    let mut first_targets = HashMap::new();
    for member in members {
        if let Some(kernel) = member.module.example_kernel() {
            let targets = &member.reach.targets;
            if *first_targets.entry(kernel).or_insert(targets) != targets {
                return true;
            }
        }
    }
    false
}
