//! What a shader needs of Vulkan, as a list that both verdicts and summaries are made from.

use crate::catalog::vulkan::enable::Enable;
use crate::catalog::vulkan::{capabilities, extensions, facts, stages, usages};
use crate::model::spirv::{EntryPoint, SpirvRequirement, Stage, Usage};
use crate::model::version::VulkanVersion;
use indexmap::IndexSet;
use std::borrow::Cow;
use std::fmt;

/// The part of a module that asks something of a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Demand {
    /// By the name that it has in this module.
    Capability(String),
    Extension(String),
    Stage(Stage),
    Usage(Usage),
    /// An atomic operation on floats or 64-bit integers.
    Atomic,
}

impl Demand {
    /// What SPIR-V calls it, if it is one thing with a name.
    pub(super) fn spirv_name(&self) -> Option<&str> {
        match self {
            Self::Capability(name) | Self::Extension(name) => Some(name),
            Self::Usage(execution_mode @ Usage::LocalSizeId) => Some(execution_mode.as_str()),
            Self::Stage(_) | Self::Usage(_) | Self::Atomic => None,
        }
    }
}

impl fmt::Display for Demand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Capability(name) | Self::Extension(name) => f.write_str(name),
            Self::Stage(stage) => write!(f, "the {stage} stage"),
            Self::Usage(usage) => write!(f, "{usage}"),
            Self::Atomic => f.write_str("an atomic operation"),
        }
    }
}

/// Something that a shader needs, and the ways in which a Vulkan device can offer it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Need<'a> {
    pub(super) demand: Demand,
    /// The demand in words.
    subject: String,
    /// Any one is enough. `None` if the catalog lacks the demand; empty if Vulkan never allows it.
    pub(super) enables: Option<Cow<'a, [Enable]>>,
}

impl<'a> Need<'a> {
    /// For a capability or an extension, with what the catalog lists for it.
    fn listed(demand: Demand, enables: Option<&'a [Enable]>) -> Self {
        Self {
            subject: demand.to_string(),
            demand,
            enables: enables.map(Cow::Borrowed),
        }
    }

    fn only_through(demand: Demand, enable: Enable) -> Self {
        Self {
            subject: demand.to_string(),
            demand,
            enables: Some(Cow::Owned(vec![enable])),
        }
    }
}

impl Need<'_> {
    pub(super) fn known_enables(&self) -> &[Enable] {
        self.enables.as_deref().unwrap_or_default()
    }

    /// The capability, extension, stage or operation.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// What an application can enable for it, in words. Any one is enough. The list is empty if
    /// nothing is known to enable it.
    pub fn alternatives(&self) -> Vec<String> {
        self.known_enables().iter().map(facts::describe).collect()
    }

    /// Whether every device of this version has it, with nothing to enable.
    pub fn is_core_in(&self, version: VulkanVersion) -> bool {
        let mut enables = self.known_enables().iter();
        enables.any(|enable| matches!(enable, Enable::Version(first) if *first <= version))
    }
}

impl SpirvRequirement {
    /// The capabilities, extensions and features that it needs of Vulkan.
    pub fn vulkan_needs(&self) -> Vec<Need<'_>> {
        let mut needs = IndexSet::new();

        for capability in self.all_capabilities() {
            let enables = capabilities::enables(capability);
            // Some capabilities imply one that Vulkan does not list, and are valid all the same.
            let is_unlisted = enables.is_none_or(<[Enable]>::is_empty);
            if is_unlisted && !self.capabilities.contains(&capability) {
                continue;
            }
            let name = capabilities::name_in(self, capability);
            needs.insert(Need::listed(Demand::Capability(name), enables));
        }
        for name in &self.extensions {
            let demand = Demand::Extension(name.clone());
            needs.insert(Need::listed(demand, extensions::enables(name)));
        }
        for entry in &self.entry_points {
            add_features(entry, &mut needs);
        }

        needs.into_iter().collect()
    }
}

/// Adds what an entry point needs beyond the module's capabilities.
fn add_features(entry: &EntryPoint, needs: &mut IndexSet<Need<'_>>) {
    if let Some(key) = stages::find(entry.stage).and_then(|stage| stage.feature) {
        let feature = Enable::Fact(key.into());
        needs.insert(Need::only_through(Demand::Stage(entry.stage), feature));
    }
    for &usage in &entry.usages {
        if let Some(enable) = usages::enable(usage, entry.stage) {
            needs.insert(Need::only_through(Demand::Usage(usage), enable));
        }
    }
    for key in &entry.atomic_features {
        let feature = Enable::Fact(key.clone().into());
        needs.insert(Need::only_through(Demand::Atomic, feature));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::version::SpirvVersion;

    fn declaring(names: &[&str]) -> SpirvRequirement {
        let mut module = SpirvRequirement::new(SpirvVersion::new(1, 0));
        for name in names {
            module.capabilities.push(capabilities::named(name).unwrap());
        }
        module
    }

    fn subjects(module: &SpirvRequirement) -> Vec<String> {
        let needs = module.vulkan_needs();
        needs.iter().map(|need| need.subject().into()).collect()
    }

    #[test]
    fn an_implied_capability_is_needed_only_if_vulkan_lists_it() {
        let implies_int64 = declaring(&["Int64Atomics"]);
        let implies_kernel = declaring(&["Vector16"]);

        assert_eq!(subjects(&implies_int64), ["Int64Atomics", "Int64"]);
        assert_eq!(subjects(&implies_kernel), ["Vector16"]);
    }

    #[test]
    fn entry_points_that_need_the_same_are_listed_once() {
        let mut entry = EntryPoint::new("main", stages::named("MeshEXT").unwrap());
        entry.usages.push(Usage::LocalSizeId);
        entry
            .atomic_features
            .push("shaderSharedInt64Atomics".into());
        let mut module = declaring(&[]);
        module.entry_points = vec![entry.clone(), entry];

        let expected = ["the MeshEXT stage", "LocalSizeId", "an atomic operation"];
        assert_eq!(subjects(&module), expected);
    }

    #[test]
    fn a_subgroup_capability_names_its_flag() {
        let module = declaring(&["GroupNonUniformClustered"]);
        let expected = ["VK_SUBGROUP_FEATURE_CLUSTERED_BIT in subgroupSupportedOperations"];

        assert_eq!(module.vulkan_needs()[0].alternatives(), expected);
    }

    #[test]
    fn an_extension_is_core_from_the_version_that_took_it_in() {
        let mut module = declaring(&[]);
        module.extensions.push("SPV_KHR_8bit_storage".into());
        let needs = module.vulkan_needs();

        assert!(!needs[0].is_core_in(VulkanVersion::new(1, 1)));
        assert!(needs[0].is_core_in(VulkanVersion::new(1, 2)));
    }
}
