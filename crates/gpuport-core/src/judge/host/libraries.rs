//! Compares the GPU libraries that a file needs with those in the input.

use super::providers::{Provider, Providers};
use crate::catalog::gpu_libraries::{LibraryName, Suite};
use crate::judge::host_cause::{HostCause, Imports};
use crate::model::file::File;
use crate::model::linkage::{Linkage, Symbol};
use crate::model::target::Api;

/// Each module of the file takes on every mismatch as a reason, so their number is bounded.
const MAX_MISMATCHES: usize = 8;

/// Why a library of the input does not serve a file.
#[derive(Clone, Debug)]
pub(super) struct Mismatch {
    /// The kind of driver that the library is for.
    pub(super) api: Api,
    pub(super) cause: HostCause,
}

/// How the libraries that one file needs compare.
#[derive(Default)]
pub(super) struct Comparison {
    pub(super) mismatches: Vec<Mismatch>,
    /// The names of those that are not in the input, or whose exports could not be read.
    pub(super) unchecked: Vec<String>,
}

pub(super) fn compare(file: &File, linkage: &Linkage, providers: &Providers<'_>) -> Comparison {
    let mut user = User {
        file,
        linkage,
        providers,
        suites_seen: Vec::new(),
        comparison: Comparison::default(),
    };
    for needed in &linkage.needed {
        user.compare(&needed.name, &needed.symbols);
    }
    if let Some(part) = Provider::of(file).and_then(|own| own.name.part()) {
        user.compare(&part, &[]);
    }
    user.comparison.mismatches.truncate(MAX_MISMATCHES);
    user.comparison
}

/// A file that needs libraries.
struct User<'u, 'a> {
    file: &'u File,
    linkage: &'u Linkage,
    providers: &'u Providers<'a>,
    suites_seen: Vec<&'static Suite>,
    comparison: Comparison,
}

impl<'u> User<'u, '_> {
    fn compare(&mut self, name: &str, symbols: &[Symbol]) {
        let Some(needed) = LibraryName::parse(name).filter(|name| !name.is_driver()) else {
            return;
        };

        let unbound = self.take_unbound_imports(needed.suite);
        let candidates = self.providers.candidates(self.file, name);
        let is_readable = |each: &&Provider<'_>| each.linkage.has_known_exports();
        let can_compare = !candidates.is_empty() && candidates.iter().all(is_readable);
        let cause = if can_compare {
            self.missing_symbols(&needed, symbols, &unbound, &candidates)
        } else if candidates.is_empty() {
            self.other_version(&needed)
        } else {
            None
        };

        let api = needed.suite.api;
        match cause {
            Some(cause) => self.comparison.mismatches.push(Mismatch { api, cause }),
            None if !can_compare => self.comparison.unchecked.push(name.to_owned()),
            None => {}
        }
    }

    /// The imports that belong to a suite by their prefix. Its first needed library gets them all.
    fn take_unbound_imports(&mut self, suite: &'static Suite) -> Vec<&'u str> {
        if self.suites_seen.contains(&suite) {
            return Vec::new();
        }
        self.suites_seen.push(suite);

        let unbound = self.linkage.unbound.iter().map(String::as_str);
        unbound
            .filter(|name| suite.claims(name.as_bytes()))
            .collect()
    }

    /// Which copy the loader takes is not known, so it is a mismatch only if none would do.
    fn missing_symbols(
        &self,
        needed: &LibraryName<'_>,
        symbols: &[Symbol],
        unbound: &[&str],
        candidates: &[&Provider<'_>],
    ) -> Option<HostCause> {
        let missing_in = |provider: &Provider<'_>| {
            let library = provider.linkage;
            let bound = symbols
                .iter()
                .filter(|symbol| !library.exports(&symbol.name, symbol.version.as_deref()))
                .map(|symbol| symbol.name.as_str());
            let unbound = unbound
                .iter()
                .copied()
                .filter(|name| !library.exports(name, None));
            Imports::of(bound.chain(unbound))
        };

        let (first, others) = candidates.split_first()?;
        if others.iter().any(|other| missing_in(other).is_none()) {
            return None;
        }
        Some(HostCause::LibraryLacksSymbols {
            symbols: missing_in(first)?,
            library: needed.text.to_owned(),
            provider: first.origin(),
            binding: self.linkage.binding,
        })
    }

    /// The cause, if the input has the library's suite, and only in other versions.
    fn other_version(&self, needed: &LibraryName<'_>) -> Option<HostCause> {
        if needed.is_private {
            return None;
        }
        let members = self.providers.of_suite(self.file, needed.suite);
        let is_other_version = |member: &&Provider<'_>| member.name.is_other_version_than(needed);
        if !members.iter().all(is_other_version) {
            return None;
        }

        // Name the same library if it is there, and else the suite's main one.
        let distance =
            |member: &&&Provider<'_>| (member.name.stem != needed.stem, member.name.stem.len());
        let present = members.iter().min_by_key(distance)?;
        Some(HostCause::OtherLibraryVersion {
            needed: needed.text.to_owned(),
            present: present.name.text.to_owned(),
            provider: present.origin(),
        })
    }
}
