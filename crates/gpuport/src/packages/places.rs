//! Where files lie in the eyes of a package's list of files.
//!
//! That differs from the path that was read. `./k.so` is `/env/lib/site-packages/k/k.so` to a
//! `RECORD` above the input, and `a/layer.tar!/opt/k.so` is `/opt/k.so` to one in another layer.

use crate::container::placement::Placements;
use crate::source::paths::{Link, SEPARATORS, below, portable};
use std::collections::HashMap;

pub(super) struct Place<'a> {
    /// Its separators are all `/`.
    pub(super) path: String,
    /// The container images that have a file here. It is empty outside their layers.
    pub(super) images: &'a [usize],
}

#[derive(Default)]
pub(crate) struct Places {
    /// The path that the caller gave, without a closing separator.
    input: String,
    /// The same with all links resolved, if it is on disk.
    real_input: Option<String>,
    placements: Placements,
    /// The further names of a file or folder, by its place.
    links: HashMap<String, Vec<String>>,
}

impl Places {
    pub(crate) fn new(input: &str, real_input: Option<&str>, placements: Placements) -> Self {
        Self {
            input: input.trim_end_matches(SEPARATORS).into(),
            real_input: real_input.map(|real| real.trim_end_matches(SEPARATORS).into()),
            placements,
            links: HashMap::new(),
        }
    }

    pub(crate) fn add_links(&mut self, links: &[Link]) {
        for link in links {
            let name = self.on_disk(&link.path);
            let target = self.on_disk(&link.target);
            self.links.entry(target).or_default().push(name);
        }
    }

    /// Records further places of the input itself.
    pub(crate) fn add_input_names(&mut self, names: Vec<String>) {
        if !names.is_empty() {
            let input = self.on_disk(&self.input);
            self.links.entry(input).or_default().extend(names);
        }
    }

    /// The first of the [places](Self::all) of a path.
    pub(super) fn first(&self, path: &str) -> Place<'_> {
        self.in_images(path).next().unwrap_or_else(|| Place {
            path: self.on_disk(path),
            images: &[],
        })
    }

    /// Each place under which a package may list this path: in an image, on disk, through a link.
    pub(super) fn all(&self, path: &str) -> Vec<Place<'_>> {
        let on_disk = self.on_disk(path);
        let linked = self.through_links(&on_disk);
        let outside_images = [on_disk].into_iter().chain(linked);
        self.in_images(path)
            .chain(outside_images.map(|path| Place { path, images: &[] }))
            .collect()
    }

    fn in_images(&self, path: &str) -> impl Iterator<Item = Place<'_>> {
        let placement = self.placements.get(path);
        placement.into_iter().flat_map(|placement| {
            placement.names.iter().map(|name| Place {
                path: portable(name),
                images: &placement.images,
            })
        })
    }

    fn on_disk(&self, path: &str) -> String {
        let (Some(real_input), Some(rest)) = (&self.real_input, below(path, &self.input)) else {
            return portable(path);
        };
        let mut place = real_input.clone();
        if rest.starts_with(SEPARATORS) {
            place.push('/');
        }
        place.push_str(rest.trim_start_matches(SEPARATORS));
        portable(&place)
    }

    /// With `lib64 -> lib`, `lib/k.so` is also `lib64/k.so`.
    fn through_links(&self, path: &str) -> Vec<String> {
        let mut names = Vec::new();
        if self.links.is_empty() {
            return names;
        }
        let ends = path.match_indices(['/', '!']).map(|(end, _)| end);
        for end in ends.chain([path.len()]) {
            let (target, rest) = path.split_at(end);
            let links = self.links.get(target).into_iter().flatten();
            names.extend(links.map(|link| format!("{link}{rest}")));
        }
        names
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_in_the_input_is_placed_under_the_real_input() {
        for input in [".", "./"] {
            let places = Places::new(input, Some("/site/k"), Placements::new());
            assert_eq!(places.first("./k.so").path, "/site/k/k.so");
        }
    }

    #[test]
    fn metadata_beside_the_input_stays_where_it_is() {
        let places = Places::new("/site/k", Some("/store/k"), Placements::new());
        let record = "/site/k-1.dist-info/RECORD";
        assert_eq!(places.first(record).path, record);
    }
}
