//! Reads descriptions of Vulkan and OpenCL devices, whichever tool wrote them.

mod clinfo;
mod gpuinfo;
mod json;
mod old_vulkaninfo;
mod profiles;
mod structs;

use gpuport_core::{Device, Error, ErrorKind};
use serde_json::Value;

/// Reads the devices or profiles in a description.
///
/// It can be the output of `vulkaninfo --json` (old or new) or of `clinfo --json`, a Vulkan
/// Profiles file, or either export of gpuinfo.org. It may be in UTF-16, and may have comments and
/// trailing commas.
///
/// ```no_run
/// let description = std::fs::read("vulkaninfo.json")?;
/// let device = gpuport::read_devices(&description)?.remove(0);
///
/// let statement = gpuport::read("shaders")?;
/// assert!(statement.check(&device.into()).loads());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_devices(bytes: &[u8]) -> Result<Vec<Device>, Error> {
    let devices = read_any_format(&json::parse(bytes)?)?;
    if devices.is_empty() {
        return Err(Error::new(
            ErrorKind::WrongFormat,
            "not a device description: expected the output of `vulkaninfo --json` or \
             `clinfo --json`, a Vulkan profile or a gpuinfo.org report, with at least one device",
        ));
    }
    Ok(devices)
}

/// Tells the formats apart by the keys at the top level.
fn read_any_format(file: &Value) -> Result<Vec<Device>, Error> {
    let has = |key: &str| file.get(key).is_some();

    if file["profiles"].is_object() && has("capabilities") {
        profiles::read(file)
    } else if has("VkPhysicalDeviceProperties") {
        Ok(vec![old_vulkaninfo::read(file)?])
    } else if has("environment") && has("properties") {
        Ok(vec![gpuinfo::read(file)?])
    } else if has("platforms") {
        Ok(clinfo::read(file))
    } else {
        Ok(Vec::new())
    }
}
