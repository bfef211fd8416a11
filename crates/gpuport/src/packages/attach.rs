//! The last step of reading: gives each file its package, and makes the statement.

use super::description::Description;
use super::manifest::Manifest;
use crate::read::found::{ArchiveSize, Found, LinkedRuntime};
use gpuport_core::{Package, Runtime, Statement, member_path};
use indexmap::IndexMap;
use std::collections::HashMap;
use std::mem::discriminant;
use std::sync::Arc;

/// Everything is sorted first, so the statement does not depend on the order of reading.
/// `input` is the path or name that the caller gave.
pub(crate) fn attach(found: Found, input: &str) -> Statement {
    let mut owners = Owners::default();
    let mut packages = Vec::new();
    for located in merge(found.manifests) {
        owners.add(&located, packages.len());
        let mut package = located.description.package;
        package.location = located.root;
        packages.push(package);
    }
    add_archive_sizes(&mut packages, &found.archive_sizes);
    add_runtimes(&mut packages, &owners, found.linked_runtimes);
    let packages: Vec<_> = packages.into_iter().map(Arc::new).collect();

    let mut files = found.files;
    files.sort_by(|a, b| a.path().cmp(b.path()));
    let files = files.into_iter().map(|file| file.with_input(input));
    let files = files.map(|file| match owners.of(file.path()) {
        Some(index) => file.with_package(packages[index].clone()),
        None => file,
    });
    Statement::new(files.collect(), packages)
}

/// A package with all of its metadata files merged.
#[derive(Default)]
struct Located {
    root: String,
    description: Description,
}

fn merge(mut manifests: Vec<Manifest>) -> impl Iterator<Item = Located> {
    manifests.sort_by(|a, b| a.path.cmp(&b.path));
    let mut by_key: IndexMap<String, Located> = IndexMap::new();
    for manifest in manifests {
        let located = by_key
            .entry(Manifest::key(&manifest.path).into())
            .or_default();
        located.root = Manifest::root(&manifest.path);
        located.description.merge(manifest.description);
    }
    by_key
        .into_values()
        .filter(|located| !located.description.package.name.is_empty())
}

/// An archive with several packages at its top, such as a packed environment, is none of them.
fn add_archive_sizes(packages: &mut [Package], sizes: &[ArchiveSize]) {
    let mut by_location: HashMap<String, Vec<&mut Package>> = HashMap::new();
    for package in packages {
        let location = package.location.clone();
        by_location.entry(location).or_default().push(package);
    }
    // `k.tar.bz2` is listed twice: decompressed, and then as it is stored.
    for size in sizes {
        let location = member_path::join(&size.path, "");
        if let Some([package]) = by_location.get_mut(&location).map(Vec::as_mut_slice) {
            package.archive_size = Some(size.bytes);
        }
    }
}

/// Gives each package, for each vendor, the oldest runtime that one of its binaries links.
fn add_runtimes(packages: &mut [Package], owners: &Owners, mut linked: Vec<LinkedRuntime>) {
    linked.sort_by_key(|linked| linked.runtime);
    for LinkedRuntime { path, runtime } in linked {
        let Some(index) = owners.of(&path) else {
            continue;
        };
        let runtimes = &mut packages[index].runtimes;
        let is_same_vendor = |known: &Runtime| discriminant(known) == discriminant(&runtime);
        if !runtimes.iter().any(is_same_vendor) {
            runtimes.push(runtime);
        }
    }
}

/// Which package, by its index, each path belongs to.
#[derive(Default)]
struct Owners {
    /// The files that packages list.
    files: HashMap<String, usize>,
    /// The archives that are packages themselves, such as wheels.
    archives: HashMap<String, usize>,
}

impl Owners {
    fn add(&mut self, located: &Located, index: usize) {
        for file in &located.description.files {
            self.files.insert(resolve(&located.root, file), index);
        }
        // Metadata at the top of an archive speaks for all of it.
        if let Some(archive) = located.root.strip_suffix(member_path::SEPARATOR) {
            self.archives.insert(archive.into(), index);
        }
    }

    /// The package that lists the file, or else that of the innermost archive around it.
    fn of(&self, path: &str) -> Option<usize> {
        let path = path.replace('\\', "/");
        let of_archive = |archive| self.archives.get(archive).or(self.files.get(archive));
        let listing = self.files.get(&path);
        listing
            .or_else(|| member_path::archives(&path).find_map(of_archive))
            .copied()
    }
}

/// The path of a listed file. `RECORD` reaches outside its root with `../`, for scripts.
fn resolve(mut root: &str, mut relative: &str) -> String {
    while let Some(rest) = relative.strip_prefix("../")
        && let Some(separator) = root.trim_end_matches('/').rfind('/')
    {
        root = &root[..=separator];
        relative = rest;
    }
    format!("{root}{relative}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::input::Input;
    use gpuport_core::File;

    fn manifest(path: &str, text: &str) -> Manifest {
        Manifest::read(path, &mut Input::memory(text.as_bytes())).unwrap()
    }

    /// The name of the package that the file at `path` is given.
    fn owner(path: &str, manifests: Vec<Manifest>) -> Option<String> {
        let statement = attach(
            Found {
                files: vec![File::new(path, Vec::new(), Vec::new())],
                manifests,
                ..Found::default()
            },
            "",
        );
        Some(statement.files()[0].package()?.name.clone())
    }

    #[test]
    fn an_installed_package_owns_only_the_files_that_it_lists() {
        let record = || vec![manifest("site/k-1.dist-info/RECORD", "k/lib.a,,")];
        assert_eq!(owner("site/k/lib.a", record()).unwrap(), "k");
        assert_eq!(owner("site/k/lib.a!/plan.o", record()).unwrap(), "k");
        assert_eq!(owner("site/k/other.so", record()), None);
    }

    #[test]
    fn the_innermost_package_around_a_file_owns_it() {
        let manifests = vec![
            manifest("a.whl!/a-1.dist-info/METADATA", "Name: a"),
            manifest("a.whl!/b.whl!/b-1.dist-info/METADATA", "Name: b"),
        ];
        assert_eq!(owner("a.whl!/b.whl!/k.so", manifests).unwrap(), "b");
    }

    #[test]
    fn a_listed_file_may_lie_outside_the_root() {
        assert_eq!(resolve("env/lib/site/", "../../bin/k"), "env/bin/k");
    }

    #[test]
    fn a_package_takes_the_oldest_runtime_that_it_links() {
        let linked = |major| LinkedRuntime {
            path: "k.whl!/k.so".into(),
            runtime: Runtime::Hip(major),
        };
        let statement = attach(
            Found {
                files: vec![File::new("k.whl!/k.hsaco", Vec::new(), Vec::new())],
                manifests: vec![manifest("k.whl!/k-1.dist-info/METADATA", "Name: k")],
                linked_runtimes: vec![linked(7), linked(6)],
                ..Found::default()
            },
            "",
        );
        assert_eq!(statement.files()[0].runtimes(), [Runtime::Hip(6)]);
    }

    #[test]
    fn a_wheel_that_needs_hiplot_and_torchmetrics_depends_on_no_gpu_package() {
        let metadata = "Name: k\nRequires-Dist: hiplot\nRequires-Dist: torchmetrics\n";
        let statement = attach(
            Found {
                files: vec![File::new("k.whl!/k.so", Vec::new(), Vec::new())],
                manifests: vec![manifest("k.whl!/k-1.dist-info/METADATA", metadata)],
                ..Found::default()
            },
            "",
        );
        assert!(statement.files()[0].package().is_some());
        assert!(statement.unchecked_dependencies().is_empty());
    }
}
