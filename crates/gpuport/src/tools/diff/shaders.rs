//! What Vulkan shaders need in a new build, and did not in the old.

use gpuport_core::{File, Module, Need, Requirement, ShaderNeeds, SpirvRequirement};
use gpuport_core::{Statement, VulkanVersion};
use indexmap::IndexSet;

/// The SPIR-V modules that are for Vulkan, not for OpenCL.
fn shaders(files: &[File]) -> impl Iterator<Item = &SpirvRequirement> {
    let modules = files.iter().flat_map(File::modules);
    let images = modules.flat_map(Module::images);
    images.filter_map(|image| match image.requirement() {
        Requirement::Spirv(module) if !module.is_kernel() => Some(module.as_ref()),
        _ => None,
    })
}

pub(super) fn min_vulkan(statement: &Statement) -> Option<VulkanVersion> {
    let versions = shaders(statement.files()).filter_map(SpirvRequirement::min_vulkan);
    versions.max()
}

/// The needs that no shader of the old build has.
pub(super) fn needs_added(old: &Statement, new: &Statement) -> Vec<String> {
    let subjects = |build: &Statement| -> IndexSet<String> {
        let needs = shaders(build.files()).flat_map(SpirvRequirement::vulkan_needs);
        needs.map(|need| need.subject().to_owned()).collect()
    };
    subjects(new).difference(&subjects(old)).cloned().collect()
}

/// How the shaders of one file changed.
pub(super) struct FileChange {
    pub(super) vulkan: [Option<VulkanVersion>; 2],
    pub(super) needs_added: Vec<String>,
}

impl FileChange {
    /// All that an added file needs is new, apart from what every device has.
    pub(super) fn between(old: Option<&File>, new: Option<&File>) -> Self {
        let old = needs_of(old);
        let new = needs_of(new);

        let known: IndexSet<&Need<'_>> = old.needs().collect();
        let vulkan = new.min_vulkan().unwrap_or(VulkanVersion::new(1, 0));
        let added = new
            .distinct_needs()
            .filter(|it| !known.contains(it) && !it.is_core_in(vulkan));
        let subjects: IndexSet<&str> = added.map(Need::subject).collect();
        Self {
            vulkan: [old.min_vulkan(), new.min_vulkan()],
            needs_added: subjects.into_iter().map(String::from).collect(),
        }
    }
}

fn needs_of(file: Option<&File>) -> ShaderNeeds<'_> {
    ShaderNeeds::of(shaders(file.map(std::slice::from_ref).unwrap_or_default()))
}
