//! What the SPIR-V modules of an input need, taken together.

use gpuport::{Api, Requirement, SpirvRequirement, SpirvVersion, Statement, VulkanVersion};
use indexmap::{IndexMap, IndexSet};
use std::cmp::Reverse;

/// The Vulkan shaders of an input, or its OpenCL kernels.
#[derive(Debug)]
pub(super) struct Summary {
    pub(super) api: Api,
    pub(super) modules: usize,
    /// The highest among the modules.
    pub(super) version: SpirvVersion,
    /// The lowest Vulkan that takes `version`; `None` for OpenCL, or if no known one does.
    pub(super) min_vulkan: Option<VulkanVersion>,
    /// Each need with how many modules have it, the most common first.
    pub(super) needs: IndexMap<Need, usize>,
}

/// A capability, an extension, or a use of one, that not every device offers.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Need {
    pub(super) subject: String,
    /// What an application can enable for it; any one will do.
    pub(super) alternatives: Vec<String>,
}

pub(super) fn modules(statement: &Statement) -> impl Iterator<Item = &SpirvRequirement> {
    statement
        .images()
        .filter_map(|image| match image.requirement() {
            Requirement::Spirv(module) => Some(&**module),
            _ => None,
        })
}

/// One for Vulkan and one for OpenCL, as far as there are modules for them.
pub(super) fn summaries(statement: &Statement) -> Vec<Summary> {
    let (kernels, shaders): (Vec<_>, Vec<_>) =
        modules(statement).partition(|module| module.is_kernel());
    let mut summaries = Vec::new();
    summaries.extend(summary(Api::Vulkan, &shaders));
    summaries.extend(summary(Api::OpenCl, &kernels));
    summaries
}

fn summary(api: Api, modules: &[&SpirvRequirement]) -> Option<Summary> {
    let newest = modules.iter().max_by_key(|module| module.version)?;
    let min_vulkan = match api {
        Api::Vulkan => newest.min_vulkan(),
        _ => None,
    };

    let mut needs: IndexMap<Need, usize> = IndexMap::new();
    for module in modules {
        let own_needs = match api {
            Api::Vulkan => shader_needs(module, min_vulkan.unwrap_or(VulkanVersion::new(1, 0))),
            _ => kernel_needs(module),
        };
        for need in own_needs {
            *needs.entry(need).or_default() += 1;
        }
    }
    needs.sort_by_key(|_, &count| Reverse(count));

    Some(Summary {
        api,
        modules: modules.len(),
        version: newest.version,
        min_vulkan,
        needs,
    })
}

/// What a shader needs beyond what `vulkan` guarantees.
fn shader_needs(module: &SpirvRequirement, vulkan: VulkanVersion) -> IndexSet<Need> {
    let mut needs = IndexSet::new();
    for need in module.vulkan_needs() {
        if !need.is_core_in(vulkan) {
            needs.insert(Need {
                subject: need.subject().to_owned(),
                alternatives: need.alternatives(),
            });
        }
    }
    needs
}

fn kernel_needs(module: &SpirvRequirement) -> IndexSet<Need> {
    let capabilities = module.capabilities.iter().map(ToString::to_string);
    let extensions = module.extensions.iter().cloned();
    let needs = capabilities.chain(extensions).map(|subject| Need {
        subject,
        alternatives: Vec::new(),
    });
    needs.collect()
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
        assert_eq!(summary.needs[0], 2);
    }
}
