//! The kernels of two builds, numbered so that one kernel has one number in both.

use super::names::lasting_name;
use super::packages::{Packages, Realm};
use gpuport_core::{File, Image, Module, Statement};
use indexmap::IndexMap;
use std::borrow::Cow;
use std::collections::HashMap;

/// A kernel of one [realm](Realm), in either build and in any of its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct KernelId(usize);

/// A kernel in one image.
#[derive(Clone, Copy)]
pub(super) struct Named<'a> {
    pub(super) id: KernelId,
    /// Its mangled name in this build.
    pub(super) name: &'a str,
}

/// A set of kernels.
pub(super) struct KernelSet(Vec<bool>);

impl KernelSet {
    pub(super) fn insert(&mut self, id: KernelId) {
        self.0[id.0] = true;
    }

    pub(super) fn insert_all(&mut self, kernels: &[Named<'_>]) {
        for kernel in kernels {
            self.insert(kernel.id);
        }
    }

    pub(super) fn contains(&self, id: KernelId) -> bool {
        self.0[id.0]
    }
}

/// The kernels of each image of both builds.
///
/// A large library names each of thousands of kernels once for each target, in names of a kilobyte
/// and more. They are hashed once, here, and then compared by number on every GPU.
pub(super) struct Kernels<'a> {
    by_image: HashMap<*const Image, Vec<Named<'a>>>,
    ids: HashMap<(Realm, Cow<'a, str>), KernelId>,
}

impl<'a> Kernels<'a> {
    pub(super) fn of(old: &'a Statement, new: &'a Statement, packages: &Packages<'_>) -> Self {
        let mut kernels = Self {
            by_image: HashMap::new(),
            ids: HashMap::new(),
        };
        for file in old.files() {
            kernels.add_file(file, packages.realm_of_old(file));
        }
        for file in new.files() {
            kernels.add_file(file, packages.realm_of_new(file));
        }
        kernels
    }

    fn add_file(&mut self, file: &'a File, realm: Realm) {
        for image in file.images() {
            let Some(kernels) = image.kernels() else {
                continue;
            };
            let mut named = Vec::with_capacity(kernels.len());
            for kernel in kernels {
                let name = kernel.name.as_str();
                let next = KernelId(self.ids.len());
                let id = *self.ids.entry((realm, lasting_name(name))).or_insert(next);
                named.push(Named { id, name });
            }
            self.by_image.insert(image, named);
        }
    }

    pub(super) fn empty_set(&self) -> KernelSet {
        KernelSet(vec![false; self.ids.len()])
    }

    /// There are none if its kernels were not read.
    pub(super) fn in_image(&self, image: &Image) -> &[Named<'a>] {
        let kernels = self.by_image.get(&std::ptr::from_ref(image));
        kernels.map_or(&[], Vec::as_slice)
    }

    /// Each is there once for each image that has it.
    pub(super) fn in_module(&self, module: &Module) -> impl Iterator<Item = &Named<'a>> {
        module
            .images()
            .iter()
            .flat_map(|image| self.in_image(image))
    }

    pub(super) fn in_build(&self, build: &Statement) -> KernelSet {
        let mut set = self.empty_set();
        for image in build.images() {
            set.insert_all(self.in_image(image));
        }
        set
    }

    /// Each kernel of the file once, with its mangled name. A missing file has none.
    pub(super) fn in_file(&self, file: Option<&File>) -> IndexMap<KernelId, &'a str> {
        let images = file.into_iter().flat_map(File::images);
        let kernels = images.flat_map(|image| self.in_image(image));
        kernels.map(|kernel| (kernel.id, kernel.name)).collect()
    }
}
