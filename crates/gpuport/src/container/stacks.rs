//! Follows manifests to the layers of each image, and reports the parts that are missing.

use super::document::{Contents, DOCKER_MANIFEST, Document, OCI_INDEX, OCI_MARKER};
use super::layer::is_named_like_layer;
use crate::read::exclude::Excluder;
use crate::read::found::Found;
use crate::source::paths::{folder_of, portable, resolve};
use gpuport_core::{Error, ErrorKind, File, member_path};
use indexmap::IndexSet;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// The layers of one image by their position in [`Found::layers`], uppermost first.
pub(super) type Stack = Vec<usize>;

#[derive(Default)]
pub(super) struct Images {
    pub(super) stacks: IndexSet<Stack>,
    /// The parts that an image needs and that could not be read, by path.
    missing: BTreeMap<String, Part>,
}

#[derive(Clone, Copy)]
enum Part {
    Layer,
    Manifest,
}

impl Images {
    pub(super) fn of(found: &Found, excluder: &Excluder) -> Self {
        let parts = Parts::of(found);
        let mut images = Self::default();
        for top_as_read in tops(found) {
            let saved = Saved {
                parts: &parts,
                excluder,
                top: &portable(top_as_read),
                top_as_read,
            };
            saved.add_to(&mut images);
        }
        images
    }

    /// A file for each missing part, unless `known` already says why it could not be read.
    pub(super) fn gaps(&self, known: &[File]) -> Vec<File> {
        let reported: HashSet<String> = known
            .iter()
            .filter(|file| !file.gaps().is_empty())
            .map(|file| portable(file.path()))
            .collect();

        let mut files = Vec::new();
        for (path, part) in &self.missing {
            let message = match part {
                Part::Layer => "this layer of the container image is missing or is not a tar file",
                Part::Manifest => "this manifest of the container image is missing or damaged",
            };
            if !reported.contains(&portable(path)) {
                let error = Error::new(ErrorKind::Damaged, message);
                files.push(File::new(path, Vec::new(), vec![error]));
            }
        }
        files
    }
}

/// The folders that may be the top of a saved image.
fn tops(found: &Found) -> BTreeSet<&str> {
    let paths = found.documents.iter().map(|document| &*document.path);
    let at_top = paths.filter(|path| Document::is_at(path));
    at_top.map(folder_of).collect()
}

/// All that may belong to an image, by its [portable] path.
struct Parts<'a> {
    documents: BTreeMap<String, &'a Contents>,
    layers: BTreeMap<String, usize>,
    links: HashMap<String, String>,
}

impl<'a> Parts<'a> {
    fn of(found: &'a Found) -> Self {
        let documents = found.documents.iter();
        let layers = found.layers.iter().enumerate();
        let links = found.links.iter();
        Self {
            documents: documents
                .map(|document| (portable(&document.path), &document.contents))
                .collect(),
            layers: layers
                .map(|(position, layer)| (portable(&layer.path), position))
                .collect(),
            links: links
                .map(|link| (portable(&link.path), portable(&link.target)))
                .collect(),
        }
    }

    /// `docker save` stores a layer once, and links to it where it is used again.
    fn layer(&self, path: &str) -> Option<usize> {
        let stored = self.links.get(path).map_or(path, String::as_str);
        self.layers.get(stored).copied()
    }

    fn document(&self, path: &str) -> Option<&'a Contents> {
        let stored = self.links.get(path).map_or(path, String::as_str);
        self.documents.get(stored).copied()
    }
}

/// One saved archive or folder, which may hold several images.
struct Saved<'a> {
    parts: &'a Parts<'a>,
    excluder: &'a Excluder,
    /// Its [portable] path, with the closing separator.
    top: &'a str,
    /// The same with its own separators, as the paths in a statement must start.
    top_as_read: &'a str,
}

impl Saved<'_> {
    fn add_to(&self, images: &mut Images) {
        let docker_layers = self.add_docker(images);
        self.add_oci(docker_layers.as_ref(), images);
    }

    /// Gives the layers that Docker's manifest lists, if there is one.
    fn add_docker(&self, images: &mut Images) -> Option<HashSet<usize>> {
        let listed = match self.document(DOCKER_MANIFEST)? {
            Contents::Docker(listed) => listed,
            _ => {
                if self.has_usual_layer() {
                    self.add_missing(DOCKER_MANIFEST, Part::Manifest, images);
                }
                return None;
            }
        };

        // Another program's manifest may have layers too, of a map or a drawing.
        let is_layer = |name: &String| is_named_like_layer(name) || self.layer(name).is_some();
        if !listed.iter().flatten().any(is_layer) {
            return None;
        }

        for layers in listed {
            self.add_image(layers, images);
        }
        let layers = listed.iter().flatten();
        Some(layers.filter_map(|name| self.layer(name)).collect())
    }

    /// Beside its own manifest, Docker writes the registry's index of all platforms, but only the
    /// layers of those that were pulled. So what that index alone lists is not missed.
    fn add_oci(&self, docker_layers: Option<&HashSet<usize>>, images: &mut Images) {
        // An index with nothing beside it may be a registry's answer that someone kept.
        let has_index = matches!(self.document(OCI_INDEX), Some(Contents::OciIndex(_)));
        let is_layout =
            self.document(OCI_MARKER).is_some() || (has_index && self.has_usual_layer());

        let is_here = |layers| docker_layers.is_none_or(|known| self.was_pulled(layers, known));
        let mut pending = vec![OCI_INDEX];
        let mut seen = HashSet::new();
        while let Some(name) = pending.pop() {
            if !seen.insert(name) {
                continue;
            }
            match self.document(name) {
                Some(Contents::OciIndex(names)) => {
                    pending.extend(names.iter().rev().map(String::as_str));
                }
                Some(Contents::OciManifest(layers)) if is_here(layers) => {
                    self.add_image(layers, images);
                }
                _ if is_layout && docker_layers.is_none() => {
                    self.add_missing(name, Part::Manifest, images);
                }
                _ => {}
            }
        }
    }

    /// Whether all of an image's layers are here, or one that no image of Docker's accounts for.
    fn was_pulled(&self, layers: &[String], docker_layers: &HashSet<usize>) -> bool {
        let present: Vec<usize> = layers.iter().filter_map(|name| self.layer(name)).collect();
        present.len() == layers.len() || present.iter().any(|layer| !docker_layers.contains(layer))
    }

    /// Of a layer that is used twice only the upper use counts, since it repeats all of the lower.
    fn add_image(&self, layers: &[String], images: &mut Images) {
        let mut stack = IndexSet::new();
        for name in layers.iter().rev() {
            match self.layer(name) {
                Some(layer) => {
                    stack.insert(layer);
                }
                None => self.add_missing(name, Part::Layer, images),
            }
        }
        images.stacks.insert(stack.into_iter().collect());
    }

    fn add_missing(&self, name: &str, part: Part, images: &mut Images) {
        let mut path = resolve(self.top, name);
        if path.starts_with(self.top) {
            path.replace_range(..self.top.len(), self.top_as_read);
            if self.excluder.covers(&path, self.top.len()) {
                return;
            }
        }
        images.missing.insert(path, part);
    }

    /// Whether a layer lies where Docker puts one. Many programs have a `manifest.json`.
    fn has_usual_layer(&self) -> bool {
        let paths = self.parts.layers.range(self.top.to_owned()..);
        let mut names = paths.map_while(|(path, _)| path.strip_prefix(self.top));
        names.any(|name| {
            let is_old_form = matches!(name.split_once('/'), Some((_, "layer.tar")));
            let is_new_form = name.starts_with("blobs/sha256/");
            (is_old_form || is_new_form) && member_path::archives(name).next().is_none()
        })
    }

    fn layer(&self, name: &str) -> Option<usize> {
        self.parts.layer(&resolve(self.top, name))
    }

    fn document(&self, name: &str) -> Option<&Contents> {
        self.parts.document(&resolve(self.top, name))
    }
}
