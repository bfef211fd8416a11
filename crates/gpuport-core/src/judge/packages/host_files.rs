//! Decides which of a package's files count with what they need of the host.

use super::inference::Inference;
use super::layout::{Entry, Group};
use super::ledger::Ledger;
use crate::judge::host::verdict::HostVerdict;
use crate::judge::verdict::Verdict;
use indexmap::IndexMap;
use std::collections::HashSet;

/// A file, with what the machine makes of its needs.
#[derive(Clone, Copy)]
struct Judged<'j, 'a> {
    entry: &'j Entry<'a>,
    verdict: &'j HostVerdict<'a>,
}

fn judged_files<'j, 'a>(
    group: &'j Group<'a>,
    verdict: &'j Verdict<'a>,
) -> impl Iterator<Item = Judged<'j, 'a>> {
    let entries = group.entries.iter().chain(&group.host_entries);
    entries.filter_map(|entry| {
        let verdict = HostVerdict::at(entry.position, &verdict.hosts)?;
        Some(Judged { entry, verdict })
    })
}

pub(super) fn count_all<'j, 'a>(
    group: &'j Group<'a>,
    verdict: &'j Verdict<'a>,
    ledger: &mut Ledger<'j, 'a>,
) {
    for file in judged_files(group, verdict) {
        ledger.count_host_needs(file.entry, file.verdict);
    }
}

/// Counts the files that may be run. `set_aside` has the positions of those whose GPU code has
/// shown that they are not.
pub(super) fn count_those_that_run<'j, 'a>(
    group: &'j Group<'a>,
    verdict: &'j Verdict<'a>,
    set_aside: &HashSet<usize>,
    ledger: &mut Ledger<'j, 'a>,
) {
    let mut builds_by_pattern: IndexMap<&str, Vec<Judged<'j, 'a>>> = IndexMap::new();
    for file in judged_files(group, verdict) {
        let entry = file.entry;
        if entry.is_optional {
            ledger.leave_out_host_needs(entry, file.verdict, Inference::Optional);
        } else if file.verdict.compat.is_some() {
            // No program runs its kernels, but it does harm by being there.
            ledger.count_host_needs(entry, file.verdict);
        } else if set_aside.contains(&entry.position) {
            continue;
        } else if let Some(what) = entry.unused_as {
            ledger.leave_out_host_needs(entry, file.verdict, Inference::Unused(what));
        } else if let Some(pattern) = &entry.words.pattern {
            builds_by_pattern.entry(pattern).or_default().push(file);
        } else {
            ledger.count_host_needs(entry, file.verdict);
        }
    }

    for mut builds in builds_by_pattern.into_values() {
        builds.sort_by_cached_key(|build| build.verdict.standing());
        let best = builds.remove(0);
        ledger.count_host_needs(best.entry, best.verdict);
        for other in builds {
            ledger.leave_out_host_needs(other.entry, other.verdict, Inference::Alternative);
        }
    }
}
