//! One way in which a Vulkan device can provide what a shader needs.

use crate::catalog::vulkan::enable::Enable;
use crate::catalog::vulkan::facts;
use crate::model::struct_member::StructMember;
use crate::model::version::VulkanVersion;

/// One way to meet a [`Need`](crate::Need): an API version or an extension, and perhaps a feature
/// or a property that comes with it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Provision {
    /// A version or an extension.
    pub(super) provider: Enable,
    /// What the device must offer. It is the provider, or a fact that the provider has.
    pub(super) enable: Enable,
    member: Option<StructMember>,
}

impl Provision {
    /// One for each version or extension that has `enable`.
    pub(super) fn all_of(enable: &Enable) -> Vec<Self> {
        let Some(key) = enable.key() else {
            return vec![Self {
                provider: enable.clone(),
                enable: enable.clone(),
                member: None,
            }];
        };
        let under = |provider: &Enable| Self {
            provider: provider.clone(),
            enable: enable.clone(),
            member: facts::member_under(key, provider),
        };
        facts::providers(key).iter().map(under).collect()
    }

    /// The API version that the application must ask for, unless it is by an extension.
    pub fn api_version(&self) -> Option<VulkanVersion> {
        match self.provider {
            Enable::Version(version) => Some(version),
            _ => None,
        }
    }

    /// The extension that the application must enable, unless it is by an API version.
    pub fn extension(&self) -> Option<&'static str> {
        match self.provider {
            Enable::Extension(name) => Some(name),
            _ => None,
        }
    }

    /// The feature or property that must be true, or must have the [flag](Self::flag).
    pub fn member(&self) -> Option<StructMember> {
        self.member
    }

    /// The flag that the member must have, such as `VK_SUBGROUP_FEATURE_BALLOT_BIT`.
    pub fn flag(&self) -> Option<&'static str> {
        match self.enable {
            Enable::Flag { flag, .. } => Some(flag.name),
            _ => None,
        }
    }
}

/// The Vulkan extensions that have any of these.
pub(super) fn extensions_with(enables: &[Enable]) -> impl Iterator<Item = &'static str> {
    let all = enables.iter().flat_map(|enable| match enable.key() {
        Some(key) => facts::providers(key),
        None => std::slice::from_ref(enable),
    });
    all.filter_map(|provider| match provider {
        Enable::Extension(name) => Some(*name),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_words(key: &'static str) -> Vec<String> {
        let words = |it: Provision| format!("{} {}", it.provider, it.member.unwrap());
        let provisions = Provision::all_of(&Enable::Fact(key.into()));
        provisions.into_iter().map(words).collect()
    }

    #[test]
    fn a_promoted_feature_is_in_the_struct_of_its_version_or_of_its_extension() {
        let expected = [
            "Vulkan 1.2 VkPhysicalDeviceVulkan12Features.shaderInt8",
            "VK_KHR_shader_float16_int8 VkPhysicalDeviceShaderFloat16Int8Features.shaderInt8",
        ];
        assert_eq!(in_words("shaderInt8"), expected);
    }

    #[test]
    fn vulkan_1_1_has_no_struct_of_its_own() {
        let expected = "Vulkan 1.1 VkPhysicalDeviceMultiviewFeatures.multiview";
        assert_eq!(in_words("multiview")[0], expected);
    }
}
