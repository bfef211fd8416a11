//! Vulkan and OpenCL devices, real or promised.

use super::fact::FactKind;
use super::target::Api;
use super::version::{SpirvVersion, VulkanVersion};
use indexmap::{IndexMap, IndexSet};

named_enum! {
    /// What it means when a description leaves something out.
    Coverage {
        /// A full report: an extension that it does not list is absent.
        Complete = "complete",
        /// An export that drops things: only what it states to be false is absent.
        Lossy = "lossy",
        /// A version or profile: devices may have more, so nothing is absent.
        Promise = "promise",
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Interface {
    Vulkan(VulkanVersion),
    OpenCl { spirv_versions: Vec<SpirvVersion> },
}

/// A Vulkan or OpenCL device, or what a version or profile guarantees of one.
///
/// Its features, properties and limits are called *facts*. Of the members of Vulkan's structs it
/// keeps only those that some rule reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    name: String,
    interface: Interface,
    coverage: Coverage,
    extensions: IndexSet<String>,
    facts: IndexMap<String, u64>,
}

impl Device {
    /// A Vulkan device of which nothing is known yet.
    pub fn new_vulkan(name: impl Into<String>, version: VulkanVersion, coverage: Coverage) -> Self {
        Self::new(name.into(), Interface::Vulkan(version), coverage)
    }

    /// An OpenCL device that accepts these SPIR-V versions, and of which nothing else is known yet.
    pub fn new_opencl(
        name: impl Into<String>,
        spirv_versions: Vec<SpirvVersion>,
        coverage: Coverage,
    ) -> Self {
        Self::new(name.into(), Interface::OpenCl { spirv_versions }, coverage)
    }

    fn new(name: String, interface: Interface, coverage: Coverage) -> Self {
        Self {
            name,
            interface,
            coverage,
            extensions: IndexSet::new(),
            facts: IndexMap::new(),
        }
    }

    /// Records an extension.
    pub fn add_extension(&mut self, name: &str) {
        self.extensions.insert(name.into());
    }

    /// Records a fact by its key in [`facts`](Self::facts).
    ///
    /// If the fact is there already, the more capable value is kept: the larger of two limits, or
    /// the flags of both.
    pub fn add_fact(&mut self, key: &str, value: u64) {
        let known = self.facts.entry(key.into()).or_insert(value);
        *known = FactKind::of(key).more_capable(*known, value);
    }

    /// Of two values of a fact, what a device has whichever of them it has.
    #[doc(hidden)]
    pub fn less_capable(key: &str, one: u64, other: u64) -> u64 {
        FactKind::of(key).less_capable(one, other)
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// [`Api::Vulkan`] or [`Api::OpenCl`].
    pub fn api(&self) -> Api {
        match self.interface {
            Interface::Vulkan(_) => Api::Vulkan,
            Interface::OpenCl { .. } => Api::OpenCl,
        }
    }

    /// The API version of a Vulkan device.
    pub fn vulkan_version(&self) -> Option<VulkanVersion> {
        match self.interface {
            Interface::Vulkan(version) => Some(version),
            Interface::OpenCl { .. } => None,
        }
    }

    /// What it means when something is not listed.
    pub fn coverage(&self) -> Coverage {
        self.coverage
    }

    /// Its extensions.
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.extensions.iter().map(String::as_str)
    }

    /// Its features, properties and limits. True is 1. A limit below zero is given by its
    /// magnitude, and an interpolation offset in 65536ths of a pixel.
    pub fn facts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.facts.iter().map(|(key, &value)| (key.as_str(), value))
    }

    pub(crate) fn lists_extension(&self, name: &str) -> bool {
        self.extensions.contains(name)
    }

    pub(crate) fn fact(&self, key: &str) -> Option<u64> {
        self.facts.get(key).copied()
    }

    /// The SPIR-V versions that an OpenCL device accepts.
    pub(crate) fn spirv_versions(&self) -> &[SpirvVersion] {
        match &self.interface {
            Interface::OpenCl { spirv_versions } => spirv_versions,
            Interface::Vulkan(_) => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stated_twice(key: &str, first: u64, second: u64) -> Option<u64> {
        let mut device = Device::new_vulkan("", VulkanVersion::new(1, 0), Coverage::Complete);
        device.add_fact(key, first);
        device.add_fact(key, second);
        device.fact(key)
    }

    #[test]
    fn of_two_limits_the_larger_is_kept() {
        assert_eq!(stated_twice("maxPushConstantsSize", 256, 128), Some(256));
    }

    #[test]
    fn flags_and_features_add_up() {
        assert_eq!(stated_twice("subgroupSupportedStages", 2, 1), Some(3));
        assert_eq!(stated_twice("shaderInt64", 1, 0), Some(1));
    }
}
