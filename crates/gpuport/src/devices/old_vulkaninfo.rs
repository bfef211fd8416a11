//! What older releases of `vulkaninfo --json` write: each struct at the top level, by its name.

use super::json::members;
use super::structs::{add_struct, new_device};
use gpuport_core::{Device, Error};
use serde_json::Value;

pub(super) fn read(file: &Value) -> Result<Device, Error> {
    let properties = &file["VkPhysicalDeviceProperties"];
    let extensions = &file["ArrayOfVkExtensionProperties"];

    let mut device = new_device(properties, extensions)?;
    for (name, value) in members(file) {
        add_struct(&mut device, name, value);
    }
    Ok(device)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn structs_and_extensions_are_at_the_top_level() {
        let file = json!({
            "VkPhysicalDeviceProperties": { "apiVersion": "1.0", "deviceName": "GTX 950" },
            "VkPhysicalDeviceFeatures": { "shaderInt64": 1 },
            "ArrayOfVkExtensionProperties": [{ "extensionName": "VK_KHR_swapchain" }],
        });

        let device = read(&file).unwrap();
        assert_eq!(device.name(), "GTX 950");
        assert_eq!(Vec::from_iter(device.facts()), [("shaderInt64", 1)]);
        assert_eq!(Vec::from_iter(device.extensions()), ["VK_KHR_swapchain"]);
    }
}
