//! A full report from vulkan.gpuinfo.org, which has names of its own for Vulkan's structs.

use super::json::{items, members};
use super::structs::{add_member, add_struct, new_device};
use gpuport_core::{Device, Error};
use serde_json::Value;

pub(super) fn read(report: &Value) -> Result<Device, Error> {
    let properties = &report["properties"];
    let subgroups = &properties["subgroupProperties"];

    let mut device = new_device(properties, &report["extensions"])?;
    add_struct(&mut device, "VkPhysicalDeviceFeatures", &report["features"]);
    add_struct(&mut device, "VkPhysicalDeviceSubgroupProperties", subgroups);

    // For example, `core12` holds `VkPhysicalDeviceVulkan12Features` and its properties.
    for (key, core) in members(report) {
        if let Some(version) = key.strip_prefix("core") {
            let features = format!("VkPhysicalDeviceVulkan{version}Features");
            let properties = format!("VkPhysicalDeviceVulkan{version}Properties");
            add_struct(&mut device, &features, &core["features"]);
            add_struct(&mut device, &properties, &core["properties"]);
        }
    }

    let extended = &report["extended"];
    add_by_extension(&mut device, &extended["devicefeatures2"], "supported");
    add_by_extension(&mut device, &extended["deviceproperties2"], "value");
    Ok(device)
}

/// Adds a list of members that each name their extension, and not their struct.
fn add_by_extension(device: &mut Device, list: &Value, value_key: &str) {
    for entry in items(list) {
        if let Some(extension) = entry["extension"].as_str()
            && let Some(member) = entry["name"].as_str()
        {
            add_member(device, extension, member, &entry[value_key]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn facts_come_from_every_section() {
        let report = json!({
            "properties": { "apiVersion": "1.2", "subgroupProperties": { "supportedStages": 32 } },
            "features": { "shaderInt64": 1 },
            "core12": { "features": { "shaderInt8": true } },
            "extended": {
                "devicefeatures2": [
                    { "extension": "VK_EXT_mesh_shader", "name": "meshShader", "supported": false },
                ],
                "deviceproperties2": [{
                    "extension": "VK_EXT_mesh_shader",
                    "name": "maxMeshOutputVertices",
                    "value": "256",
                }],
            },
        });
        let expected = [
            ("shaderInt64", 1),
            ("subgroupSupportedStages", 32),
            ("shaderInt8", 1),
            ("meshShader", 0),
            ("maxMeshOutputVertices", 256),
        ];

        assert_eq!(Vec::from_iter(read(&report).unwrap().facts()), expected);
    }
}
