//! What the SPIR-V modules of an input need, taken together.

use crate::json::{string, strings};
use gpuport::{Requirement, SpirvRequirement, Statement, VulkanVersion};
use indexmap::{IndexMap, IndexSet};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct SpirvSummary {
    /// `vulkan` or `opencl`.
    pub(super) api: &'static str,
    pub(super) modules: usize,
    /// The highest version among the modules.
    pub(super) spirv_version: String,
    /// The lowest Vulkan version that takes all of them with no extension for it.
    pub(super) min_vulkan: Option<String>,
    pub(super) needs: Vec<SpirvNeed>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SpirvNeed {
    pub(super) subject: String,
    /// What an application can enable for it; any one will do.
    pub(super) alternatives: Vec<String>,
    pub(super) modules: usize,
}

impl SpirvSummary {
    pub(super) fn headline(&self) -> String {
        let needs = match (&self.min_vulkan, self.api) {
            (Some(vulkan), _) => format!("needs Vulkan {vulkan}"),
            (None, "opencl") => "needs an OpenCL or Level Zero device that lists it".into(),
            (None, _) => "is newer than any known Vulkan takes".into(),
        };
        format!("SPIR-V {} {needs}", self.spirv_version)
    }
}

pub(super) fn modules(statement: &Statement) -> impl Iterator<Item = &SpirvRequirement> {
    statement.images().filter_map(|image| {
        if let Requirement::Spirv(module) = image.requirement() {
            Some(&**module)
        } else {
            None
        }
    })
}

pub(super) fn summaries(statement: &Statement) -> Vec<SpirvSummary> {
    let (kernels, shaders): (Vec<_>, Vec<_>) =
        modules(statement).partition(|module| module.is_kernel());
    [summary("vulkan", &shaders), summary("opencl", &kernels)]
        .into_iter()
        .flatten()
        .collect()
}

fn summary(api: &'static str, modules: &[&SpirvRequirement]) -> Option<SpirvSummary> {
    let newest = modules.iter().max_by_key(|module| module.version)?;
    let min_vulkan = newest.min_vulkan().filter(|_| !newest.is_kernel());
    let mut counts: IndexMap<(String, Vec<String>), usize> = IndexMap::new();
    for module in modules {
        let needs: IndexSet<_> = if module.is_kernel() {
            strings(&module.capabilities)
                .into_iter()
                .chain(module.extensions.clone())
                .map(|name| (name, Vec::new()))
                .collect()
        } else {
            let version = min_vulkan.unwrap_or(VulkanVersion::new(1, 0));
            let beyond_core = module
                .vulkan_needs()
                .into_iter()
                .filter(|need| !need.is_core_in(version));
            beyond_core
                .map(|need| (need.subject().to_owned(), need.alternatives()))
                .collect()
        };
        needs
            .into_iter()
            .for_each(|need| *counts.entry(need).or_default() += 1);
    }
    let needs = counts.sorted_by(|_, a, _, b| b.cmp(a));
    let needs = needs
        .map(|((subject, alternatives), modules)| SpirvNeed {
            subject,
            alternatives,
            modules,
        })
        .collect();
    Some(SpirvSummary {
        api,
        modules: modules.len(),
        spirv_version: newest.version.to_string(),
        min_vulkan: string(min_vulkan),
        needs,
    })
}
