//! Vulkan's structs in JSON, which all of the Vulkan formats are made of.

use super::json::{items, members, missing, number, strings};
use gpuport_core::{Coverage, Device, Error, VulkanVersion};
use serde_json::{Value, json};

/// The longest arrays of numbers that a rule reads are workgroup sizes.
const AXES: usize = 3;

/// A device from its `VkPhysicalDeviceProperties` and its list of `VkExtensionProperties`.
pub(super) fn new_device(properties: &Value, extensions: &Value) -> Result<Device, Error> {
    let name = properties["deviceName"].as_str();
    let version = api_version(&properties["apiVersion"]).ok_or_else(|| missing("`apiVersion`"))?;
    let coverage = if extensions.is_array() {
        Coverage::Complete
    } else {
        Coverage::Lossy
    };

    let mut device = Device::new_vulkan(name.unwrap_or("unnamed device"), version, coverage);
    for extension in items(extensions) {
        if let Some(name) = extension["extensionName"].as_str() {
            device.add_extension(name);
        }
    }
    add_struct(&mut device, "VkPhysicalDeviceProperties", properties);
    Ok(device)
}

/// Reads a version that is written out, as in `"1.3.250"`, or packed by `VK_MAKE_API_VERSION`.
pub(super) fn api_version(value: &Value) -> Option<VulkanVersion> {
    const MAJOR_SHIFT: u32 = 22;
    const MAJOR_MASK: u64 = 0x7f;
    const MINOR_SHIFT: u32 = 12;
    const MINOR_MASK: u64 = 0x3ff;

    match number(value) {
        Some(packed) if packed >> MAJOR_SHIFT != 0 => {
            let major = (packed >> MAJOR_SHIFT) & MAJOR_MASK;
            let minor = (packed >> MINOR_SHIFT) & MINOR_MASK;
            Some(VulkanVersion::new(major as u16, minor as u16))
        }
        _ => value.as_str()?.parse().ok(),
    }
}

pub(super) fn add_struct(device: &mut Device, name: &str, value: &Value) {
    for (member, value) in members(value) {
        add_member(device, name, member, value);
    }
}

/// `holder` is the name of the member's struct, or of the extension that has that struct.
pub(super) fn add_member(device: &mut Device, holder: &str, member: &str, value: &Value) {
    if member == "limits" && value.is_object() {
        add_struct(device, "VkPhysicalDeviceLimits", value);
    } else if member == "vendorID" {
        // No shader asks for a vendor, so the catalog does not list this member.
        if let Some(vendor) = number(value) {
            device.add_fact(member, vendor);
        }
    } else if is_list_of_flags(value) {
        device.add_flags(holder, member, strings(value));
    } else if value.is_array() {
        for (axis, item) in items(value).take(AXES).enumerate() {
            add_member(device, holder, &format!("{member}[{axis}]"), item);
        }
    } else if value["width"].is_number() {
        let extent = json!([value["width"], value["height"]]);
        add_member(device, holder, member, &extent);
    } else if let Some(number) = negative_or_fraction(value) {
        device.add_number(holder, member, number);
    } else if let Some(number) = number(value) {
        device.add_member(holder, member, number);
    } else if let Some(name) = value.as_str().filter(|name| name.starts_with("VK_")) {
        device.add_flags(holder, member, [name]);
    }
}

fn negative_or_fraction(value: &Value) -> Option<f64> {
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())?;
    (number < 0.0 || number.fract() > 0.0).then_some(number)
}

fn is_list_of_flags(value: &Value) -> bool {
    value.is_array() && items(value).all(|item| number(item).is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts_of(name: &str, value: &Value) -> Vec<String> {
        let mut device = Device::new_vulkan("", VulkanVersion::new(1, 1), Coverage::Complete);
        add_struct(&mut device, name, value);
        let facts = device.facts();
        facts.map(|(key, value)| format!("{key}={value}")).collect()
    }

    #[test]
    fn a_version_can_be_packed_or_written_out() {
        let vulkan_1_3_250 = 1 << 22 | 3 << 12 | 250;
        let expected = Some(VulkanVersion::new(1, 3));

        assert_eq!(api_version(&json!(vulkan_1_3_250)), expected);
        assert_eq!(api_version(&json!("1.3.250")), expected);
        assert_eq!(api_version(&json!(0)), None);
    }

    #[test]
    fn a_workgroup_size_is_a_fact_for_each_axis() {
        let properties = json!({ "limits": { "maxComputeWorkGroupSize": [1024, 512, 64] } });
        let expected = [
            "maxComputeWorkGroupSize[0]=1024",
            "maxComputeWorkGroupSize[1]=512",
            "maxComputeWorkGroupSize[2]=64",
        ];

        let facts = facts_of("VkPhysicalDeviceProperties", &properties);
        assert_eq!(facts, expected);
    }

    #[test]
    fn a_limit_can_be_negative_or_a_fraction_even_as_text() {
        let limits = json!({ "maxInterpolationOffset": 0.25, "minTexelOffset": "-8" });
        let expected = ["maxInterpolationOffset=16384", "minTexelOffset=8"];

        assert_eq!(facts_of("VkPhysicalDeviceLimits", &limits), expected);
    }

    #[test]
    fn an_extent_is_a_fact_for_each_side() {
        let properties = json!({ "maxBlockMatchRegion": { "width": 64, "height": 32 } });
        let facts = facts_of("VkPhysicalDeviceImageProcessingPropertiesQCOM", &properties);

        assert_eq!(
            facts,
            ["maxBlockMatchRegion[0]=64", "maxBlockMatchRegion[1]=32"]
        );
    }

    #[test]
    fn flags_can_be_a_number_or_a_list_of_names() {
        let names = ["VK_SHADER_STAGE_VERTEX_BIT", "VK_SHADER_STAGE_COMPUTE_BIT"];
        for stages in [json!(0x21), json!(names)] {
            let properties = json!({ "supportedStages": stages });
            let facts = facts_of("VkPhysicalDeviceSubgroupProperties", &properties);
            assert_eq!(facts, ["subgroupSupportedStages=33"], "{stages}");
        }
    }

    #[test]
    fn a_description_without_a_list_of_extensions_is_lossy() {
        let properties = json!({ "apiVersion": "1.1" });
        let coverage = |extensions| new_device(&properties, &extensions).unwrap().coverage();

        assert_eq!(coverage(json!([])), Coverage::Complete);
        assert_eq!(coverage(Value::Null), Coverage::Lossy);
    }

    #[test]
    fn the_api_version_is_required() {
        let error = new_device(&json!({}), &json!([])).unwrap_err();
        assert!(error.message().contains("apiVersion"), "{error}");
    }
}
