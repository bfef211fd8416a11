//! What an engine does as it starts: it describes the GPU that it found, sets aside the shaders
//! that do not load there, and enables just what the others need.
//!
//! Usage: `engine_start FOLDER`

use gpuport::{
    Coverage, Device, Environment, Error, File, Outcome, Requirement, ShaderNeeds,
    SpirvRequirement, Statement, VulkanVersion,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args()
        .nth(1)
        .ok_or("usage: engine_start FOLDER")?;
    for line in plan(&gpuport::read(folder)?, &describe_gpu()?) {
        println!("{line}");
    }
    Ok(())
}

/// A real engine takes these values from `vkGetPhysicalDeviceFeatures2` and its like. The names are
/// spelled as in ash, so `stringify!` can supply them, and a mistyped one is an error.
fn describe_gpu() -> Result<Device, Error> {
    const CORE: &str = "PhysicalDeviceFeatures";
    const LIMITS: &str = "PhysicalDeviceLimits";
    const VULKAN_1_2: &str = "PhysicalDeviceVulkan12Features";

    let mut device = Device::new_vulkan("a GPU", VulkanVersion::new(1, 2), Coverage::Complete);
    device.try_add_extension("VK_KHR_swapchain")?;
    device.try_add_member(CORE, "shader_int64", 0)?;
    device.try_add_member(VULKAN_1_2, "shader_float16", 1)?;
    device.try_add_member(
        "PhysicalDeviceVulkan11Features",
        "storage_buffer16_bit_access",
        1,
    )?;
    device.try_add_member(LIMITS, "max_compute_work_group_size[0]", 1024)?;
    device.try_add_member(LIMITS, "max_compute_work_group_invocations", 1024)?;
    let operations = ["BASIC", "VOTE", "BALLOT"];
    device.try_add_flags(
        "PhysicalDeviceSubgroupProperties",
        "supported_operations",
        operations,
    )?;
    Ok(device)
}

fn plan(shaders: &Statement, device: &Device) -> Vec<String> {
    let mut lines = Vec::new();
    let mut usable = Vec::new();

    let verdict = shaders.check(&Environment::from(device.clone()));
    for of_file in verdict.files() {
        let path = of_file.file().path();
        if of_file.outcome() == Outcome::Loads {
            usable.extend(modules_in(of_file.file()));
        }
        for reason in of_file
            .modules()
            .flat_map(|it| it.verdict.distinct_reasons())
        {
            lines.push(format!("skip {path}: {}", reason.message()));
        }
    }

    // These go into `VkApplicationInfo` and `VkDeviceCreateInfo`.
    let enabling = ShaderNeeds::of(usable.iter().copied()).enabling(device);
    lines.push(format!("ask for Vulkan {}", enabling.api_version()));
    for extension in enabling.extensions() {
        lines.push(format!("enable {extension}"));
    }
    for feature in enabling.features() {
        lines.push(format!("set {}::{}", feature.structure(), feature.name()));
    }

    // These go into each `VkPipelineLayout`.
    for module in usable {
        for entry in &module.entry_points {
            for it in module.bindings_of(entry) {
                lines.push(format!("bind {} at {}.{}", it.kind, it.set, it.binding));
            }
        }
    }
    lines
}

fn modules_in(file: &File) -> impl Iterator<Item = &SpirvRequirement> {
    let images = file.modules().iter().flat_map(|module| module.images());
    images.filter_map(|image| match image.requirement() {
        Requirement::Spirv(module) => Some(&**module),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plan_for(path: &str) -> Vec<String> {
        let shaders = gpuport::read(format!("../../corpus/{path}")).unwrap();
        plan(&shaders, &describe_gpu().unwrap())
    }

    #[test]
    fn a_shader_that_loads_has_its_features_enabled() {
        let plan = plan_for("field/half.spv");
        let feature = "set VkPhysicalDeviceVulkan12Features::shaderFloat16".to_owned();

        assert!(plan.contains(&feature), "{plan:#?}");
    }

    #[test]
    fn nothing_is_enabled_for_a_shader_that_is_skipped() {
        let plan = plan_for("spirv/atomics.spv");

        assert!(plan[0].contains("needs shaderInt64"), "{plan:#?}");
        assert_eq!(plan.last().unwrap(), "ask for Vulkan 1.0");
    }
}
