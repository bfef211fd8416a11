//! What follows from the images that load: the PTX to compile, and the kernels that do nothing.

use super::jit::JitCost;
use super::module_verdict::ModuleVerdict;
use super::outcome::{Outcome, Route};
use super::verdict::{JudgedModule, Verdict};
use crate::model::file::File;
use crate::model::image::Image;
use crate::model::kernel::Kernel;
use crate::model::module::Module;
use crate::model::requirement::ImageKind;
use crate::model::target::Target;
use indexmap::IndexMap;

/// A kernel that loads, and [does nothing](crate::KernelBody::is_stub).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LoadedStub<'a> {
    /// The file that holds it.
    pub file: &'a File,
    /// The module that holds it.
    pub module: &'a Module,
    /// The image that the driver chooses from that module.
    pub image: &'a Image,
    /// The kernel.
    pub kernel: &'a Kernel,
}

/// A module that loads, with the image that the driver chooses.
#[derive(Clone, Copy, Debug)]
pub(super) struct Loaded<'a> {
    file: &'a File,
    module: &'a Module,
    image: &'a Image,
    route: Route,
    /// Whether its library loads it only if a program asks for what it does.
    pub(super) is_on_demand: bool,
}

impl<'a> Loaded<'a> {
    /// `None` unless the module loads.
    pub(super) fn new(file: &'a File, module: &'a Module, verdict: &ModuleVerdict) -> Option<Self> {
        Some(Self {
            file,
            module,
            route: verdict.route()?,
            image: module.images().get(verdict.image()?)?,
            is_on_demand: false,
        })
    }

    pub(super) fn target(self) -> Option<Target> {
        self.image.target()
    }

    pub(super) fn stubs(self) -> impl Iterator<Item = LoadedStub<'a>> {
        let kernels = self.image.stubs().into_iter().flatten();
        let unexpected = kernels.filter(|kernel| !kernel.is_cub_probe());
        unexpected.map(move |kernel| LoadedStub {
            file: self.file,
            module: self.module,
            image: self.image,
            kernel,
        })
    }

    pub(super) fn has_known_stubs(self) -> bool {
        self.image.stubs().is_some()
    }
}

pub(super) fn jit_cost<'a>(loaded: impl Iterator<Item = Loaded<'a>>) -> JitCost {
    let mut total = JitCost::default();
    // The driver compiles all units of a file before it links them.
    let mut links: IndexMap<*const File, JitCost> = IndexMap::new();
    for each in loaded.filter(|each| each.image.kind() == ImageKind::Ptx) {
        let sum = match each.route {
            Route::Link => links.entry(each.file).or_default(),
            _ => &mut total,
        };
        let mut cost = JitCost::of_ptx(each.image);
        if each.is_on_demand {
            cost = cost.on_demand();
        }
        *sum = sum.plus(cost);
    }
    let links = links.into_values().map(JitCost::at_once);
    links.fold(total, JitCost::plus)
}

impl<'a> JudgedModule<'a> {
    /// The image that the driver chooses, if the module counts and loads.
    pub fn loaded_image(self) -> Option<&'a Image> {
        if !self.counts || self.verdict.outcome() != Outcome::Loads {
            return None;
        }
        self.module.images().get(self.verdict.image()?)
    }

    /// What it takes the driver to compile that image, if it is PTX.
    pub fn jit(self) -> Option<JitCost> {
        let image = self.loaded_image()?;
        (image.kind() == ImageKind::Ptx).then(|| JitCost::of_ptx(image))
    }
}

impl Verdict<'_> {
    /// What it takes the driver to compile all modules that count and load from PTX.
    pub fn jit(&self) -> JitCost {
        if self.route() <= Some(Route::Native) {
            return JitCost::default();
        }
        jit_cost(self.files().iter().flat_map(|file| {
            let counting = file.modules().filter(|judged| judged.counts);
            counting.filter_map(|judged| Loaded::new(file.file(), judged.module, judged.verdict))
        }))
    }
}
