//! A module as the judge of packages sees it.

use super::layout::Entry;
use super::reach::Reach;
use crate::catalog::gpu::Gpu;
use crate::judge::code::ReasonCode;
use crate::judge::loaded::Loaded;
use crate::judge::module_verdict::ModuleVerdict;
use crate::judge::outcome::Outcome;
use crate::judge::verdict::FileVerdict;
use crate::model::image::Image;
use crate::model::module::Module;
use crate::model::requirement::ImageKind;
use crate::model::target::Target;

/// Sections whose modules the runtime registers when the file is loaded. PE cuts names short.
const REGISTERED_SECTIONS: [&str; 4] = [".nv_fatb", "__nv_rel", ".hip_fat", ".llvm.offloading"];

/// How a module stands to the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Loads,
    /// It is built for other hardware. Only this can be by design.
    OtherHardware,
    /// It is meant for this GPU, and does not load.
    Fails,
    Unknown,
}

impl Fit {
    fn of(verdict: &ModuleVerdict) -> Option<Self> {
        let is_for_other_host = || {
            verdict
                .reasons()
                .iter()
                .any(|reason| reason.code() == ReasonCode::HostMismatch)
        };
        let lacks_features = || {
            verdict.is_for_other_hardware()
                && verdict
                    .reasons()
                    .iter()
                    .all(|reason| reason.code() != ReasonCode::NoCompatibleImage)
        };
        match verdict.outcome() {
            Outcome::Loads => Some(Self::Loads),
            Outcome::Unknown => Some(Self::Unknown),
            Outcome::Fails if is_for_other_host() => Some(Self::Fails),
            Outcome::Fails if verdict.lacks_target() || lacks_features() => {
                Some(Self::OtherHardware)
            }
            Outcome::Fails => Some(Self::Fails),
            Outcome::Partial | Outcome::NotApplicable => None,
        }
    }
}

/// A module that counts in its file, and is for this kind of driver.
#[derive(Clone, Copy, Debug)]
pub(super) struct Member<'j, 'a> {
    pub(super) entry: &'j Entry<'a>,
    pub(super) module: &'a Module,
    pub(super) verdict: &'j ModuleVerdict,
    pub(super) reach: &'j Reach,
    pub(super) fit: Fit,
    pub(super) size: u64,
    pub(super) is_idle: bool,
    pub(super) is_in_selective_library: bool,
}

impl<'j, 'a> Member<'j, 'a> {
    pub(super) fn all_of(entry: &'j Entry<'a>, verdict: &'j FileVerdict<'a>) -> Vec<Self> {
        let fits: Vec<_> = verdict.verdicts.iter().map(Fit::of).collect();
        let shapes = entry.file.shape_of_each_module();

        let mut members = Vec::new();
        for (position, module) in entry.file.modules().iter().enumerate() {
            let slot = verdict.slots[position];
            if let Some(fit) = fits[slot.verdict]
                && slot.counts
            {
                members.push(Self {
                    entry,
                    module,
                    verdict: &verdict.verdicts[slot.verdict],
                    reach: &entry.reaches[shapes[position]],
                    fit,
                    size: entry.modules[position].size,
                    is_idle: entry.modules[position].is_idle,
                    is_in_selective_library: false,
                });
            }
        }
        members
    }

    pub(super) fn loaded(&self) -> Option<Loaded<'a>> {
        let mut loaded = Loaded::new(self.entry.file, self.module, self.verdict)?;
        loaded.is_on_demand = self.is_in_selective_library && !self.is_registered();
        Some(loaded)
    }

    /// Whether it has code that is meant for this GPU, whether or not the driver takes it.
    pub(super) fn is_for_gpu(&self) -> bool {
        self.fit != Fit::OtherHardware
    }

    /// Whether the driver would fall back on its PTX, though it has machine code for later GPUs.
    pub(super) fn skips(&self, gpu: Option<Gpu>) -> bool {
        let Some(sm) = gpu.and_then(Gpu::sm) else {
            return false;
        };
        let is_later_cubin = |image: &Image| {
            image.kind() == ImageKind::Cubin
                && matches!(image.target(), Some(Target::Cuda(target)) if target.sm() > sm)
        };
        self.chosen_kind() == Some(ImageKind::Ptx) && self.module.built_images().any(is_later_cubin)
    }

    /// Whether the driver would load machine code from it.
    pub(super) fn loads_natively(&self) -> bool {
        self.fit == Fit::Loads && self.chosen_kind() == Some(ImageKind::Cubin)
    }

    fn chosen_kind(&self) -> Option<ImageKind> {
        let chosen = self.module.images().get(self.verdict.image()?)?;
        Some(chosen.kind())
    }

    /// Whether the runtime registers it, as opposed to data that the library loads when it likes.
    pub(super) fn is_registered(&self) -> bool {
        match self.module.section() {
            Some(section) => REGISTERED_SECTIONS
                .iter()
                .any(|start| section.starts_with(start)),
            // Without a section nothing shows that it is mere data.
            None => true,
        }
    }
}

/// The total size of these modules. Sizes are only stated by the input, so the sum is made wide.
pub(super) fn size_of<'m, 'j: 'm, 'a: 'j>(
    members: impl IntoIterator<Item = &'m Member<'j, 'a>>,
) -> u128 {
    members
        .into_iter()
        .map(|member| u128::from(member.size.max(1)))
        .sum()
}
