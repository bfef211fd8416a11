//! The OpenCL devices in the output of `clinfo --json`.

use super::json::{items, members, number, strings, words};
use gpuport_core::{Coverage, Device, OpenClVersion, SpirvVersion};
use serde_json::Value;

// Two bits of `cl_device_fp_atomic_capabilities_ext`.
const GLOBAL_FP_ATOMIC_ADD: u64 = 1 << 1;
const LOCAL_FP_ATOMIC_ADD: u64 = 1 << 17;

/// The queries of `cl_khr_spirv_queries` and of OpenCL 3.1, which list the SPIR-V that a device
/// accepts.
const SPIRV_QUERIES: [&str; 6] = [
    "CL_DEVICE_SPIRV_EXTENSIONS_KHR",
    "CL_DEVICE_SPIRV_CAPABILITIES_KHR",
    "CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR",
    "CL_DEVICE_SPIRV_EXTENSIONS",
    "CL_DEVICE_SPIRV_CAPABILITIES",
    "CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS",
];

pub(super) fn read(file: &Value) -> Vec<Device> {
    let platforms = items(&file["devices"]);
    let online = platforms.flat_map(|platform| items(&platform["online"]));
    online.filter_map(read_device).collect()
}

fn read_device(queries: &Value) -> Option<Device> {
    let name = queries["CL_DEVICE_NAME"].as_str()?;
    let extensions = &queries["CL_DEVICE_EXTENSIONS"];
    let coverage = if extensions.is_string() {
        Coverage::Complete
    } else {
        Coverage::Lossy
    };

    let mut device = Device::new_opencl(name, spirv_versions(queries), coverage);
    for extension in words(extensions) {
        device.add_extension(extension);
    }
    for query in SPIRV_QUERIES {
        for name in words(&queries[query]).chain(strings(&queries[query])) {
            device.add_extension(name);
        }
    }

    if let Some(profile) = queries["CL_DEVICE_PROFILE"].as_str() {
        device.add_fact("FULL_PROFILE", u64::from(profile == "FULL_PROFILE"));
    }
    for (query, answer) in members(queries) {
        add_query(&mut device, query, answer);
    }
    if let Some(version) = opencl_version(queries) {
        add_guaranteed_queries(&mut device, version);
    }
    Some(device)
}

/// Reads a list such as `SPIR-V_1.0 SPIR-V_1.1`.
///
/// `CL_DEVICE_ILS_WITH_VERSION` is the last resort: clinfo writes all of its versions under one
/// key, so a JSON reader keeps only the last.
fn spirv_versions(queries: &Value) -> Vec<SpirvVersion> {
    let listed = words(&queries["CL_DEVICE_IL_VERSION"])
        .chain(words(&queries["CL_DEVICE_IL_VERSION_KHR"]))
        .filter_map(|word| word.strip_prefix("SPIR-V_"));
    let mut versions: Vec<SpirvVersion> = listed.filter_map(|it| it.parse().ok()).collect();

    if versions.is_empty()
        && let Some(last) = queries["CL_DEVICE_ILS_WITH_VERSION"]["SPIR-V"]["version"].as_str()
        && let Some((without_patch, _)) = last.rsplit_once('.')
    {
        versions.extend(without_patch.parse::<SpirvVersion>());
    }
    versions
}

/// Reads the version in a text such as `OpenCL 3.0 PoCL`.
fn opencl_version(queries: &Value) -> Option<OpenClVersion> {
    words(&queries["CL_DEVICE_VERSION"]).nth(1)?.parse().ok()
}

fn add_query(device: &mut Device, query: &str, answer: &Value) {
    // A bit field is an object, with its number under `raw`.
    let Some(value) = number(answer).or_else(|| number(&answer["raw"])) else {
        return;
    };
    device.add_fact(query, value);
    if let Some(precision) = query.strip_suffix("_FP_ATOMIC_CAPABILITIES_EXT") {
        let add_bits = value & (GLOBAL_FP_ATOMIC_ADD | LOCAL_FP_ATOMIC_ADD);
        device.add_fact(&format!("{precision}_FP_ATOMIC_ADD"), add_bits);
    }
}

/// A device has no query for what its version requires. Every 2.x device has pipes, for example,
/// and `CL_DEVICE_PIPE_SUPPORT` came only when 3.0 made them optional.
fn add_guaranteed_queries(device: &mut Device, version: OpenClVersion) {
    let Ok(guaranteed) = Device::opencl(version) else {
        return;
    };
    for (key, value) in guaranteed.facts() {
        // The guarantees assume the full profile, which this device may not have.
        let is_stated = device.facts().any(|(stated, _)| stated == key);
        if key != "FULL_PROFILE" && !is_stated {
            device.add_fact(key, value);
        }
    }
    for extension in guaranteed.extensions() {
        device.add_extension(extension);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn device(mut queries: Value) -> Device {
        queries["CL_DEVICE_NAME"] = json!("cpu");
        read(&json!({ "devices": [{ "online": [queries] }] })).remove(0)
    }

    fn fact(device: &Device, key: &str) -> Option<u64> {
        let found = device.facts().find(|&(each, _)| each == key);
        found.map(|(_, value)| value)
    }

    #[test]
    fn only_spirv_counts_among_the_intermediate_languages() {
        let queries = json!({ "CL_DEVICE_IL_VERSION": "SPIR-V_1.2 Other_2.0 SPIR-V_1.0" });
        let expected = [SpirvVersion::new(1, 2), SpirvVersion::new(1, 0)];

        assert_eq!(spirv_versions(&queries), expected);
    }

    #[test]
    fn the_spirv_queries_can_be_words_or_lists() {
        let device = device(json!({
            "CL_DEVICE_SPIRV_EXTENSIONS_KHR": "SPV_A SPV_B",
            "CL_DEVICE_SPIRV_CAPABILITIES_KHR": ["Int8"],
        }));

        let names = Vec::from_iter(device.extensions());
        assert_eq!(names, ["SPV_A", "SPV_B", "Int8"]);
    }

    #[test]
    fn addition_is_picked_out_of_the_atomic_capabilities() {
        let load_and_store = 1;
        let device = device(json!({
            "CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT": { "raw": GLOBAL_FP_ATOMIC_ADD },
            "CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT": { "raw": load_and_store },
        }));

        assert_eq!(fact(&device, "CL_DEVICE_SINGLE_FP_ATOMIC_ADD"), Some(2));
        assert_eq!(fact(&device, "CL_DEVICE_DOUBLE_FP_ATOMIC_ADD"), Some(0));
    }

    #[test]
    fn version_2_has_pipes_without_saying_so() {
        let pipes = |version| {
            let device = device(json!({ "CL_DEVICE_VERSION": version }));
            fact(&device, "CL_DEVICE_PIPE_SUPPORT")
        };

        assert_eq!(pipes("OpenCL 2.1 NEO"), Some(1));
        assert_eq!(pipes("OpenCL 3.0 NEO"), None);
    }

    #[test]
    fn a_version_does_not_promote_an_embedded_device_to_the_full_profile() {
        let device = device(json!({
            "CL_DEVICE_VERSION": "OpenCL 2.0",
            "CL_DEVICE_PROFILE": "EMBEDDED_PROFILE",
        }));

        assert_eq!(fact(&device, "FULL_PROFILE"), Some(0));
    }
}
