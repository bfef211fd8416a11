//! Groups a file's modules by all that a verdict depends on.
//!
//! A library of 18,000 modules has only a few dozen shapes, so each shape is judged once.

use super::image::{Compression, Depth, Image};
use super::module::{Container, Module, Role};
use super::requirement::Requirement;
use indexmap::IndexMap;
use std::hash::{Hash, Hasher};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Shapes {
    /// For each module, the number of its shape.
    pub(super) of_each_module: Vec<usize>,
    /// For each shape, the position of the first module that has it.
    pub(super) first_modules: Vec<usize>,
}

impl Shapes {
    pub(super) fn of(modules: &[Module]) -> Self {
        let mut first_modules = IndexMap::new();
        let mut of_each_module = Vec::with_capacity(modules.len());
        for (position, module) in modules.iter().enumerate() {
            let entry = first_modules.entry(ByShape(module));
            of_each_module.push(entry.index());
            entry.or_insert(position);
        }
        Self {
            of_each_module,
            first_modules: first_modules.into_values().collect(),
        }
    }
}

/// Compares a module without its place, its names and its sizes.
struct ByShape<'a>(&'a Module);

#[derive(PartialEq, Eq, Hash)]
struct ModuleFacts {
    container: Container,
    role: Role,
    is_complete: bool,
    compressed_bundle_version: Option<u16>,
    removed_images: usize,
}

#[derive(PartialEq, Eq, Hash)]
struct ImageFacts<'a> {
    requirement: &'a Requirement,
    compression: Compression,
    is_grouped: bool,
    depth: Depth,
}

impl ByShape<'_> {
    fn module_facts(&self) -> ModuleFacts {
        ModuleFacts {
            container: self.0.container(),
            role: self.0.role(),
            is_complete: self.0.is_complete(),
            compressed_bundle_version: self.0.compressed_bundle_version(),
            removed_images: self.0.removed_images().len(),
        }
    }

    fn image_facts(&self) -> impl Iterator<Item = ImageFacts<'_>> {
        self.0.built_images().map(|image: &Image| ImageFacts {
            requirement: image.requirement(),
            compression: image.compression(),
            is_grouped: image.is_grouped(),
            depth: image.depth(),
        })
    }
}

impl Hash for ByShape<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.module_facts().hash(state);
        for facts in self.image_facts() {
            facts.hash(state);
        }
    }
}

impl PartialEq for ByShape<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.module_facts() == other.module_facts() && self.image_facts().eq(other.image_facts())
    }
}

impl Eq for ByShape<'_> {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cubin, fat_binary};

    #[test]
    fn names_do_not_tell_shapes_apart_but_targets_and_depths_do() {
        let shapes = Shapes::of(&[
            fat_binary([cubin("sm_80")]).with_name("a.cu"),
            fat_binary([cubin("sm_90")]),
            fat_binary([cubin("sm_80")]).with_name("b.cu"),
            fat_binary([cubin("sm_80").with_depth(Depth::Label)]),
        ]);
        assert_eq!(shapes.of_each_module, [0, 1, 0, 2]);
        assert_eq!(shapes.first_modules, [0, 1, 3]);
    }
}
