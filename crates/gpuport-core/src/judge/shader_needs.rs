//! What many shaders need of Vulkan, taken together.

use super::answer::Answer;
use super::enabling::Enabling;
use super::needs::Need;
use super::vulkan_offers::offers;
use super::vulkan_rules;
use crate::catalog::vulkan::enable::Enable;
use crate::model::device::Device;
use crate::model::requirement::Requirement;
use crate::model::spirv::SpirvRequirement;
use crate::model::statement::Statement;
use crate::model::version::VulkanVersion;
use indexmap::{IndexMap, IndexSet};
use std::collections::HashSet;

/// The union of the needs of some Vulkan shaders.
///
/// Limits are no part of it, since there is nothing to enable for one.
/// [`Statement::check`] compares those with a device.
#[derive(Clone, Debug, Default)]
pub struct ShaderNeeds<'a> {
    needs: IndexSet<Need<'a>>,
    /// Needs on those devices only that have something, such as the portability subset.
    conditional: IndexMap<&'static Enable, IndexSet<Need<'a>>>,
    min_vulkan: Option<VulkanVersion>,
}

impl<'a> ShaderNeeds<'a> {
    /// Takes these modules together. Those for OpenCL are left out.
    pub fn of(modules: impl IntoIterator<Item = &'a SpirvRequirement>) -> Self {
        let mut all = Self::default();
        // The variants of a shader often ask the same.
        let mut seen = HashSet::new();
        for module in modules {
            if !module.is_kernel() && seen.insert(module) {
                all.add(module);
            }
        }
        all
    }

    fn add(&mut self, module: &'a SpirvRequirement) {
        self.min_vulkan = self.min_vulkan.max(module.min_vulkan());
        self.needs.extend(Need::of_version(module));
        self.needs.extend(module.declared_needs());
        for used in vulkan_rules::applying_to(module) {
            let needs = match used.only_with {
                Some(condition) => self.conditional.entry(condition).or_default(),
                None => &mut self.needs,
            };
            needs.extend(Need::of_rule(used));
        }
    }

    /// The first Vulkan version that takes all of their SPIR-V versions with no extension.
    pub fn min_vulkan(&self) -> Option<VulkanVersion> {
        self.min_vulkan
    }

    /// Each need once, in the order in which they were met. A SPIR-V version after 1.0 is one.
    pub fn needs(&self) -> impl Iterator<Item = &Need<'a>> {
        self.needs.iter()
    }

    /// The needs to show to people: without a SPIR-V extension that only repeats a capability, as
    /// `SPV_KHR_ray_query` does `RayQueryKHR`.
    pub fn distinct_needs(&self) -> impl Iterator<Item = &Need<'a>> {
        let capabilities = self.needs().filter(|need| need.demand.is_capability());
        let covered: HashSet<&str> = capabilities.flat_map(Need::vulkan_extensions).collect();
        self.needs().filter(move |need| {
            !need.demand.is_extension() || !need.vulkan_extensions().any(|it| covered.contains(it))
        })
    }

    /// The least that an application must enable on this device to use all of the shaders.
    pub fn enabling(&self, device: &Device) -> Enabling<'a> {
        let mut needs: IndexSet<&Need<'a>> = self.needs().collect();
        for (condition, more) in &self.conditional {
            if offers(device, condition) == Answer::Yes {
                needs.extend(more);
            }
        }
        Enabling::choose(needs, device)
    }
}

impl Statement {
    /// What all of its Vulkan shaders need.
    pub fn shader_needs(&self) -> ShaderNeeds<'_> {
        ShaderNeeds::of(self.images().filter_map(|image| match image.requirement() {
            Requirement::Spirv(module) => Some(&**module),
            _ => None,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::vulkan::capabilities;
    use crate::model::device::Coverage;

    fn shader(spirv: &str, declared: &[&str]) -> SpirvRequirement {
        let mut module = SpirvRequirement::new(spirv.parse().unwrap());
        for &name in declared {
            match capabilities::named(name) {
                Some(capability) => module.capabilities.push(capability),
                None => module.extensions.push(name.into()),
            }
        }
        module
    }

    /// Those names that are no extensions are features.
    fn device(version: &str, offered: &[&str]) -> Device {
        let mut device = Device::new_vulkan("", version.parse().unwrap(), Coverage::Complete);
        for name in offered {
            if name.starts_with("VK_") {
                device.add_extension(name);
            } else {
                device.add_fact(name, 1);
            }
        }
        device
    }

    fn enabled(module: &SpirvRequirement, device: &Device) -> Vec<String> {
        let enabling = ShaderNeeds::of([module]).enabling(device);
        let mut words = vec![enabling.api_version().to_string()];
        words.extend(enabling.instance_extensions().iter().map(|&it| it.into()));
        words.extend(enabling.extensions().iter().map(|&it| it.into()));
        words.extend(enabling.features().iter().map(|it| it.name().into()));
        words.extend(
            enabling
                .unmet()
                .iter()
                .map(|it| format!("no {}", it.subject())),
        );
        words
    }

    #[test]
    fn the_union_has_each_need_once_and_the_highest_version() {
        let modules = [shader("1.3", &["Int8"]), shader("1.0", &["Int8", "Int16"])];
        let all = ShaderNeeds::of(&modules);

        assert_eq!(
            Vec::from_iter(all.needs().map(Need::subject)),
            ["SPIR-V 1.3", "Int8", "Int16"]
        );
        assert_eq!(all.min_vulkan(), Some(VulkanVersion::new(1, 1)));
    }

    #[test]
    fn an_extension_is_distinct_only_without_its_capability() {
        let declared = [
            "RayQueryKHR",
            "SPV_KHR_ray_query",
            "SPV_KHR_non_semantic_info",
        ];
        let module = shader("1.0", &declared);
        let all = ShaderNeeds::of([&module]);
        let mut subjects = Vec::from_iter(all.distinct_needs().map(Need::subject));
        subjects.retain(|subject| declared.contains(subject));

        assert_eq!(subjects, ["RayQueryKHR", "SPV_KHR_non_semantic_info"]);
    }

    #[test]
    fn a_version_is_preferred_to_an_extension_where_the_device_has_it() {
        let module = shader("1.0", &["Int8"]);
        let offered = ["VK_KHR_shader_float16_int8", "shaderInt8"];
        let by_extension = ["1.1", "VK_KHR_shader_float16_int8", "shaderInt8"];

        assert_eq!(
            enabled(&module, &device("1.3", &offered)),
            ["1.2", "shaderInt8"]
        );
        assert_eq!(enabled(&module, &device("1.1", &offered)), by_extension);
    }

    #[test]
    fn an_extension_brings_those_that_it_depends_on() {
        let extensions = [
            "VK_KHR_acceleration_structure",
            "VK_KHR_deferred_host_operations",
            "VK_KHR_ray_query",
        ];
        let module = shader("1.0", &["SPV_KHR_ray_query"]);
        let found = enabled(&module, &device("1.3", &extensions));

        assert_eq!(found, [&["1.2"], &extensions[..]].concat());
    }

    #[test]
    fn on_vulkan_1_0_an_extension_can_need_one_of_the_instance() {
        let module = shader("1.0", &["SPV_KHR_multiview"]);
        let expected = [
            "1.0",
            "VK_KHR_get_physical_device_properties2",
            "VK_KHR_multiview",
        ];

        assert_eq!(
            enabled(&module, &device("1.0", &["VK_KHR_multiview"])),
            expected
        );
    }

    #[test]
    fn one_feature_serves_all_needs_that_it_can() {
        let mut module = shader("1.0", &["Int64Atomics"]);
        let mut entry = crate::EntryPoint::new("main", crate::Stage::COMPUTE);
        entry
            .atomic_features
            .push("shaderSharedInt64Atomics".into());
        module.entry_points.push(entry);
        let offered = [
            "shaderInt64",
            "shaderBufferInt64Atomics",
            "shaderSharedInt64Atomics",
        ];

        let expected = ["1.2", "shaderInt64", "shaderSharedInt64Atomics"];
        assert_eq!(enabled(&module, &device("1.2", &offered)), expected);
    }

    #[test]
    fn what_the_device_does_not_offer_is_unmet() {
        let module = shader("1.5", &["Int64", "Int16"]);
        let expected = ["1.0", "shaderInt16", "no SPIR-V 1.5", "no Int64"];

        assert_eq!(enabled(&module, &device("1.1", &["shaderInt16"])), expected);
    }
}
