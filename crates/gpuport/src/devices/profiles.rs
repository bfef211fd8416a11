//! The Vulkan Profiles format, which `vulkaninfo` and gpuinfo.org also write.
//!
//! A file has named blocks of extensions, features and properties under `capabilities`. Each of
//! its `profiles` lists the blocks that it requires, and the profiles that it builds on.

use super::json::{items, members, missing, strings};
use super::structs::{add_struct, api_version};
use gpuport_core::{Coverage, Device, Error, ErrorKind, VulkanVersion};
use serde_json::Value;
use std::collections::{HashMap, HashSet};

// These are far more than any published file has. They keep a file that is made of references
// from taking quadratic time.
const MAX_PROFILES: usize = 64;
const MAX_REQUIREMENTS: usize = 256;
const MAX_ALTERNATIVES: usize = 16;

pub(super) fn read(file: &Value) -> Result<Vec<Device>, Error> {
    let profiles = &file["profiles"];
    if members(profiles).count() > MAX_PROFILES {
        let message = format!("the file has more than {MAX_PROFILES} profiles");
        return Err(Error::new(ErrorKind::Limit, message));
    }

    let blocks = members(&file["capabilities"])
        .map(|(name, block)| (name, read_block(block)))
        .collect();
    let file = ProfilesFile { profiles, blocks };
    members(profiles)
        .map(|(name, _)| file.read_profile(name))
        .collect()
}

/// A block has no version of its own, but is otherwise like a device.
fn read_block(block: &Value) -> Device {
    let name = block["properties"]["VkPhysicalDeviceProperties"]["deviceName"].as_str();
    let coverage = if block["extensions"].is_object() {
        Coverage::Complete
    } else {
        Coverage::Lossy
    };

    let version = VulkanVersion::new(1, 0);
    let mut device = Device::new_vulkan(name.unwrap_or_default(), version, coverage);
    for (extension, _revision) in members(&block["extensions"]) {
        device.add_extension(extension);
    }
    for (name, value) in members(&block["features"]).chain(members(&block["properties"])) {
        add_struct(&mut device, name, value);
    }
    device
}

struct ProfilesFile<'a> {
    profiles: &'a Value,
    blocks: HashMap<&'a str, Device>,
}

impl ProfilesFile<'_> {
    fn read_profile(&self, name: &str) -> Result<Device, Error> {
        let mut device = self.new_device(name)?;
        let mut pending = vec![name];
        let mut seen = HashSet::new();

        while let Some(name) = pending.pop() {
            if !seen.insert(name) {
                continue;
            }
            let Some(profile) = self.profiles.get(name) else {
                // A parent from another file adds nothing, unless it is built in.
                if let Ok(parent) = Device::profile(name) {
                    add_common(&mut device, &[&parent]);
                }
                continue;
            };

            pending.extend(strings(&profile["profiles"]).take(MAX_PROFILES));
            for requirement in items(&profile["capabilities"]).take(MAX_REQUIREMENTS) {
                add_common(&mut device, &self.alternatives(requirement)?);
            }
        }
        Ok(device)
    }

    /// The profile before its blocks and its parents are added.
    fn new_device(&self, name: &str) -> Result<Device, Error> {
        let profile = &self.profiles[name];
        let version = api_version(&profile["api-version"])
            .ok_or_else(|| missing(&format!("`api-version` in the profile `{name}`")))?;

        // Only its name shows that a profile is a tool's report on one real device.
        let report = strings(&profile["capabilities"]).find_map(|block| self.blocks.get(block));
        let coverage = match report {
            Some(report) if name.starts_with("VP_VULKANINFO") => report.coverage(),
            Some(_) if name.starts_with("VP_GPUINFO") => Coverage::Lossy,
            _ => return Ok(new_promise(name, version)),
        };

        let device_name = report.map(Device::name).filter(|name| !name.is_empty());
        let name = device_name.unwrap_or(name);
        Ok(Device::new_vulkan(name, version, coverage))
    }

    /// A requirement is the name of a block, or a list of blocks of which a device must meet one.
    fn alternatives(&self, requirement: &Value) -> Result<Vec<&Device>, Error> {
        let block = |name| {
            let block = self.blocks.get(name);
            block.ok_or_else(|| missing(&format!("entry `{name}` under `capabilities`")))
        };
        match requirement.as_str() {
            Some(name) => Ok(vec![block(name)?]),
            None => strings(requirement)
                .take(MAX_ALTERNATIVES)
                .map(block)
                .collect(),
        }
    }
}

/// A profile with all that its version guarantees. A version that is newer than the catalog
/// guarantees at least what the newest known one does.
fn new_promise(name: &str, version: VulkanVersion) -> Device {
    let known_versions = (0..)
        .map(|minor| VulkanVersion::new(1, minor))
        .take_while(|&earlier| earlier <= version)
        .map_while(|earlier| Device::vulkan(earlier).ok());

    let mut device = Device::new_vulkan(name, version, Coverage::Promise);
    if let Some(guaranteed) = known_versions.last() {
        add_common(&mut device, &[&guaranteed]);
    }
    device
}

/// Adds what a device has whichever of the alternatives it meets.
fn add_common(device: &mut Device, alternatives: &[&Device]) {
    let Some((first, others)) = alternatives.split_first() else {
        return;
    };

    let mut extensions: Vec<&str> = first.extensions().collect();
    let mut facts: Vec<(&str, u64)> = first.facts().collect();
    for other in others {
        let their_extensions: HashSet<&str> = other.extensions().collect();
        extensions.retain(|name| their_extensions.contains(name));

        let their_facts: HashMap<&str, u64> = other.facts().collect();
        facts.retain(|(key, _)| their_facts.contains_key(key));
        for (key, value) in &mut facts {
            *value = Device::less_capable(key, *value, their_facts[key]);
        }
    }

    for name in extensions {
        device.add_extension(name);
    }
    for (key, value) in facts {
        device.add_fact(key, value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// A file with the blocks `small` and `large`.
    fn read_profiles(profiles: Value) -> Result<Vec<Device>, Error> {
        let block = |extensions: Value, push_constants: u32, has_int64: bool| {
            json!({
                "extensions": extensions,
                "features": { "VkPhysicalDeviceFeatures": { "shaderInt64": has_int64 } },
                "properties": { "VkPhysicalDeviceProperties": {
                    "deviceName": "a GPU",
                    "limits": { "maxPushConstantsSize": push_constants },
                } },
            })
        };
        let small = block(json!({ "VK_A": 1 }), 200, false);
        let large = block(json!({ "VK_A": 1, "VK_B": 1 }), 300, true);
        read(&json!({ "profiles": profiles, "capabilities": { "small": small, "large": large } }))
    }

    fn profile(name: &str, profile: Value) -> Device {
        read_profiles(json!({ name: profile })).unwrap().remove(0)
    }

    fn requiring(blocks: Value) -> Value {
        json!({ "api-version": "1.0.0", "capabilities": blocks })
    }

    fn fact(device: &Device, key: &str) -> Option<u64> {
        let found = device.facts().find(|&(each, _)| each == key);
        found.map(|(_, value)| value)
    }

    #[test]
    fn required_blocks_add_up() {
        let device = profile("VP_MINE", requiring(json!(["large", "small"])));

        assert_eq!(Vec::from_iter(device.extensions()), ["VK_A", "VK_B"]);
        assert_eq!(fact(&device, "maxPushConstantsSize"), Some(300));
        assert_eq!(fact(&device, "shaderInt64"), Some(1));
    }

    #[test]
    fn alternatives_give_only_what_all_of_them_have() {
        let device = profile("VP_MINE", requiring(json!([["large", "small"]])));

        assert_eq!(Vec::from_iter(device.extensions()), ["VK_A"]);
        assert_eq!(fact(&device, "maxPushConstantsSize"), Some(200));
        assert_eq!(fact(&device, "shaderInt64"), Some(0));
    }

    #[test]
    fn the_name_tells_a_report_from_a_promise() {
        for (name, coverage, shown) in [
            ("VP_VULKANINFO_x", Coverage::Complete, "a GPU"),
            ("VP_GPUINFO_x", Coverage::Lossy, "a GPU"),
            ("VP_MINE", Coverage::Promise, "VP_MINE"),
        ] {
            let device = profile(name, requiring(json!(["small"])));
            assert_eq!(device.coverage(), coverage, "{name}");
            assert_eq!(device.name(), shown, "{name}");
        }
    }

    #[test]
    fn a_promise_has_the_guarantees_of_its_version_or_of_the_newest_known() {
        let sets = |version| {
            let device = profile("VP_MINE", json!({ "api-version": version }));
            fact(&device, "maxBoundDescriptorSets").unwrap()
        };

        assert_eq!(sets("1.3.0"), 4);
        assert_eq!(sets("1.4.0"), 7);
        assert!(sets("1.99.0") >= 7);
    }

    #[test]
    fn parents_are_followed_once_in_the_file_and_in_the_catalog() {
        let devices = read_profiles(json!({
            "a": { "api-version": "1.3.0", "profiles": ["b", "VP_KHR_roadmap_2024", "unheard-of"] },
            "b": { "api-version": "1.3.0", "profiles": ["a"], "capabilities": ["large"] },
        }));

        let child = &devices.unwrap()[0];
        assert_eq!(fact(child, "shaderInt64"), Some(1));
        assert_eq!(fact(child, "shaderFloat16"), Some(1));
    }

    #[test]
    fn a_missing_block_is_named() {
        let error = read_profiles(json!({ "a": requiring(json!(["medium"])) })).unwrap_err();
        assert!(error.message().contains("`medium`"), "{error}");
    }

    #[test]
    fn the_number_of_profiles_is_bounded() {
        let profiles = (0..=MAX_PROFILES).map(|name| (name.to_string(), requiring(json!([]))));
        let error = read_profiles(profiles.collect()).unwrap_err();

        assert_eq!(error.kind(), ErrorKind::Limit);
    }
}
