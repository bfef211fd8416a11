//! `clinfo --json`.

use super::{items, members, number};
use crate::{Coverage, Device};
use serde_json::Value;

/// The add bits of `cl_device_fp_atomic_capabilities_ext`, for global and for local memory.
const ATOMIC_ADD: u64 = 1 << 1 | 1 << 17;

pub(super) fn read(json: &Value) -> Vec<Device> {
    items(&json["devices"])
        .flat_map(|platform| items(&platform["online"]))
        .filter_map(device)
        .collect()
}

fn device(json: &Value) -> Option<Device> {
    let words = |key: &str| json[key].as_str().unwrap_or_default().split_whitespace();
    // CL_DEVICE_ILS_WITH_VERSION repeats one key, so a JSON reader keeps only its last version.
    let versions =
        words("CL_DEVICE_IL_VERSION").filter_map(|word| word.strip_prefix("SPIR-V_")?.parse().ok());
    let coverage = if json["CL_DEVICE_EXTENSIONS"].is_string() {
        Coverage::Complete
    } else {
        Coverage::Lossy
    };
    let mut device = Device::new_opencl(
        json["CL_DEVICE_NAME"].as_str()?,
        versions.collect(),
        coverage,
    );
    words("CL_DEVICE_EXTENSIONS").for_each(|name| device.add_extension(name));
    for key in [
        "CL_DEVICE_SPIRV_EXTENSIONS_KHR",
        "CL_DEVICE_SPIRV_CAPABILITIES_KHR",
    ] {
        words(key)
            .chain(items(&json[key]).filter_map(Value::as_str))
            .for_each(|name| device.add_extension(name));
    }
    if let Some(profile) = json["CL_DEVICE_PROFILE"].as_str() {
        device.add_fact("FULL_PROFILE", (profile == "FULL_PROFILE").into());
    }
    for (key, value) in members(json) {
        let Some(value) = number(value).or_else(|| number(&value["raw"])) else {
            continue;
        };
        match key
            .strip_suffix("_CAPABILITIES_EXT")
            .filter(|kind| kind.ends_with("FP_ATOMIC"))
        {
            Some(kind) => device.add_fact(&format!("{kind}_ADD"), value & ATOMIC_ADD),
            None => device.add_fact(key, value),
        }
    }
    // These are queries from 3.0 on; every 2.x device has them.
    if let Some(version) = words("CL_DEVICE_VERSION")
        .nth(1)
        .filter(|version| version.starts_with("2."))
    {
        let promised = Device::opencl(version.parse().ok()?).ok()?;
        promised
            .facts()
            .filter(|(key, _)| key.starts_with("CL_"))
            .for_each(|(key, value)| device.add_fact(key, value));
    }
    Some(device)
}
