//! What an input holds, by package, by kind of image and by target.

use gpuport::{Image, ImageKind, Package, PtxVersion, Requirement, Statement, Target};
use indexmap::IndexMap;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// The images of one kind.
#[derive(Default)]
pub(super) struct Images {
    pub(super) count_by_target: BTreeMap<Target, usize>,
    pub(super) ptx_versions: BTreeSet<PtxVersion>,
}

/// Images without a target, such as SPIR-V, are left out.
pub(super) fn by_kind(statement: &Statement) -> BTreeMap<ImageKind, Images> {
    let mut kinds: BTreeMap<ImageKind, Images> = BTreeMap::new();
    for image in statement.images() {
        let Some(target) = image.target() else {
            continue;
        };
        let images = kinds.entry(image.kind()).or_default();
        *images.count_by_target.entry(target).or_default() += 1;
        if let Requirement::Ptx(ptx) = image.requirement() {
            images.ptx_versions.insert(ptx.version);
        }
    }
    kinds
}

/// The GPU code of one package.
#[derive(Debug)]
pub(super) struct PackageContents<'a> {
    pub(super) package: &'a Package,
    pub(super) modules: usize,
    pub(super) stored_size: u64,
}

/// The packages that have GPU code, the largest first.
pub(super) fn by_package(statement: &Statement) -> Vec<PackageContents<'_>> {
    let mut packages: IndexMap<&Package, PackageContents<'_>> = IndexMap::new();
    for file in statement.files() {
        let Some(package) = file.package() else {
            continue;
        };
        let contents = packages.entry(package).or_insert(PackageContents {
            package,
            modules: 0,
            stored_size: 0,
        });
        contents.modules += file.modules().len();
        let size = stored_size(file.images());
        contents.stored_size = contents.stored_size.saturating_add(size);
    }

    let mut packages: Vec<_> = packages.into_values().collect();
    packages.retain(|contents| contents.modules > 0);
    packages.sort_by_key(|contents| Reverse(contents.stored_size));
    packages
}

/// How many files with GPU code belong to no package.
pub(super) fn count_loose_files(statement: &Statement) -> usize {
    let files = statement.files().iter();
    files
        .filter(|file| file.package().is_none() && !file.modules().is_empty())
        .count()
}

pub(super) fn stored_size<'a>(images: impl Iterator<Item = &'a Image>) -> u64 {
    images.map(Image::stored_size).fold(0, u64::saturating_add)
}
