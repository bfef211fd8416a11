//! Which package each path belongs to.

use super::places::{Place, Places};
use crate::source::paths::resolve;
use gpuport_core::member_path;
use std::collections::HashMap;

/// Packages go by the order in which they are added. Of several that claim a file, the last wins.
pub(super) struct Owners<'a> {
    places: &'a Places,
    /// For each package, the container images that have it.
    images: Vec<&'a [usize]>,
    /// The files that packages list.
    files: HashMap<String, Vec<usize>>,
    /// The archives that are packages themselves, such as wheels.
    archives: HashMap<String, Vec<usize>>,
}

impl<'a> Owners<'a> {
    pub(super) fn new(places: &'a Places) -> Self {
        Self {
            places,
            images: Vec::new(),
            files: HashMap::new(),
            archives: HashMap::new(),
        }
    }

    /// Adds the package whose files are named from `root`.
    pub(super) fn add(&mut self, root: &Place<'a>, files: &[String]) {
        let package = self.images.len();
        self.images.push(root.images);
        for file in files {
            let listers = self.files.entry(resolve(&root.path, file));
            listers.or_default().push(package);
        }
        // Metadata at the top of an archive speaks for all of it.
        if let Some(archive) = root.path.strip_suffix(member_path::SEPARATOR) {
            self.archives
                .entry(archive.into())
                .or_default()
                .push(package);
        }
    }

    /// The package that lists the file, or else that of the innermost archive around it.
    pub(super) fn of(&self, path: &str) -> Option<usize> {
        if self.images.is_empty() {
            return None;
        }
        self.places
            .all(path)
            .iter()
            .find_map(|place| self.at(place))
    }

    fn at(&self, place: &Place<'_>) -> Option<usize> {
        let claim = |claims: &HashMap<String, Vec<usize>>, path: &str| {
            let mut packages = claims.get(path)?.iter().copied();
            packages.rfind(|&package| share_an_image(self.images[package], place.images))
        };
        let of_archive = |archive| claim(&self.archives, archive).or(claim(&self.files, archive));
        claim(&self.files, &place.path)
            .or_else(|| member_path::archives(&place.path).find_map(of_archive))
    }
}

/// Whether both are in one container image, or both in none.
fn share_an_image(left: &[usize], right: &[usize]) -> bool {
    let are_outside = left.is_empty() && right.is_empty();
    are_outside || left.iter().any(|image| right.binary_search(image).is_ok())
}
