//! SPIR-V against device descriptions. Verdicts for lavapipe are the validation layer's (`cargo xtask vulkan-check`).

use crate::support::{bytes, read, reasons};
use gpuport::Outcome::{Fails, Loads, NotApplicable, Unknown};
use gpuport::{Device, Outcome, ReasonCode, read_devices};

fn device(text: impl AsRef<[u8]>) -> Device {
    read_devices(text.as_ref()).unwrap().remove(0)
}

fn outcome(path: &str, device: Device) -> Outcome {
    read(path).check(&device.into()).outcome()
}

#[test]
fn limits_fail_only_when_the_size_is_fixed() {
    let lavapipe = || device(bytes("devices/lavapipe-mesa-26.2.3.json"));
    let over = [
        "maxComputeSharedMemorySize",
        "maxComputeWorkGroupInvocations",
    ]
    .map(|key| (ReasonCode::LimitExceeded, key.to_owned()));
    assert_eq!(reasons(&read("spirv/large.spv"), &lavapipe().into()), over);
    assert_eq!(
        (
            outcome("spirv/large.spv", lavapipe()),
            outcome("spirv/large-by-default.spv", lavapipe())
        ),
        (Fails, Unknown)
    );
}

#[test]
fn a_report_fails_what_a_promise_leaves_unknown() {
    let shader = "spirv/atomics.spv";
    assert_eq!(
        outcome(shader, device(bytes("devices/nvidia-h200-580.json"))),
        Loads
    );
    let old_mesa = reasons(
        &read(shader),
        &device(bytes("devices/lavapipe-mesa-22.3.6.json")).into(),
    );
    assert_eq!(
        old_mesa,
        [(
            ReasonCode::CapabilityMissing,
            "GroupNonUniformClustered".into()
        )]
    );
    let promised = reasons(
        &read(shader),
        &Device::vulkan("1.1".parse().unwrap()).unwrap().into(),
    );
    assert!(
        promised
            .iter()
            .all(|(code, _)| *code == ReasonCode::NotGuaranteed)
    );
    for feature in [
        "shaderBufferInt64Atomics",
        "fragmentStoresAndAtomics",
        "subgroupSupportedStages",
    ] {
        assert!(
            promised.iter().any(|(_, subject)| subject == feature),
            "{feature} in {promised:?}"
        );
    }
    assert_eq!(
        ["roadmap-2024", "VP_ANDROID_vulkan_profile_2025"]
            .map(|name| outcome("field/half.spv", Device::profile(name).unwrap())),
        [Loads, Unknown]
    );
}

#[test]
fn each_format_tells_absence_from_silence() {
    let limits = r#""limits": {"maxComputeWorkGroupSize": [1024, 1024, 64], "maxComputeWorkGroupInvocations": 1024, "maxBoundDescriptorSets": 4}"#;
    let storage =
        r#""VkPhysicalDevice16BitStorageFeaturesKHR": {"storageBuffer16BitAccess": true}"#;
    let profile = |name: &str, extensions: &str, features: &str| {
        format!(
            r#"{{"profiles": {{"{name}": {{"api-version": "1.1.0", "capabilities": ["device"]}}}},
            "capabilities": {{"device": {{"extensions": {{{extensions}}}, "features": {{{storage}, {features}}},
            "properties": {{"VkPhysicalDeviceProperties": {{{limits}}}}}}}}}}}"#
        )
    };
    let report = |supported: bool| {
        format!(
            r#"{{"environment": {{}}, "properties": {{"apiVersion": 4198400, {limits}}},
            "extensions": [{{"extensionName": "VK_KHR_shader_float16_int8"}}], "extended": {{"devicefeatures2": [
            {{"extension": "VK_KHR_16bit_storage", "name": "storageBuffer16BitAccess", "supported": true}},
            {{"extension": "VK_KHR_shader_float16_int8", "name": "shaderFloat16", "supported": {supported}}}]}}}}"#
        )
    };
    let old = format!(
        r#"{{"VkPhysicalDeviceProperties": {{"apiVersion": 4198400, {limits}}}, "ArrayOfVkExtensionProperties": []}}"#
    );
    let (extension, aliased) = (
        r#""VK_KHR_shader_float16_int8": 1"#,
        r#""VkPhysicalDeviceFloat16Int8FeaturesKHR": {"shaderFloat16": true}"#,
    );
    for (text, expected) in [
        (profile("VP_VULKANINFO_a", extension, aliased), Loads),
        (profile("VP_VULKANINFO_a", "", ""), Fails),
        (profile("VP_GPUINFO_a", "", ""), Unknown),
        (profile("VP_MINE", extension, ""), Unknown),
        (report(true), Loads),
        (report(false), Fails),
        (old, Fails),
    ] {
        assert_eq!(outcome("field/half.spv", device(&text)), expected, "{text}");
    }
}

#[test]
fn files_saved_on_windows_or_edited_by_hand_read_the_same() {
    let clean = String::from_utf8(bytes("devices/lavapipe-mesa-26.2.3.json")).unwrap();
    let windows = format!(
        "\u{feff}// mine\r\n{}",
        clean.replace('\n', "\r\n").replace("\r\n\t}", ",\r\n\t}")
    );
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        [device(windows), device(utf16)],
        [device(&clean), device(&clean)]
    );
    for other in [&b"{\"name\": \"left-pad\"}"[..], b"[]", b"", b"\x7fELF"] {
        assert!(
            read_devices(other)
                .unwrap_err()
                .to_string()
                .starts_with("not a device description")
        );
    }
}

#[test]
fn kernels_go_to_opencl() {
    let clinfo = |versions: &str, doubles: u32| {
        device(format!(
            r#"{{"platforms": [], "devices": [{{"online": [{{"CL_DEVICE_NAME": "a", "CL_DEVICE_EXTENSIONS": "",
            "CL_DEVICE_IL_VERSION": "{versions}", "CL_DEVICE_ADDRESS_BITS": 64, "CL_DEVICE_DOUBLE_FP_CONFIG": {{"raw": {doubles}}}}}]}}]}}"#
        ))
    };
    let devices = [
        clinfo("SPIR-V_1.2 SPIR-V_1.0", 63),
        clinfo("SPIR-V_1.2", 0),
        clinfo("SPIR-V_1.0", 63),
        Device::opencl("2.2".parse().unwrap()).unwrap(),
        Device::vulkan("1.3".parse().unwrap()).unwrap(),
    ];
    assert_eq!(
        devices.map(|device| outcome("spirv/double.spv", device)),
        [Loads, Fails, Fails, Unknown, NotApplicable]
    );
}
