//! What a driver loads in one call.

use super::image::Image;
use super::requirement::{ImageKind, Requirement};
use super::target::Api;
use std::collections::HashSet;
use std::sync::Arc;

named_enum! {
    /// What holds a module's images together.
    Container {
        /// Nothing: the module is one image.
        Bare = "bare",
        /// A CUDA fat binary.
        FatBinary = "fatbin",
        /// A clang offload bundle.
        OffloadBundle = "offload-bundle",
        /// A run of LLVM offload binaries.
        OffloadBinary = "offload-binary",
        /// The entries for one module in ROCm's kpack archives.
        Kpack = "kpack",
    }
}

named_enum! {
    /// What a module is for.
    Role {
        /// To be loaded.
        Loadable = "loadable",
        /// To be linked with others first.
        LinkInput = "link-input",
        /// Nothing: it defines no function and no variable.
        Empty = "empty",
    }
}

/// What a pruned module was like, as the note after its container tells.
///
/// Whether a failure matters is inferred from how a library was built, so the inference must still
/// see what was removed. Otherwise a module that never had code for a GPU would seem empty.
///
/// **Not part of the public API:** it may change in any release.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pruning {
    /// Of each, only the kind, the target and the size are known.
    pub removed: Vec<Image>,
    /// The role that it had.
    pub role: Role,
    /// Whether it had no kernel that does anything.
    pub is_idle: bool,
    /// One of its kernels, if no image is left to name one.
    pub kernel: Option<String>,
    /// The length of the note. The container can grow back into that space.
    pub room: u64,
}

impl Default for Pruning {
    fn default() -> Self {
        Self {
            removed: Vec::new(),
            role: Role::Loadable,
            is_idle: false,
            kernel: None,
            room: 0,
        }
    }
}

/// What a driver loads in one call: a fat binary, a bundle, or a bare PTX, cubin or SPIR-V file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    container: Container,
    offset: u64,
    size: u64,
    images: Vec<Image>,
    role: Role,
    complete: bool,
    compressed_bundle_version: Option<u16>,
    section: Option<Arc<str>>,
    name: Option<Box<str>>,
    example_kernel: Option<Box<str>>,
    units: Option<Arc<[u64]>>,
    pruning: Option<Box<Pruning>>,
}

impl Module {
    /// A module of `size` bytes at `offset`. Its role follows from its images.
    pub fn new(container: Container, offset: u64, size: u64, mut images: Vec<Image>) -> Self {
        images.shrink_to_fit();
        Self {
            container,
            offset,
            size,
            role: role_of(&images),
            images,
            complete: true,
            compressed_bundle_version: None,
            section: None,
            name: None,
            example_kernel: None,
            units: None,
            pruning: None,
        }
    }

    /// The module as it would be with only these images.
    pub(crate) fn retaining(&self, keep: impl Fn(&Image) -> bool) -> Self {
        let mut module = self.clone();
        module.images.retain(keep);
        module
    }

    /// Overrides the role.
    #[must_use]
    pub fn with_role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Records that part of the module could not be read. Whether it loads is then unknown.
    #[must_use]
    pub fn with_gap(mut self) -> Self {
        self.complete = false;
        // What was not read may define something.
        if self.role == Role::Empty {
            self.role = Role::Loadable;
        }
        self
    }

    /// Records that it is a compressed offload bundle whose header has this version.
    #[must_use]
    pub fn with_compressed_bundle_version(self, version: u16) -> Self {
        Self {
            compressed_bundle_version: Some(version),
            ..self
        }
    }

    pub(crate) fn compressed_bundle_version(&self) -> Option<u16> {
        self.compressed_bundle_version
    }

    /// Records the host section that holds it.
    #[must_use]
    pub fn with_section(self, section: Arc<str>) -> Self {
        Self {
            section: Some(section),
            ..self
        }
    }

    /// Records its symbol, or the source file that it was built from.
    #[must_use]
    pub fn with_name(self, name: &str) -> Self {
        Self {
            name: Some(name.into()),
            ..self
        }
    }

    /// Records one of its kernels, to know the module by.
    #[must_use]
    pub fn with_example_kernel(self, name: &str) -> Self {
        Self {
            example_kernel: Some(name.into()),
            ..self
        }
    }

    /// Records the offsets of the modules in the same file that it was linked from.
    #[must_use]
    pub fn with_units(self, units: Vec<u64>) -> Self {
        self.with_shared_units(units.into())
    }

    /// As [`with_units`](Self::with_units), for a list that many modules have in common.
    #[must_use]
    pub fn with_shared_units(self, units: Arc<[u64]>) -> Self {
        Self {
            units: Some(units).filter(|units| !units.is_empty()),
            ..self
        }
    }

    /// Records what it was like before it was pruned.
    #[doc(hidden)]
    #[must_use]
    pub fn with_pruning(mut self, pruning: Pruning) -> Self {
        if pruning.role != Role::Empty {
            self.role = pruning.role;
        }
        if let Some(kernel) = &pruning.kernel {
            self.example_kernel = Some(kernel.as_str().into());
        }
        self.pruning = Some(Box::new(pruning));
        self
    }

    /// What it was like before it was pruned, if it was.
    #[doc(hidden)]
    pub fn pruning(&self) -> Option<&Pruning> {
        self.pruning.as_deref()
    }

    /// The images that pruning removed.
    pub(crate) fn removed_images(&self) -> &[Image] {
        self.pruning().map_or(&[], |pruning| &pruning.removed)
    }

    /// The images that it was built with, including any that pruning removed.
    pub(crate) fn built_images(&self) -> impl Iterator<Item = &Image> + Clone {
        self.images.iter().chain(self.removed_images())
    }

    /// What holds its images together.
    pub fn container(&self) -> Container {
        self.container
    }

    /// Where it starts in its file or archive member.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many bytes of the file it takes, headers included.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Its images, in file order.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// Its images, for a reader that learns more about them later.
    pub fn images_mut(&mut self) -> &mut [Image] {
        &mut self.images
    }

    /// What it is for.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Whether everything that was looked at in it could be read.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// The host section that holds it.
    pub fn section(&self) -> Option<&str> {
        self.section.as_deref()
    }

    /// Its symbol, or the source file that it was built from, where the file records one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The mangled name of one of its kernels.
    pub fn example_kernel(&self) -> Option<&str> {
        self.example_kernel.as_deref()
    }

    /// The offsets of the modules that it was linked from. The driver falls back on them.
    pub fn units(&self) -> &[u64] {
        self.units.as_deref().unwrap_or_default()
    }

    /// Whether it is known to have no kernel that does anything, on any GPU.
    pub fn is_idle(&self) -> bool {
        // An old cubin does not show that its kernels are empty, but PTX of its target does.
        let idle_ptx: HashSet<_> = self
            .images
            .iter()
            .filter(|image| image.kind() == ImageKind::Ptx && image.is_idle())
            .map(Image::target)
            .collect();
        let is_idle = |image: &Image| {
            image.is_idle()
                || (image.kind() == ImageKind::Cubin && idle_ptx.contains(&image.target()))
        };
        let was_idle = |pruning: &Pruning| pruning.is_idle || pruning.removed.is_empty();
        self.complete && self.images.iter().all(is_idle) && self.pruning().is_none_or(was_idle)
    }

    /// Whether it is, or may be, meant for this kind of driver.
    pub fn is_for(&self, api: Api) -> bool {
        if self.container == Container::FatBinary {
            return api == Api::Cuda;
        }
        if self.container == Container::Kpack {
            return api == Api::Rocm;
        }
        let known_apis = || {
            self.built_images()
                .filter_map(|image| image.requirement().api())
        };
        known_apis().next().is_none() || known_apis().any(|own| own == api)
    }
}

fn role_of(images: &[Image]) -> Role {
    let is_relocatable = |image: &Image| match image.requirement() {
        Requirement::Cubin(cubin) => cubin.relocatable,
        _ => false,
    };
    let is_linker_input =
        |image: &Image| matches!(image.kind(), ImageKind::LtoIr | ImageKind::LlvmBitcode);

    if images.is_empty() {
        Role::Empty
    } else if images.iter().any(is_relocatable) || images.iter().all(is_linker_input) {
        Role::LinkInput
    } else {
        Role::Loadable
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{cubin, fat_binary, ptx};

    fn lto_ir() -> Image {
        Image::new(Requirement::LtoIr("sm_80".parse().unwrap()), 100)
    }

    #[test]
    fn the_role_follows_from_the_images() {
        assert_eq!(fat_binary([]).role(), Role::Empty);
        assert_eq!(fat_binary([lto_ir()]).role(), Role::LinkInput);
        assert_eq!(
            fat_binary([lto_ir(), cubin("sm_80")]).role(),
            Role::Loadable
        );
    }

    #[test]
    fn idle_ptx_speaks_only_for_the_cubin_of_its_own_target() {
        let idle = || ptx("sm_52", "8.7").with_idle(true);
        assert!(fat_binary([cubin("sm_52"), idle()]).is_idle());
        assert!(!fat_binary([cubin("sm_90"), idle()]).is_idle());
    }

    #[test]
    fn a_module_with_a_gap_is_not_taken_for_empty() {
        assert_eq!(fat_binary([]).with_gap().role(), Role::Loadable);
    }

    #[test]
    fn a_module_of_unknown_images_may_be_for_any_driver() {
        let unknown = Image::new(Requirement::Unknown(None), 100);
        let bundle = Module::new(Container::OffloadBundle, 0, 100, vec![unknown.clone()]);
        assert!(bundle.is_for(Api::Rocm));
        assert!(!fat_binary([unknown]).is_for(Api::Rocm));
    }
}
