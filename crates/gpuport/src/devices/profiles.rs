//! The Vulkan Profiles format, which `vulkaninfo` and gpuinfo.org also write.

use super::vulkan::{add_struct, api_version};
use super::{items, lacks, members};
use crate::{Coverage, Device, Error, VulkanVersion};
use serde_json::Value;
use std::collections::{HashMap, HashSet};

/// More than any published file has, and it keeps inheritance from costing quadratic time.
const MAX_PROFILES: usize = 64;

pub(super) fn read(json: &Value) -> Result<Vec<Device>, Error> {
    if members(&json["profiles"]).count() > MAX_PROFILES {
        return Err(Error::new(
            crate::ErrorKind::Limit,
            format!("more than {MAX_PROFILES} profiles in one file"),
        ));
    }
    let blocks = members(&json["capabilities"])
        .map(|(name, block)| (name.as_str(), read_block(block)))
        .collect();
    members(&json["profiles"])
        .map(|(name, _)| profile(json, &blocks, name))
        .collect()
}

fn read_block(block: &Value) -> Device {
    let coverage = if block["extensions"].is_object() {
        Coverage::Complete
    } else {
        Coverage::Lossy
    };
    let name = block["properties"]["VkPhysicalDeviceProperties"]["deviceName"]
        .as_str()
        .unwrap_or_default();
    let mut device = Device::new_vulkan(name, VulkanVersion::new(1, 0), coverage);
    members(&block["extensions"]).for_each(|(extension, _)| device.add_extension(extension));
    members(&block["features"])
        .chain(members(&block["properties"]))
        .for_each(|(name, value)| add_struct(&mut device, name, value));
    device
}

/// Adds what all of the alternatives have.
fn add_shared(device: &mut Device, alternatives: &[&Device]) {
    let Some((first, others)) = alternatives.split_first() else {
        return;
    };
    let mut extensions: Vec<&str> = first.extensions().collect();
    for other in others {
        let theirs: HashSet<&str> = other.extensions().collect();
        extensions.retain(|name| theirs.contains(name));
    }
    extensions
        .into_iter()
        .for_each(|name| device.add_extension(name));
    for (key, value) in first.facts() {
        let weaker = |a: u64, b: u64| {
            if key.starts_with("max") {
                a.min(b)
            } else {
                a & b
            }
        };
        let shared = others.iter().try_fold(value, |all, other| {
            Some(weaker(all, other.facts().find(|fact| fact.0 == key)?.1))
        });
        shared
            .into_iter()
            .for_each(|value| device.add_fact(key, value));
    }
}

fn profile(json: &Value, blocks: &HashMap<&str, Device>, name: &str) -> Result<Device, Error> {
    let own = &json["profiles"][name];
    let version = api_version(&own["api-version"])
        .ok_or_else(|| lacks(&format!("an api-version in {name}")))?;
    let report = items(&own["capabilities"]).find_map(|block| blocks.get(block.as_str()?));
    let (coverage, shown) = match report {
        Some(report) if name.starts_with("VP_VULKANINFO") => (report.coverage(), report.name()),
        Some(report) if name.starts_with("VP_GPUINFO") => (Coverage::Lossy, report.name()),
        _ => (Coverage::Promise, ""),
    };
    let mut device = Device::new_vulkan(
        if shown.is_empty() { name } else { shown },
        version,
        coverage,
    );
    if coverage == Coverage::Promise {
        add_shared(
            &mut device,
            &Device::vulkan(version.min(VulkanVersion::new(1, 4)))
                .iter()
                .collect::<Vec<_>>(),
        );
    }
    let (mut pending, mut seen) = (vec![name], HashSet::new());
    while let Some(name) = pending.pop() {
        match json["profiles"].get(name) {
            _ if !seen.insert(name) => {}
            // A parent that is in another file and not built in adds no guarantee.
            None => add_shared(
                &mut device,
                &Device::profile(name).iter().collect::<Vec<_>>(),
            ),
            Some(profile) => {
                pending.extend(
                    items(&profile["profiles"])
                        .filter_map(Value::as_str)
                        .take(MAX_PROFILES),
                );
                for entry in items(&profile["capabilities"]).take(256) {
                    let names = entry
                        .as_str()
                        .into_iter()
                        .chain(items(entry).filter_map(Value::as_str).take(16));
                    let block = |name| {
                        blocks
                            .get(name)
                            .ok_or_else(|| lacks(&format!("the capabilities named `{name}`")))
                    };
                    add_shared(
                        &mut device,
                        &names.map(block).collect::<Result<Vec<_>, _>>()?,
                    );
                }
            }
        }
    }
    Ok(device)
}
