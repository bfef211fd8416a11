//! What the commands say of SPIR-V modules.

use crate::support::{Folder, corpus, items, native, run};
use serde_json::json;

const LAVAPIPE: &str = "corpus/devices/lavapipe-mesa-26.2.3.json";
const POCL: &str = "corpus/opencl/pocl-7.1.json";

/// Two shaders of one name that need half floats, and one that needs nothing.
fn shaders() -> Folder {
    Folder::new()
        .with_file("all/sky/main.spv", corpus("field/half.spv"))
        .with_file("all/sea/main.spv", corpus("field/half.spv"))
        .with_file("all/plain.spv", corpus("field/spirv15.spv"))
}

#[test]
fn check_tells_each_feature_with_the_whole_paths_of_its_files() {
    let result = shaders().run("check all --vulkan 1.2");
    result.exits(3).says("Float16: 2 files");
    result.says("all/sea/main.spv").says("all/sky/main.spv");
    result.does_not_say("plain.spv").says("spirv-val");
}

#[test]
fn no_command_repeats_a_capability_as_its_extension() {
    for command in ["check --vulkan 1.0", "gate --vulkan 1.0", "inspect"] {
        let result = run(&format!("{command} corpus/spirv/query.spv"));
        result.says("RayQueryKHR").does_not_say("SPV_KHR_ray_query");
    }
}

#[test]
fn check_gives_what_to_enable_by_struct_and_member() {
    let json = run(&format!(
        "check corpus/spirv/query.spv --device {LAVAPIPE} --json"
    ))
    .json();
    let expected = json!({
        "api_version": "1.2",
        "instance_extensions": [],
        "extensions": [
            "VK_KHR_acceleration_structure",
            "VK_KHR_deferred_host_operations",
            "VK_KHR_ray_query",
        ],
        "features": [{ "structure": "VkPhysicalDeviceRayQueryFeaturesKHR", "member": "rayQuery" }],
    });
    assert_eq!(json["results"][0]["enable"], expected);
}

#[test]
fn inspect_gives_the_files_of_each_need() {
    let json = shaders().run("inspect all --json").json();
    let needs = items(&json["spirv"][0]["needs"]);
    let halves = needs
        .iter()
        .find(|need| need["subject"] == "Float16")
        .unwrap();

    assert_eq!(
        halves["files"],
        json!(["all/sea/main.spv", "all/sky/main.spv"].map(native))
    );
    assert_eq!(
        halves["provisions"][0]["feature"]["member"],
        "shaderFloat16"
    );
}

#[test]
fn list_gives_the_bindings_and_push_constants_of_the_source() {
    let json = run("list corpus/spirv/query.spv --json").json();
    let entry = &json["files"][0]["modules"][0]["images"][0]["shader"]["entry_points"][0];

    assert_eq!(entry["bindings"][0]["kind"], "acceleration-structure");
    assert_eq!(entry["bindings"][0]["set"], 1);
    assert_eq!(entry["bindings"][0]["binding"], 2);
    assert_eq!(entry["push_constants"]["offset"], 16);
    assert_eq!(entry["push_constants"]["size"]["value"], 12);
}

#[test]
fn the_gate_takes_a_device_file() {
    let gate = |module| run(&format!("gate corpus/opencl/{module}.spv --device {POCL}"));

    gate("plain").exits(0);
    gate("depth").exits(1).says("cl_khr_depth_images");
}

#[test]
fn a_device_in_the_settings_is_a_path_from_their_folder() {
    let folder = Folder::new()
        .with_file("k.spv", corpus("opencl/depth.spv"))
        .with_file("ci/pocl.json", corpus("opencl/pocl-7.1.json"))
        .with_file("ci/gpuport.toml", "device = 'pocl.json'");

    folder.run("gate k.spv --config ci/gpuport.toml").exits(1);
}

#[test]
fn an_import_leaves_a_kernel_unknown() {
    let result = run(&format!("check corpus/opencl/import.spv --device {POCL}"));
    result.exits(3).says("`missing`");
}

#[test]
fn diff_tells_a_files_new_need_though_another_file_had_it() {
    let folder = Folder::new()
        .with_file("old/a.spv", corpus("spirv/query.spv"))
        .with_file("old/b.spv", corpus("spirv/large.spv"))
        .with_file("new/a.spv", corpus("spirv/query.spv"))
        .with_file("new/b.spv", corpus("spirv/query.spv"));

    let result = folder.run("diff old new");
    result
        .says("Vulkan 1.2: new/b.spv")
        .says("RayQueryKHR: new/b.spv");
}
