//! Choosing images and kernels.

mod uneven;

pub use uneven::{UnevenKernel, uneven_kernels};

use crate::text::demangle;
use gpuport_core::{AmdTarget, Image, ImageKind, Target};
use wildmatch::WildMatch;

/// Which images and kernels to take. The default takes all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    // An empty list takes everything.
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

    /// Takes only kernels whose mangled or demangled name contains one of these.
    ///
    /// `*` stands for any text, and `?` for any one character.
    #[must_use]
    pub fn with_kernels(self, names: &[String]) -> Self {
        let anywhere = |name| WildMatch::new(&format!("*{name}*"));
        Self {
            kernels: names.iter().map(anywhere).collect(),
            ..self
        }
    }

    /// Whether nothing is filtered out.
    pub fn takes_all(&self) -> bool {
        self.targets.is_empty() && self.kinds.is_empty() && self.kernels.is_empty()
    }

    /// Whether the image is taken.
    ///
    /// To be taken for its kernels, it must have been
    /// [read with them](crate::Reader::with_kernels).
    pub fn takes(&self, image: &Image) -> bool {
        self.takes_target_and_kind(image) && self.takes_a_kernel_of(image)
    }

    /// Whether the kernel with this mangled name is taken.
    pub fn takes_kernel(&self, name: &str) -> bool {
        self.kernels.is_empty() || self.matches_kernel(name) || self.matches_kernel(&demangle(name))
    }

    /// Whether images must be read with their kernels for this filter to take any.
    pub(crate) fn needs_kernels(&self) -> bool {
        !self.kernels.is_empty()
    }

    /// The part of [`takes`](Self::takes) that can be answered before an image is decompressed.
    pub(crate) fn takes_target_and_kind(&self, image: &Image) -> bool {
        self.takes_target(image.target()) && self.takes_kind(image.kind())
    }

    fn takes_target(&self, target: Option<Target>) -> bool {
        if self.targets.is_empty() {
            return true;
        }
        let Some(target) = target else {
            return false;
        };
        self.targets.contains(&target) || self.targets.contains(&without_modes(target))
    }

    fn takes_kind(&self, kind: ImageKind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    fn takes_a_kernel_of(&self, image: &Image) -> bool {
        let kernels = image.kernels().unwrap_or_default();
        self.kernels.is_empty() || kernels.iter().any(|kernel| self.takes_kernel(&kernel.name))
    }

    fn matches_kernel(&self, name: &str) -> bool {
        self.kernels.iter().any(|pattern| pattern.matches(name))
    }
}

/// `gfx90a` for `gfx90a:xnack+`. NVIDIA targets have no modes.
fn without_modes(target: Target) -> Target {
    match target {
        Target::Amd(amd) => Target::Amd(AmdTarget::new(amd.processor())),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::fixtures::{cubin, cubin_with_kernels, ptx};
    use gpuport_core::{AmdRequirement, Requirement};

    fn for_target(target: &str) -> Filter {
        Filter::default().with_targets(&[target.parse().unwrap()])
    }

    fn for_kernel(pattern: &str) -> Filter {
        Filter::default().with_kernels(&[pattern.to_owned()])
    }

    fn code_object(target: &str) -> Image {
        let requirement = AmdRequirement::new(target.parse().unwrap(), 5);
        Image::new(Requirement::AmdCodeObject(requirement), 100)
    }

    #[test]
    fn the_default_takes_everything() {
        let filter = Filter::default();
        assert!(filter.takes_all());
        assert!(filter.takes(&cubin("sm_80")));
        assert!(filter.takes_kernel("k"));
    }

    #[test]
    fn a_cuda_target_takes_exactly_that_target() {
        let filter = for_target("sm_90");
        assert!(!filter.takes_all());
        assert!(filter.takes(&cubin("sm_90")));
        assert!(filter.takes(&ptx("sm_90", "8.0")));
        assert!(!filter.takes(&cubin("sm_90a")));
        assert!(!filter.takes(&Image::new(Requirement::Unknown(None), 100)));
    }

    #[test]
    fn an_amd_target_without_modes_takes_every_mode() {
        assert!(for_target("gfx90a").takes(&code_object("gfx90a:xnack+")));
        assert!(!for_target("gfx90a").takes(&code_object("gfx942")));
    }

    #[test]
    fn an_amd_target_with_a_mode_takes_only_that_mode() {
        let filter = for_target("gfx90a:xnack+");
        assert!(filter.takes(&code_object("gfx90a:xnack+")));
        assert!(!filter.takes(&code_object("gfx90a:xnack-")));
        assert!(!filter.takes(&code_object("gfx90a")));
    }

    #[test]
    fn an_image_must_have_both_the_target_and_the_kind() {
        let filter = for_target("sm_90").with_kinds(&[ImageKind::Ptx]);
        assert!(filter.takes(&ptx("sm_90", "8.0")));
        assert!(!filter.takes(&ptx("sm_80", "8.0")));
        assert!(!filter.takes(&cubin("sm_90")));
    }

    #[test]
    fn a_pattern_matches_part_of_the_mangled_or_the_demangled_name() {
        let mangled = "_Z6reduceIfEvPKT_PS0_i";
        assert!(for_kernel("6reduceIf").takes_kernel(mangled));
        assert!(for_kernel("reduce<float>").takes_kernel(mangled));
        assert!(for_kernel("r?duce*int").takes_kernel(mangled));
        assert!(!for_kernel("reduce<double>").takes_kernel(mangled));
    }

    #[test]
    fn an_image_is_taken_for_any_one_of_its_kernels() {
        let filter = for_kernel("fill");
        assert!(filter.takes(&cubin_with_kernels("sm_80", &["copy", "fill"])));
        assert!(!filter.takes(&cubin_with_kernels("sm_80", &["copy"])));
        assert!(!filter.takes(&cubin("sm_80")), "its kernels were not read");
    }
}
