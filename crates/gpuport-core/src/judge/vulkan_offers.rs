//! Whether a Vulkan device has a version, an extension, a feature or a flag.

use super::answer::Answer;
use crate::catalog::vulkan::enable::Enable;
use crate::catalog::vulkan::{facts, guarantees};
use crate::model::device::{Coverage, Device};

const NVIDIA_VENDOR_ID: u64 = 0x10de;

pub(super) fn offers_any(device: &Device, enables: &[Enable]) -> Answer {
    Answer::any(enables.iter().map(|enable| offers(device, enable)))
}

pub(super) fn offers(device: &Device, enable: &Enable) -> Answer {
    match enable {
        Enable::Version(first) => {
            Answer::as_stated(device.vulkan_version() >= Some(*first), device)
        }
        Enable::Extension(name) => Answer::has_extension(device, name),
        Enable::Fact(key) => test_fact(device, key, |value| value != 0),
        Enable::Flag { key, flag } => test_fact(device, key, |value| value & flag.value != 0),
    }
}

fn test_fact(device: &Device, key: &str, holds: impl Fn(u64) -> bool) -> Answer {
    if cannot_have(device, key) {
        return Answer::No;
    }

    let answer = match device.fact(key) {
        Some(value) => Answer::as_stated(holds(value), device),
        None if is_inferred_absent(device, key) => Answer::No,
        None => Answer::Unknown,
    };
    if answer == Answer::Unknown && guarantees::value(device, key).is_some_and(holds) {
        return Answer::Yes;
    }
    answer
}

/// Whether the device has neither a version nor an extension that has this fact.
pub(super) fn cannot_have(device: &Device, key: &str) -> bool {
    let providers = facts::providers(key);
    !providers.is_empty() && offers_any(device, providers) == Answer::No
}

/// Whether a feature that the description leaves out is taken to be absent.
///
/// `vulkaninfo` lists NVIDIA's extensions but not their features. On NVIDIA's own GPUs those stay
/// unknown. Other drivers implement such an extension only in part, as was measured on lavapipe.
pub(super) fn is_inferred_absent(device: &Device, key: &str) -> bool {
    let is_unreported = device.coverage() == Coverage::Complete && device.fact(key).is_none();
    let vendor = device.fact("vendorID");
    let is_another_vendors = vendor.is_some_and(|vendor| vendor != NVIDIA_VENDOR_ID);
    if !is_unreported || !is_another_vendors {
        return false;
    }

    facts::providers(key).iter().any(|provider| match provider {
        Enable::Extension(name) => name.starts_with("VK_NV_") && device.lists_extension(name),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::version::VulkanVersion;

    fn vulkan_1_1() -> Device {
        Device::new_vulkan("", VulkanVersion::new(1, 1), Coverage::Complete)
    }

    fn has(device: &Device, key: &'static str) -> Answer {
        offers(device, &Enable::Fact(key.into()))
    }

    #[test]
    fn a_feature_counts_only_with_a_version_or_extension_that_has_it() {
        let mut device = vulkan_1_1();
        device.add_fact("shaderInt8", 1);
        assert_eq!(has(&device, "shaderInt8"), Answer::No);

        device.add_extension("VK_KHR_shader_float16_int8");
        assert_eq!(has(&device, "shaderInt8"), Answer::Yes);
    }

    #[test]
    fn a_feature_that_is_left_out_is_unknown_and_one_that_is_false_is_absent() {
        let mut device = vulkan_1_1();
        assert_eq!(has(&device, "shaderInt64"), Answer::Unknown);

        device.add_fact("shaderInt64", 0);
        assert_eq!(has(&device, "shaderInt64"), Answer::No);
    }

    #[test]
    fn a_feature_that_the_version_requires_need_not_be_stated() {
        let mut device = vulkan_1_1();
        assert_eq!(has(&device, "multiview"), Answer::Yes);

        device.add_fact("multiview", 0);
        assert_eq!(has(&device, "multiview"), Answer::No);
    }

    #[test]
    fn an_unreported_feature_of_an_nvidia_extension_is_absent_only_on_other_gpus() {
        const MESA_VENDOR_ID: u64 = 0x10005;
        let mesh_shaders = |vendor| {
            let mut device = vulkan_1_1();
            device.add_extension("VK_NV_mesh_shader");
            device.add_fact("vendorID", vendor);
            has(&device, "meshShaderNV")
        };

        assert_eq!(mesh_shaders(NVIDIA_VENDOR_ID), Answer::Unknown);
        assert_eq!(mesh_shaders(MESA_VENDOR_ID), Answer::No);
    }
}
