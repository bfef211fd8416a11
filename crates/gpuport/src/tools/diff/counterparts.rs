//! Which of the judge's packages in a new build stands for which in an old one.
//!
//! The judge gives a status to each package, and to files outside any. Packages of one name belong
//! together, and the others go by their files.

use super::files::Pair;
use super::packages::{Packages, Realm};
use gpuport_core::{Assessment, File, Package};
use std::collections::HashMap;

/// Positions are those in [`Assessment::packages`], which are the same on every GPU.
pub(super) struct Counterparts<'a> {
    old_of_new: Vec<Option<usize>>,
    is_old_paired: Vec<bool>,
    /// For each old package, the package of its name in the new build.
    new_releases: Vec<Option<&'a Package>>,
}

impl<'a> Counterparts<'a> {
    pub(super) fn find(
        old: &Assessment<'a>,
        new: &Assessment<'a>,
        packages: &Packages<'a>,
        files: &[Pair<'a>],
    ) -> Self {
        let old_realms = realms_of(old, |file| packages.realm_of_old(file));
        let new_realms = realms_of(new, |file| packages.realm_of_new(file));
        let new_releases = old_realms.iter().map(|&realm| packages.new_package(realm));
        let mut counterparts = Self {
            old_of_new: vec![None; new_realms.len()],
            is_old_paired: vec![false; old_realms.len()],
            new_releases: new_releases.collect(),
        };

        let old_of_realm: HashMap<Realm, usize> = old_realms.into_iter().zip(0..).collect();
        for (position, realm) in new_realms.iter().enumerate() {
            if *realm != Realm::Rest
                && let Some(&old) = old_of_realm.get(realm)
            {
                counterparts.join(old, position);
            }
        }

        let old_positions = positions_by_file(old);
        let new_positions = positions_by_file(new);
        for pair in files {
            let old = pair
                .old
                .and_then(|file| old_positions.get(&std::ptr::from_ref(file)));
            let new = pair
                .new
                .and_then(|file| new_positions.get(&std::ptr::from_ref(file)));
            if let (Some(&old), Some(&new)) = (old, new) {
                counterparts.join(old, new);
            }
        }
        counterparts
    }

    /// Several new ones can stand for one old one, as the files of an unpacked wheel do for it.
    fn join(&mut self, old: usize, new: usize) {
        self.old_of_new[new].get_or_insert(old);
        self.is_old_paired[old] = true;
    }

    pub(super) fn old_of(&self, new: usize) -> Option<usize> {
        self.old_of_new[new]
    }

    pub(super) fn has_new(&self, old: usize) -> bool {
        self.is_old_paired[old]
    }

    /// The new release of an old package, if that has nothing left for the judge.
    pub(super) fn release_without_code(&self, old: usize) -> Option<&'a Package> {
        if self.has_new(old) {
            return None;
        }
        self.new_releases[old]
    }
}

fn realms_of(build: &Assessment<'_>, realm_of: impl Fn(&File) -> Realm) -> Vec<Realm> {
    let first_files = build
        .packages()
        .iter()
        .map(|package| package.files().first());
    first_files
        .map(|file| file.map_or(Realm::Rest, |file| realm_of(file)))
        .collect()
}

fn positions_by_file(build: &Assessment<'_>) -> HashMap<*const File, usize> {
    let mut positions = HashMap::new();
    for (position, package) in build.packages().iter().enumerate() {
        for &file in package.files() {
            positions.insert(std::ptr::from_ref(file), position);
        }
    }
    positions
}
