//! Choosing images and kernels, and finding kernels that some targets lack.

use crate::{Image, ImageKind, Module, Target, demangle};
use indexmap::{IndexMap, IndexSet};
use wildmatch::WildMatch;

/// Which images and kernels to take. The default takes all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    targets: Vec<Target>,
    kinds: Vec<ImageKind>,
    kernels: Vec<WildMatch>,
}

impl Filter {
    /// Takes only images for one of these targets. An AMD target without modes takes every mode.
    #[must_use]
    pub fn with_targets(self, targets: &[Target]) -> Self {
        Self {
            targets: targets.to_vec(),
            ..self
        }
    }

    /// Takes only images of one of these kinds.
    #[must_use]
    pub fn with_kinds(self, kinds: &[ImageKind]) -> Self {
        Self {
            kinds: kinds.to_vec(),
            ..self
        }
    }

    /// Takes only kernels whose mangled or demangled name contains one of these, in which `*` and `?` are wild.
    #[must_use]
    pub fn with_kernels(self, names: &[String]) -> Self {
        Self {
            kernels: names
                .iter()
                .map(|name| WildMatch::new(&format!("*{name}*")))
                .collect(),
            ..self
        }
    }

    /// Whether nothing is filtered out.
    pub fn takes_all(&self) -> bool {
        self.targets.is_empty() && self.kinds.is_empty() && self.kernels.is_empty()
    }

    /// Whether the image is taken. To go by kernels, it must have been [read with them](crate::Reader::with_kernels).
    pub fn takes(&self, image: &Image) -> bool {
        let has_kernel = || {
            image
                .kernels()
                .unwrap_or_default()
                .iter()
                .any(|kernel| self.takes_kernel(&kernel.name))
        };
        self.takes_label(image) && (!self.needs_kernels() || has_kernel())
    }

    /// Whether the kernel with this mangled name is taken.
    pub fn takes_kernel(&self, name: &str) -> bool {
        let is_match = |name: &str| self.kernels.iter().any(|pattern| pattern.matches(name));
        self.kernels.is_empty() || is_match(name) || is_match(&demangle(name))
    }

    pub(crate) fn needs_kernels(&self) -> bool {
        !self.kernels.is_empty()
    }

    pub(crate) fn takes_label(&self, image: &Image) -> bool {
        let is_target = |&wanted: &Target| match image.target() {
            Some(Target::Amd(own))
                if wanted == Target::Amd(crate::AmdTarget::new(own.processor())) =>
            {
                true
            }
            own => own == Some(wanted),
        };
        (self.targets.is_empty() || self.targets.iter().any(is_target))
            && (self.kinds.is_empty() || self.kinds.contains(&image.kind()))
    }
}

/// A kernel that exists for some of a module's targets and not for others. Launching it there fails.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnevenKernel<'a> {
    /// Its mangled name.
    pub name: &'a str,
    /// The targets that lack it.
    pub missing: Vec<Target>,
}

/// The uneven kernels of a module that was [read with its kernels](crate::Reader::with_kernels).
pub fn uneven_kernels(module: &Module) -> Vec<UnevenKernel<'_>> {
    let read = || {
        module
            .images()
            .iter()
            .filter_map(|image| image.target().zip(image.kernels()))
    };
    let targets: IndexSet<Target> = read().map(|(target, _)| target).take(128).collect();
    // For each kernel, a bit for each target that has it.
    let mut present: IndexMap<&str, u128> = IndexMap::new();
    for (bit, kernels) in
        read().filter_map(|(target, kernels)| Some((targets.get_index_of(&target)?, kernels)))
    {
        kernels
            .iter()
            .for_each(|kernel| *present.entry(&kernel.name).or_default() |= 1 << bit);
    }
    let missing = |bits: u128| {
        targets
            .iter()
            .enumerate()
            .filter(|(bit, _)| bits >> bit & 1 == 0)
            .map(|(_, &target)| target)
            .collect()
    };
    let all = present.into_iter().map(|(name, bits)| UnevenKernel {
        name,
        missing: missing(bits),
    });
    all.filter(|kernel| !kernel.missing.is_empty()).collect()
}
