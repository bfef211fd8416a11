//! `inspect` as JSON.

use crate::inspect::analysis::Analysis;
use crate::inspect::shaders::Summary;
use crate::json::file::FileHead;
use crate::json::names::Name;
use crate::json::support::Support;
use crate::json::values::Text;
use gpuport::{Api, Outcome, SpirvVersion, VulkanVersion};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub(crate) struct Inspect<'a> {
    /// The date of the catalog of GPUs and drivers that was used.
    catalog_date: &'a str,
    files: Vec<FileHead<'a>>,
    /// One for each GPU in the catalog, of the vendors that the input has code for.
    support: Vec<Support>,
    /// The outcome on an NVIDIA generation yet to come.
    future_gpus: Option<Name<Outcome>>,
    spirv: Vec<SpirvSummary<'a>>,
    /// GPU packages that the input depends on, and that were not part of it.
    unchecked_dependencies: Vec<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct SpirvSummary<'a> {
    /// `vulkan` or `opencl`.
    api: Name<Api>,
    modules: usize,
    /// The highest version among the modules.
    spirv_version: Text<SpirvVersion>,
    /// The lowest Vulkan version that takes that SPIR-V version without an extension.
    min_vulkan: Option<Text<VulkanVersion>>,
    needs: Vec<SpirvNeed<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct SpirvNeed<'a> {
    subject: &'a str,
    /// What an application can enable for it; any one will do.
    alternatives: &'a [String],
    modules: usize,
}

impl<'a> Inspect<'a> {
    pub(super) fn new(analysis: &'a Analysis<'_>) -> Self {
        let statement = analysis.statement();
        Self {
            catalog_date: analysis.catalog.date(),
            files: statement.files().iter().map(FileHead::new).collect(),
            support: analysis.support.iter().map(Support::new).collect(),
            future_gpus: analysis.future.map(|future| Name(future.outcome)),
            spirv: analysis.spirv.iter().map(SpirvSummary::new).collect(),
            unchecked_dependencies: statement.unchecked_dependencies(),
        }
    }
}

impl<'a> SpirvSummary<'a> {
    fn new(summary: &'a Summary) -> Self {
        Self {
            api: Name(summary.api),
            modules: summary.modules,
            spirv_version: Text(summary.version),
            min_vulkan: summary.min_vulkan.map(Text),
            needs: spirv_needs(summary),
        }
    }
}

pub(super) fn spirv_needs(summary: &Summary) -> Vec<SpirvNeed<'_>> {
    let needs = summary.needs.iter().map(|(need, &modules)| SpirvNeed {
        subject: &need.subject,
        alternatives: &need.alternatives,
        modules,
    });
    needs.collect()
}
