//! What the SPIR-V modules of an input need, taken together.

use gpuport::{
    Api, File, Module, Provision, Requirement, ShaderNeeds, SpirvRequirement, SpirvVersion,
    Statement, VulkanVersion,
};
use indexmap::{IndexMap, IndexSet};
use std::cmp::Reverse;

/// The Vulkan shaders of an input, or its OpenCL kernels.
#[derive(Debug)]
pub(super) struct Summary<'a> {
    pub(super) api: Api,
    pub(super) modules: usize,
    /// The highest among the modules.
    pub(super) version: SpirvVersion,
    /// The lowest Vulkan that takes `version`; `None` for OpenCL, or if no known one does.
    pub(super) min_vulkan: Option<VulkanVersion>,
    /// The most common first.
    pub(super) needs: IndexMap<Need, Users<'a>>,
}

/// A capability, an extension, or a use of one, that not every device offers.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Need {
    pub(super) subject: String,
    /// What an application can enable for it; any one will do.
    pub(super) alternatives: Vec<String>,
    /// The same in Vulkan's own terms.
    pub(super) provisions: Vec<Provision>,
}

/// The modules that have a need.
#[derive(Debug, Default)]
pub(super) struct Users<'a> {
    pub(super) modules: usize,
    pub(super) paths: IndexSet<&'a str>,
    /// Whether in some module it does more than repeat a capability.
    is_distinct: bool,
}

/// A module, and the path of its file.
#[derive(Clone, Copy)]
struct Placed<'a> {
    path: &'a str,
    module: &'a SpirvRequirement,
}

impl<'a> Summary<'a> {
    /// The needs to show to people.
    pub(super) fn distinct_needs(&self) -> impl Iterator<Item = (&Need, &Users<'a>)> {
        self.needs.iter().filter(|(_, users)| users.is_distinct)
    }

    fn of(api: Api, modules: &[Placed<'a>]) -> Option<Self> {
        let newest = modules.iter().max_by_key(|it| it.module.version)?.module;
        let min_vulkan = match api {
            Api::Vulkan => newest.min_vulkan(),
            _ => None,
        };
        let mut needs = match api {
            Api::Vulkan => shader_needs(modules, min_vulkan.unwrap_or(VulkanVersion::new(1, 0))),
            _ => kernel_needs(modules),
        };
        needs.sort_by_key(|_, users| Reverse(users.modules));

        Some(Self {
            api,
            modules: modules.len(),
            version: newest.version,
            min_vulkan,
            needs,
        })
    }
}

impl<'a> Users<'a> {
    fn add(&mut self, placed: &Placed<'a>) {
        self.modules += 1;
        self.paths.insert(placed.path);
    }
}

/// What the shaders need beyond what `vulkan` guarantees.
fn shader_needs<'a>(modules: &[Placed<'a>], vulkan: VulkanVersion) -> IndexMap<Need, Users<'a>> {
    let mut all: IndexMap<gpuport::Need<'a>, Users<'a>> = IndexMap::new();
    for placed in modules {
        let own = ShaderNeeds::of([placed.module]);
        // The headline has the version.
        let is_listed =
            |it: &&gpuport::Need<'_>| !it.is_core_in(vulkan) && it.spirv_version().is_none();
        for need in own.needs().filter(is_listed) {
            all.entry(need.clone()).or_default().add(placed);
        }
        for need in own.distinct_needs().filter(is_listed) {
            all[need].is_distinct = true;
        }
    }

    let in_words = |need: gpuport::Need<'_>| Need {
        subject: need.subject().to_owned(),
        alternatives: need.alternatives(),
        provisions: need.provisions(),
    };
    all.into_iter()
        .map(|(need, users)| (in_words(need), users))
        .collect()
}

fn kernel_needs<'a>(modules: &[Placed<'a>]) -> IndexMap<Need, Users<'a>> {
    let mut all: IndexMap<Need, Users<'a>> = IndexMap::new();
    for placed in modules {
        let capabilities = placed.module.capabilities.iter().map(ToString::to_string);
        for subject in capabilities.chain(placed.module.extensions.iter().cloned()) {
            let need = Need {
                subject,
                alternatives: Vec::new(),
                provisions: Vec::new(),
            };
            let users = all.entry(need).or_default();
            users.add(placed);
            users.is_distinct = true;
        }
    }
    all
}

pub(super) fn modules(statement: &Statement) -> impl Iterator<Item = &SpirvRequirement> {
    statement
        .files()
        .iter()
        .flat_map(in_file)
        .map(|it| it.module)
}

fn in_file(file: &File) -> impl Iterator<Item = Placed<'_>> {
    let path = file.path();
    let images = file.modules().iter().flat_map(Module::images);
    images.filter_map(move |image| match image.requirement() {
        Requirement::Spirv(module) => Some(Placed { path, module }),
        _ => None,
    })
}

/// One for Vulkan and one for OpenCL, as far as there are modules for them.
pub(super) fn summaries(statement: &Statement) -> Vec<Summary<'_>> {
    let all = statement.files().iter().flat_map(in_file);
    let (kernels, shaders): (Vec<_>, Vec<_>) = all.partition(|it| it.module.is_kernel());
    let mut summaries = Vec::new();
    summaries.extend(Summary::of(Api::Vulkan, &shaders));
    summaries.extend(Summary::of(Api::OpenCl, &kernels));
    summaries
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::corpus;

    #[test]
    fn the_newest_module_sets_the_vulkan_version() {
        let inputs = corpus(&["field/half.spv", "field/spirv15.spv"]);
        let summary = &summaries(inputs.statement())[0];
        assert_eq!(summary.min_vulkan, Some(VulkanVersion::new(1, 2)));
    }

    #[test]
    fn a_need_counts_once_for_each_module_that_has_it() {
        let inputs = corpus(&["field/half.spv", "field/half.spv", "field/spirv15.spv"]);
        let summary = &summaries(inputs.statement())[0];
        assert_eq!(summary.modules, 3);
        assert_eq!(summary.needs[0].modules, 2);
    }
}
