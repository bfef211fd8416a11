//! What a shader needs of Vulkan, as a list that both verdicts and summaries are made from.

use crate::catalog::vulkan::{self, Enable};
use crate::{EntryPoint, ReasonCode, SpirvRequirement, SpirvVersion, Stage, Usage, VulkanVersion};

/// Something that a shader needs, and the ways in which a Vulkan device can offer it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Need<'a> {
    pub(super) code: ReasonCode,
    pub(super) subject: String,
    /// `None` if the catalog lacks it; empty if Vulkan never allows it.
    pub(super) ways: Option<Vec<Enable<'a>>>,
}

impl Need<'_> {
    /// The capability, extension, stage or operation.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// What an application can enable for it, in words; any one will do. Empty if nothing known does.
    pub fn alternatives(&self) -> Vec<String> {
        let describe = |way: &Enable<'_>| match way {
            Enable::Fact(key)
                if vulkan::providers(key) != [Enable::Version(VulkanVersion::new(1, 0))] =>
            {
                let providers: Vec<_> = vulkan::providers(key)
                    .iter()
                    .map(ToString::to_string)
                    .collect();
                format!("{key} ({})", providers.join(" or "))
            }
            _ => way.to_string(),
        };
        self.ways.iter().flatten().map(describe).collect()
    }

    /// Whether every device of this version has it, with nothing to enable.
    pub fn is_core_in(&self, version: VulkanVersion) -> bool {
        self.ways
            .iter()
            .flatten()
            .any(|way| matches!(way, Enable::Version(first) if *first <= version))
    }
}

impl SpirvRequirement {
    /// The first Vulkan version that takes its SPIR-V version with no extension; `None` if none is known to.
    pub fn min_vulkan(&self) -> Option<VulkanVersion> {
        let newest_spirv = [0, 3, 5, 6].map(|minor| SpirvVersion::new(1, minor));
        newest_spirv
            .iter()
            .position(|&newest| self.version <= newest)
            .map(|minor| VulkanVersion::new(1, minor as u16))
    }

    /// The capabilities, extensions and features that it needs of Vulkan.
    pub fn vulkan_needs(&self) -> Vec<Need<'_>> {
        let mut needs = indexmap::IndexSet::new();
        for capability in self.all_capabilities() {
            let ways = vulkan::capability(capability).map(|known| known.enables.clone());
            // Some capabilities imply one that Vulkan does not list, and are valid all the same.
            if self.capabilities.contains(&capability)
                || ways.as_ref().is_some_and(|ways| !ways.is_empty())
            {
                let subject = vulkan::alias(capability, &self.extensions)
                    .map_or_else(|| capability.to_string(), String::from);
                needs.insert(Need {
                    code: ReasonCode::CapabilityMissing,
                    subject,
                    ways,
                });
            }
        }
        for name in &self.extensions {
            let ways = vulkan::extension(name).map(<[_]>::to_vec);
            needs.insert(Need {
                code: ReasonCode::ExtensionMissing,
                subject: name.clone(),
                ways,
            });
        }
        needs.extend(self.entry_points.iter().flat_map(features));
        needs.into_iter().collect()
    }
}

fn features(entry: &EntryPoint) -> impl Iterator<Item = Need<'_>> {
    let stage = entry.stage;
    let need = |subject: String, way| Need {
        code: ReasonCode::CapabilityMissing,
        subject,
        ways: Some(vec![way]),
    };
    let for_stage =
        stage_feature(stage).map(|key| need(format!("the {stage} stage"), Enable::Fact(key)));
    let for_usages = entry.usages.iter().filter_map(move |&usage| {
        let way = match usage {
            Usage::LocalSizeId => Enable::Fact("maintenance4"),
            Usage::WorkgroupInitializer => Enable::Fact("shaderZeroInitializeWorkgroupMemory"),
            Usage::SubgroupExtendedTypes => Enable::Fact("shaderSubgroupExtendedTypes"),
            Usage::DeviceScope => Enable::Fact("vulkanMemoryModelDeviceScope"),
            Usage::WritableStorage if stage == Stage::FRAGMENT => {
                Enable::Fact("fragmentStoresAndAtomics")
            }
            Usage::WritableStorage if stage < Stage::FRAGMENT => {
                Enable::Fact("vertexPipelineStoresAndAtomics")
            }
            // Compute shaders always have subgroup operations.
            Usage::Subgroup if stage != Stage::COMPUTE => {
                Enable::Bits("subgroupSupportedStages", stage.vulkan_bit())
            }
            Usage::Quad if stage != Stage::COMPUTE && stage != Stage::FRAGMENT => {
                Enable::Fact("subgroupQuadOperationsInAllStages")
            }
            _ => return None,
        };
        Some(need(usage.to_string(), way))
    });
    let for_atomics = entry
        .atomic_features
        .iter()
        .map(move |key| need("an atomic operation".into(), Enable::Fact(key)));
    for_stage.into_iter().chain(for_usages).chain(for_atomics)
}

/// Geometry and tessellation are covered by the capabilities that those stages must declare.
fn stage_feature(stage: Stage) -> Option<&'static str> {
    match stage.name()? {
        "TaskEXT" => Some("taskShader"),
        "MeshEXT" => Some("meshShader"),
        "TaskNV" => Some("taskShaderNV"),
        "MeshNV" => Some("meshShaderNV"),
        _ => None,
    }
}
