//! Finding which package of a new build stands for which package of an old one.

use gpuport_core::{File, Package, Statement};
use indexmap::IndexMap;
use std::collections::{HashMap, HashSet, VecDeque};

/// A package in the old build, the new one, or both. They are paired by name.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PackagePair<'a> {
    /// The old package.
    pub old: Option<&'a Package>,
    /// The new package.
    pub new: Option<&'a Package>,
}

/// Where to look for the counterpart of a file or a kernel: in one package that both builds have,
/// or among all that is left.
///
/// What is left is the files outside any package, and packages that were added, removed or
/// renamed, such as `nvidia-cublas-cu12` to `nvidia-cublas`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Realm {
    /// The position of the pair.
    Package(usize),
    Rest,
}

/// The packages of two builds, with or without GPU code.
pub(super) struct Packages<'a> {
    pairs: Vec<PackagePair<'a>>,
    old_realms: HashMap<&'a Package, Realm>,
    new_realms: HashMap<&'a Package, Realm>,
}

impl<'a> Packages<'a> {
    /// Several copies of one package are paired in order.
    pub(super) fn pair(old: &'a Statement, new: &'a Statement) -> Self {
        let mut waiting: IndexMap<String, VecDeque<&Package>> = IndexMap::new();
        for package in new.packages() {
            let copies = waiting.entry(package.normalized_name()).or_default();
            copies.push_back(package);
        }

        let mut packages = Self {
            pairs: Vec::new(),
            old_realms: HashMap::new(),
            new_realms: HashMap::new(),
        };
        for old in old.packages() {
            let copies = waiting.get_mut(&old.normalized_name());
            packages.add(Some(old), copies.and_then(VecDeque::pop_front));
        }
        for new in waiting.into_values().flatten() {
            packages.add(None, Some(new));
        }
        packages
    }

    fn add(&mut self, old: Option<&'a Package>, new: Option<&'a Package>) {
        if let (Some(old), Some(new)) = (old, new) {
            let realm = Realm::Package(self.pairs.len());
            self.old_realms.insert(old, realm);
            self.new_realms.insert(new, realm);
        }
        self.pairs.push(PackagePair { old, new });
    }

    pub(super) fn realm_of_old(&self, file: &File) -> Realm {
        realm_in(&self.old_realms, file)
    }

    pub(super) fn realm_of_new(&self, file: &File) -> Realm {
        realm_in(&self.new_realms, file)
    }

    /// The new release of a package that both builds have.
    pub(super) fn new_package(&self, realm: Realm) -> Option<&'a Package> {
        match realm {
            Realm::Package(position) => self.pairs.get(position)?.new,
            Realm::Rest => None,
        }
    }

    /// The pairs in which either package has or compiles GPU code, or has a part that could not be
    /// read.
    pub(super) fn with_gpu_code(&self, old: &Statement, new: &Statement) -> Vec<PackagePair<'a>> {
        let mut with_files: HashSet<&Package> = HashSet::new();
        for statement in [old, new] {
            let needs = statement.host_needs();
            let compilers = needs.compilers().map(|compiler| compiler.file());
            let files = statement.files().iter().chain(compilers);
            with_files.extend(files.filter_map(File::package));
        }
        let has_files = |package: Option<&Package>| package.is_some_and(|p| with_files.contains(p));

        let pairs = self.pairs.iter().copied();
        pairs
            .filter(|pair| has_files(pair.old) || has_files(pair.new))
            .collect()
    }
}

fn realm_in(realms: &HashMap<&Package, Realm>, file: &File) -> Realm {
    let realm = file.package().and_then(|package| realms.get(package));
    realm.copied().unwrap_or(Realm::Rest)
}
