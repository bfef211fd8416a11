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
        let mut summary = Self {
            api,
            modules: modules.len(),
            version: newest.version,
            min_vulkan: match api {
                Api::Vulkan => newest.min_vulkan(),
                _ => None,
            },
            needs: IndexMap::new(),
        };
        for &placed in modules {
            match api {
                Api::Vulkan => summary.add_shader(placed),
                _ => summary.add_kernel(placed),
            }
        }
        summary.needs.sort_by_key(|_, users| Reverse(users.modules));
        Some(summary)
    }

    /// Adds what it needs beyond what the summary's version guarantees.
    fn add_shader(&mut self, placed: Placed<'a>) {
        let vulkan = self.min_vulkan.unwrap_or(VulkanVersion::new(1, 0));
        let all = ShaderNeeds::of([placed.module]);
        let distinct: IndexSet<_> = all.distinct_needs().collect();

        // The headline has the version.
        let needs = all.needs().filter(|need| need.spirv_version().is_none());
        for need in needs.filter(|need| !need.is_core_in(vulkan)) {
            let in_words = Need {
                subject: need.subject().to_owned(),
                alternatives: need.alternatives(),
                provisions: need.provisions(),
            };
            self.count(in_words, placed).is_distinct |= distinct.contains(need);
        }
    }

    fn add_kernel(&mut self, placed: Placed<'a>) {
        let capabilities = placed.module.capabilities.iter().map(ToString::to_string);
        for subject in capabilities.chain(placed.module.extensions.iter().cloned()) {
            let need = Need {
                subject,
                alternatives: Vec::new(),
                provisions: Vec::new(),
            };
            self.count(need, placed).is_distinct = true;
        }
    }

    fn count(&mut self, need: Need, placed: Placed<'a>) -> &mut Users<'a> {
        let users = self.needs.entry(need).or_default();
        users.modules += 1;
        users.paths.insert(placed.path);
        users
    }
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
