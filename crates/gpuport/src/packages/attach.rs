//! The last step of reading: gives each file its package, and makes the statement.

use super::description::Description;
use super::manifest::Manifest;
use super::owners::Owners;
use super::places::{Place, Places};
use crate::read::found::{ArchiveSize, Found, LinkedRuntime};
use gpuport_core::{File, Package, Runtime, Statement, member_path};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::discriminant;
use std::sync::Arc;

/// Everything is sorted first, so the statement does not depend on the order of reading.
/// `input` is the path or name that the caller gave.
pub(crate) fn attach(found: Found, input: &str, places: &Places) -> Statement {
    let mut owners = Owners::new(places);
    let mut packages = Vec::new();
    for Located { root, description } in merge(found.manifests, places) {
        owners.add(&root, &description.files);
        packages.push(description.package);
    }
    add_archive_sizes(&mut packages, &found.archive_sizes);
    add_runtimes(&mut packages, &owners, found.linked_runtimes);
    let packages: Vec<_> = packages.into_iter().map(Arc::new).collect();

    let with_packages = |mut files: Vec<File>| -> Vec<File> {
        files.sort_by(|a, b| a.path().cmp(b.path()));
        let files = files.into_iter().map(|file| file.with_input(input));
        let files = files.map(|file| match owners.of(file.path()) {
            Some(index) => file.with_package(packages[index].clone()),
            None => file,
        });
        files.collect()
    };
    let files = with_packages(found.files);
    let host_files = with_packages(found.host_files);
    let listed = found.library_folders.into_iter();
    let library_folders: BTreeSet<String> = listed.map(|listed| listed.folder).collect();

    Statement::new(files, packages)
        .with_host_files(host_files)
        .with_library_folders(library_folders.into_iter().collect())
}

/// A package with all of its metadata files merged.
struct Located<'a> {
    /// The folder that its files are named from.
    root: Place<'a>,
    description: Description,
}

/// What the metadata files of one package share, even if they lie in different layers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    path: String,
    /// Two images may each have a build of their own at one path.
    first_image: Option<usize>,
}

fn merge(mut manifests: Vec<Manifest>, places: &Places) -> impl Iterator<Item = Located<'_>> {
    manifests.sort_by(|a, b| a.path().cmp(b.path()));
    let mut by_key: BTreeMap<Key, Located<'_>> = BTreeMap::new();
    for manifest in manifests {
        let place = places.first(manifest.path());
        let key = Key {
            path: Manifest::key(&place.path).into(),
            first_image: place.images.first().copied(),
        };
        let located = by_key.entry(key).or_insert_with(|| Located {
            root: Place {
                path: Manifest::root(&place.path),
                images: place.images,
            },
            description: Description::default(),
        });

        // A package is where its list of files is.
        let package = &mut located.description.package;
        if package.location.is_empty() || !manifest.description.files.is_empty() {
            package.location = Manifest::root(manifest.path());
            located.root.images = place.images;
        }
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
fn add_runtimes(packages: &mut [Package], owners: &Owners<'_>, mut linked: Vec<LinkedRuntime>) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::input::Input;
    use gpuport_core::File;

    fn attach(found: Found) -> Statement {
        super::attach(found, "", &Places::default())
    }

    fn manifest(path: &str, text: &str) -> Manifest {
        let budget = crate::read::budget::Budget::default();
        Manifest::read(&budget, path, &mut Input::memory(text.as_bytes())).unwrap()
    }

    /// The name of the package that the file at `path` is given.
    fn owner(path: &str, manifests: Vec<Manifest>) -> Option<String> {
        let statement = attach(Found {
            files: vec![File::new(path, Vec::new(), Vec::new())],
            manifests,
            ..Found::default()
        });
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
    fn a_package_takes_the_oldest_runtime_that_it_links() {
        let linked = |major| LinkedRuntime {
            path: "k.whl!/k.so".into(),
            runtime: Runtime::Hip(major),
        };
        let statement = attach(Found {
            files: vec![File::new("k.whl!/k.hsaco", Vec::new(), Vec::new())],
            manifests: vec![manifest("k.whl!/k-1.dist-info/METADATA", "Name: k")],
            linked_runtimes: vec![linked(7), linked(6)],
            ..Found::default()
        });
        assert_eq!(statement.files()[0].runtimes(), [Runtime::Hip(6)]);
    }

    #[test]
    fn a_wheel_that_needs_hiplot_and_torchmetrics_depends_on_no_gpu_package() {
        let metadata = "Name: k\nRequires-Dist: hiplot\nRequires-Dist: torchmetrics\n";
        let statement = attach(Found {
            files: vec![File::new("k.whl!/k.so", Vec::new(), Vec::new())],
            manifests: vec![manifest("k.whl!/k-1.dist-info/METADATA", metadata)],
            ..Found::default()
        });
        assert!(statement.files()[0].package().is_some());
        assert!(statement.unchecked_dependencies().is_empty());
    }
}
