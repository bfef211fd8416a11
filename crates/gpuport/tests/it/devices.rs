//! Compiled SPIR-V against device descriptions.
//!
//! The capabilities that lavapipe lacks are those that the validation layer reports
//! (`cargo xtask vulkan-check`).

use crate::support::{bytes, read, read_bytes, reasons};
use gpuport::Outcome::{Fails, Loads, NotApplicable, Unknown};
use gpuport::{Device, Outcome, ReasonCode, read_devices};
use serde_json::{Value, json};

const H200: &str = "devices/nvidia-h200-580.json";
const LAVAPIPE: &str = "devices/lavapipe-mesa-26.2.3.json";
const OLD_LAVAPIPE: &str = "devices/lavapipe-mesa-22.3.6.json";

const FLOAT16_EXTENSION: &str = "VK_KHR_shader_float16_int8";
const VULKAN_1_1: u32 = 1 << 22 | 1 << 12;

fn device(description: impl AsRef<[u8]>) -> Device {
    read_devices(description.as_ref()).unwrap().remove(0)
}

fn vulkan(version: &str) -> Device {
    Device::vulkan(version.parse().unwrap()).unwrap()
}

fn outcome(path: &str, device: Device) -> Outcome {
    read(path).check(&device.into()).outcome()
}

fn reasons_on(path: &str, device: Device) -> Vec<(ReasonCode, String)> {
    reasons(&read(path), &device.into())
}

/// The outcome of a shader that needs 16-bit floats, and 16-bit storage.
fn half_floats_on(description: &Value) -> Outcome {
    outcome("field/half.spv", device(description.to_string()))
}

/// `VkPhysicalDeviceProperties` of a Vulkan 1.1 device with ample limits.
fn properties() -> Value {
    let limits = json!({
        "maxComputeWorkGroupSize": [1024, 1024, 64],
        "maxComputeWorkGroupInvocations": 1024,
        "maxBoundDescriptorSets": 4,
    });
    json!({ "apiVersion": VULKAN_1_1, "limits": limits })
}

/// A file with one profile that has 16-bit storage, and says nothing of 16-bit floats.
fn profile(name: &str) -> Value {
    let storage = json!({ "storageBuffer16BitAccess": true });
    json!({
        "profiles": { name: { "api-version": "1.1.0", "capabilities": ["device"] } },
        "capabilities": { "device": {
            "extensions": {},
            "features": { "VkPhysicalDevice16BitStorageFeaturesKHR": storage },
            "properties": { "VkPhysicalDeviceProperties": properties() },
        } },
    })
}

#[test]
fn a_fixed_size_over_a_limit_fails() {
    let expected = [
        (
            ReasonCode::LimitExceeded,
            "maxComputeSharedMemorySize".into(),
        ),
        (
            ReasonCode::LimitExceeded,
            "maxComputeWorkGroupInvocations".into(),
        ),
    ];

    assert_eq!(
        reasons_on("spirv/large.spv", device(bytes(LAVAPIPE))),
        expected
    );
    assert_eq!(outcome("spirv/large.spv", device(bytes(LAVAPIPE))), Fails);
}

#[test]
fn a_default_size_over_a_limit_is_unknown() {
    let lavapipe = device(bytes(LAVAPIPE));
    assert_eq!(outcome("spirv/large-by-default.spv", lavapipe), Unknown);
}

#[test]
fn a_report_of_a_real_device_settles_each_capability() {
    let shader = "spirv/atomics.spv";
    let missing = [(
        ReasonCode::CapabilityMissing,
        "GroupNonUniformClustered".into(),
    )];

    assert_eq!(outcome(shader, device(bytes(H200))), Loads);
    assert_eq!(reasons_on(shader, device(bytes(OLD_LAVAPIPE))), missing);
}

#[test]
fn what_a_version_does_not_promise_is_not_guaranteed() {
    let reasons = reasons_on("spirv/atomics.spv", vulkan("1.1"));

    for (code, subject) in &reasons {
        assert_eq!(*code, ReasonCode::NotGuaranteed, "{subject}");
    }
    for feature in [
        "shaderBufferInt64Atomics",
        "fragmentStoresAndAtomics",
        "subgroupSupportedStages",
    ] {
        let is_named = reasons.iter().any(|(_, subject)| subject == feature);
        assert!(is_named, "{feature} in {reasons:?}");
    }
}

#[test]
fn a_profile_loads_only_what_it_promises() {
    let half_floats = |name| outcome("field/half.spv", Device::profile(name).unwrap());

    assert_eq!(half_floats("roadmap-2024"), Loads);
    assert_eq!(half_floats("VP_ANDROID_vulkan_profile_2025"), Unknown);
}

#[test]
fn a_big_endian_module_is_invalid_on_any_device() {
    let mut swapped = bytes("field/half.spv");
    for word in swapped.chunks_mut(4) {
        word.reverse();
    }

    let reasons = reasons(&read_bytes(&swapped), &device(bytes(H200)).into());
    assert_eq!(reasons, [(ReasonCode::InvalidSpirv, String::new())]);
}

#[test]
fn an_extension_that_is_left_out_is_absent_only_in_vulkaninfo() {
    let old_vulkaninfo = json!({
        "VkPhysicalDeviceProperties": properties(),
        "ArrayOfVkExtensionProperties": [],
    });

    assert_eq!(half_floats_on(&old_vulkaninfo), Fails);
    assert_eq!(half_floats_on(&profile("VP_VULKANINFO_a")), Fails);
    assert_eq!(half_floats_on(&profile("VP_GPUINFO_a")), Unknown);
    assert_eq!(half_floats_on(&profile("VP_MINE")), Unknown);
}

#[test]
fn an_extension_is_not_enough_without_its_feature() {
    let mut file = profile("VP_VULKANINFO_a");
    file["capabilities"]["device"]["extensions"][FLOAT16_EXTENSION] = json!(1);
    assert_eq!(half_floats_on(&file), Unknown);

    let features = &mut file["capabilities"]["device"]["features"];
    features["VkPhysicalDeviceFloat16Int8FeaturesKHR"] = json!({ "shaderFloat16": true });
    assert_eq!(half_floats_on(&file), Loads);
}

#[test]
fn a_gpuinfo_report_states_each_feature_by_its_extension() {
    let report = |has_float16: bool| {
        let storage = json!({
            "extension": "VK_KHR_16bit_storage",
            "name": "storageBuffer16BitAccess",
            "supported": true,
        });
        let float16 = json!({
            "extension": FLOAT16_EXTENSION,
            "name": "shaderFloat16",
            "supported": has_float16,
        });
        json!({
            "environment": {},
            "properties": properties(),
            "extensions": [{ "extensionName": FLOAT16_EXTENSION }],
            "extended": { "devicefeatures2": [storage, float16] },
        })
    };

    assert_eq!(half_floats_on(&report(true)), Loads);
    assert_eq!(half_floats_on(&report(false)), Fails);
}

#[test]
fn a_file_that_was_edited_and_saved_on_windows_reads_the_same() {
    let clean = String::from_utf8(bytes(LAVAPIPE)).unwrap();
    let with_trailing_commas = clean.replace("\n\t}", ",\n\t}");
    let edited = format!("\u{feff}// mine\n{with_trailing_commas}").replace('\n', "\r\n");
    let utf16: Vec<u8> = edited.encode_utf16().flat_map(u16::to_le_bytes).collect();

    assert_eq!(device(&edited), device(&clean));
    assert_eq!(device(&utf16), device(&clean));
}

#[test]
fn other_files_are_refused_as_not_being_descriptions() {
    for other in ["{\"name\": \"left-pad\"}", "[]", "", "\x7fELF"] {
        let error = read_devices(other.as_bytes()).unwrap_err().to_string();
        assert!(
            error.starts_with("not a device description"),
            "{other:?}: {error}"
        );
    }
}

#[test]
fn a_kernel_needs_its_spirv_version_and_its_capabilities_of_opencl() {
    const FULL_SUPPORT: u32 = 63;
    let doubles_on = |versions: &str, double_config: u32| {
        let queries = json!({
            "CL_DEVICE_NAME": "a",
            "CL_DEVICE_EXTENSIONS": "",
            "CL_DEVICE_IL_VERSION": versions,
            "CL_DEVICE_ADDRESS_BITS": 64,
            "CL_DEVICE_DOUBLE_FP_CONFIG": { "raw": double_config },
        });
        let clinfo = json!({ "platforms": [], "devices": [{ "online": [queries] }] });
        outcome("spirv/double.spv", device(clinfo.to_string()))
    };

    assert_eq!(doubles_on("SPIR-V_1.2 SPIR-V_1.0", FULL_SUPPORT), Loads);
    assert_eq!(doubles_on("SPIR-V_1.2", 0), Fails);
    assert_eq!(doubles_on("SPIR-V_1.0", FULL_SUPPORT), Fails);
}

#[test]
fn opencl_2_2_does_not_promise_doubles() {
    let opencl = Device::opencl("2.2".parse().unwrap()).unwrap();
    assert_eq!(outcome("spirv/double.spv", opencl), Unknown);
}

#[test]
fn a_kernel_is_not_for_vulkan() {
    assert_eq!(outcome("spirv/double.spv", vulkan("1.3")), NotApplicable);
}
