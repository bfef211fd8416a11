//! What a shader needs of Vulkan, as a list that both verdicts and summaries are made from.

use super::demand::Demand;
use super::provision::{self, Provision};
use super::vulkan_rules::{self, Ask, RuleUse};
use crate::catalog::vulkan::enable::Enable;
use crate::catalog::vulkan::{capabilities, extensions, facts, versions};
use crate::model::spirv::SpirvRequirement;
use crate::model::version::{SpirvVersion, VulkanVersion};
use indexmap::IndexSet;
use std::borrow::Cow;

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

    /// `None` for SPIR-V 1.0, which every device takes.
    pub(super) fn of_version(module: &SpirvRequirement) -> Option<Self> {
        let spirv = module.version;
        if spirv <= SpirvVersion::new(1, 0) {
            return None;
        }

        let enables = module.min_vulkan().map(|first| {
            let mut enables = vec![Enable::Version(first)];
            enables.extend(versions::extensions_for(spirv, first).map(Enable::Extension));
            Cow::Owned(enables)
        });
        let demand = Demand::Version(spirv);
        Some(Self {
            subject: demand.to_string(),
            demand,
            enables,
        })
    }

    /// `None` unless the rule asks for a feature or a property.
    pub(super) fn of_rule(used: RuleUse) -> Option<Self> {
        let Ask::AnyOf(enables) = used.ask else {
            return None;
        };
        Some(Self {
            subject: used.demand.to_string(),
            demand: used.demand,
            enables: Some(Cow::Owned(enables)),
        })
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

    /// The SPIR-V version, if the need is for one.
    pub fn spirv_version(&self) -> Option<SpirvVersion> {
        match self.demand {
            Demand::Version(version) => Some(version),
            _ => None,
        }
    }

    /// The ways in which a device can meet it. Any one is enough.
    pub fn provisions(&self) -> Vec<Provision> {
        self.known_enables()
            .iter()
            .flat_map(Provision::all_of)
            .collect()
    }

    pub(super) fn vulkan_extensions(&self) -> impl Iterator<Item = &'static str> {
        provision::extensions_with(self.known_enables())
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
        let mut needs = self.declared_needs();
        let rules = vulkan_rules::applying_to(self);
        let for_all_devices = rules.into_iter().filter(|used| used.only_with.is_none());
        needs.extend(for_all_devices.filter_map(Need::of_rule));
        needs.into_iter().collect()
    }

    /// The needs of its capabilities and extensions.
    pub(super) fn declared_needs(&self) -> IndexSet<Need<'_>> {
        let mut needs = IndexSet::new();

        let declared: IndexSet<_> = self.capabilities.iter().collect();
        for capability in self.all_capabilities() {
            let enables = capabilities::enables(capability);
            // Some capabilities imply one that Vulkan does not list, and are valid all the same.
            let is_unlisted = enables.is_none_or(<[Enable]>::is_empty);
            if is_unlisted && !declared.contains(&capability) {
                continue;
            }
            let name = capabilities::name_in(self, capability);
            needs.insert(Need::listed(Demand::Capability(name), enables));
        }
        for name in &self.extensions {
            let demand = Demand::Extension(name.clone());
            needs.insert(Need::listed(demand, extensions::enables(name)));
        }
        needs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::vulkan::stages;
    use crate::model::spirv::{EntryPoint, Usage};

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
