//! A feature or a property, as an application names it to Vulkan.

use std::fmt;

/// A member of one of Vulkan's structs of features or properties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StructMember {
    structure: &'static str,
    name: &'static str,
}

impl StructMember {
    pub(crate) const fn new(structure: &'static str, name: &'static str) -> Self {
        Self { structure, name }
    }

    /// The struct, such as `VkPhysicalDeviceVulkan12Features`.
    pub fn structure(&self) -> &'static str {
        self.structure
    }

    /// The member, such as `shaderInt8`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether the application enables it. A property is only read.
    pub fn is_feature(&self) -> bool {
        let without_vendor = self.structure.trim_end_matches(char::is_uppercase);
        without_vendor.ends_with("Features")
    }
}

impl fmt::Display for StructMember {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.structure, self.name)
    }
}
