//! Vulkan structs in JSON, and the two formats that describe one device directly.

use super::{items, lacks, members, number};
use crate::{Coverage, Device, Error, VulkanVersion};
use serde_json::Value;

/// The bits of `VkSubgroupFeatureFlags` and of `VkShaderStageFlags`, each from the lowest.
#[rustfmt::skip]
const FLAG_BITS: [(&str, &[&str]); 2] = [
    ("VK_SUBGROUP_FEATURE_", &["BASIC", "VOTE", "ARITHMETIC", "BALLOT", "SHUFFLE", "SHUFFLE_RELATIVE", "CLUSTERED",
        "QUAD", "PARTITIONED", "ROTATE", "ROTATE_CLUSTERED"]),
    ("VK_SHADER_STAGE_", &["VERTEX", "TESSELLATION_CONTROL", "TESSELLATION_EVALUATION", "GEOMETRY", "FRAGMENT",
        "COMPUTE", "TASK", "MESH", "RAYGEN", "ANY_HIT", "CLOSEST_HIT", "MISS", "INTERSECTION", "CALLABLE"]),
];

/// `ALL` and `ALL_GRAPHICS` give no bits: tools print them when any one of their bits is set.
fn flag(name: &str) -> u64 {
    let bit = |(prefix, names): &(&str, &[&str])| {
        let name = name.strip_prefix(prefix)?.split("_BIT").next()?;
        names.iter().position(|known| *known == name)
    };
    FLAG_BITS.iter().find_map(bit).map_or(0, |bit| 1 << bit)
}

fn add_member(device: &mut Device, holder: &str, member: &str, value: &Value) {
    match value {
        Value::Object(_) if member == "limits" => {
            add_struct(device, "VkPhysicalDeviceLimits", value)
        }
        _ if member == "vendorID" => number(value)
            .into_iter()
            .for_each(|vendor| device.add_fact(member, vendor)),
        Value::Array(list) if list.iter().all(|item| number(item).is_none()) => {
            device.add_member(
                holder,
                member,
                list.iter()
                    .filter_map(Value::as_str)
                    .map(flag)
                    .fold(0, |all, bit| all | bit),
            );
        }
        Value::Array(list) => {
            (0..).zip(list.iter().take(3)).for_each(|(axis, item)| {
                add_member(device, holder, &format!("{member}[{axis}]"), item)
            });
        }
        _ => number(value)
            .into_iter()
            .for_each(|value| device.add_member(holder, member, value)),
    }
}

pub(super) fn add_struct(device: &mut Device, name: &str, value: &Value) {
    members(value).for_each(|(member, value)| add_member(device, name, member, value));
}

pub(super) fn api_version(value: &Value) -> Option<VulkanVersion> {
    let packed = number(value).filter(|&packed| packed >> 22 != 0);
    let unpacked = packed.map(|packed| {
        VulkanVersion::new((packed >> 22 & 0x7f) as u16, (packed >> 12 & 0x3ff) as u16)
    });
    unpacked.or_else(|| value.as_str()?.parse().ok())
}

/// From `VkPhysicalDeviceProperties` and a list of `VkExtensionProperties`.
fn device(properties: &Value, extensions: &Value) -> Result<Device, Error> {
    let version = api_version(&properties["apiVersion"]).ok_or_else(|| lacks("an apiVersion"))?;
    let coverage = if extensions.is_array() {
        Coverage::Complete
    } else {
        Coverage::Lossy
    };
    let mut device = Device::new_vulkan(
        properties["deviceName"]
            .as_str()
            .unwrap_or("unnamed device"),
        version,
        coverage,
    );
    items(extensions)
        .filter_map(|each| each["extensionName"].as_str())
        .for_each(|name| device.add_extension(name));
    add_struct(&mut device, "VkPhysicalDeviceProperties", properties);
    Ok(device)
}

pub(super) fn read_old_vulkaninfo(json: &Value) -> Result<Device, Error> {
    let mut device = device(
        &json["VkPhysicalDeviceProperties"],
        &json["ArrayOfVkExtensionProperties"],
    )?;
    members(json).for_each(|(name, value)| add_struct(&mut device, name, value));
    Ok(device)
}

pub(super) fn read_gpuinfo_report(json: &Value) -> Result<Device, Error> {
    let mut device = device(&json["properties"], &json["extensions"])?;
    add_struct(&mut device, "VkPhysicalDeviceFeatures", &json["features"]);
    add_struct(
        &mut device,
        "VkPhysicalDeviceSubgroupProperties",
        &json["properties"]["subgroupProperties"],
    );
    for (version, core) in
        members(json).filter_map(|(key, core)| Some((key.strip_prefix("core")?, core)))
    {
        add_struct(
            &mut device,
            &format!("VkPhysicalDeviceVulkan{version}Features"),
            &core["features"],
        );
        add_struct(
            &mut device,
            &format!("VkPhysicalDeviceVulkan{version}Properties"),
            &core["properties"],
        );
    }
    for (list, field) in [
        ("devicefeatures2", "supported"),
        ("deviceproperties2", "value"),
    ] {
        for entry in items(&json["extended"][list]) {
            if let (Some(extension), Some(name)) =
                (entry["extension"].as_str(), entry["name"].as_str())
            {
                add_member(&mut device, extension, name, &entry[field]);
            }
        }
    }
    Ok(device)
}
