//! The pipelines to make of a module, in the words of `create_pipelines.c`.
//!
//! Their layouts come from gpuport's own reflection, which the layer thereby checks too.

use gpuport::{DescriptorKind, EntryPoint, Extent, SpirvRequirement, Stage};
use std::collections::HashSet;

pub(super) fn describe(module: &SpirvRequirement) -> String {
    let mut job = String::new();
    for entry in &module.entry_points {
        if let Some(stage) = stage_flag(entry.stage) {
            job += &bindings(module, entry);
            let push_bytes = entry
                .push_constants
                .value()
                .unwrap_or(0)
                .next_multiple_of(4);
            job += &format!("pipeline {stage} {push_bytes} {}\n", entry.name);
        }
    }
    job
}

/// Whether an entry point has two kinds of descriptor at one binding, so that no layout fits it.
pub(super) fn has_clashing_bindings(module: &SpirvRequirement) -> bool {
    module.entry_points.iter().any(|entry| {
        let mut places = HashSet::new();
        let bindings = module.bindings_of(entry);
        !bindings
            .iter()
            .all(|it| places.insert((it.set, it.binding)))
    })
}

fn bindings(module: &SpirvRequirement, entry: &EntryPoint) -> String {
    let mut lines = String::new();
    for it in module.bindings_of(entry) {
        if let Some(kind) = descriptor_type(it.kind, module) {
            let count = it.count.and_then(Extent::value).unwrap_or(1);
            lines += &format!("binding {} {} {kind} {count}\n", it.set, it.binding);
        }
    }
    lines
}

/// Its `VkDescriptorType`.
fn descriptor_type(kind: DescriptorKind, module: &SpirvRequirement) -> Option<u32> {
    let is_nvidias = module
        .extensions
        .iter()
        .any(|it| it == "SPV_NV_ray_tracing");
    Some(match kind {
        DescriptorKind::Sampler => 0,
        DescriptorKind::CombinedImageSampler => 1,
        DescriptorKind::SampledImage => 2,
        DescriptorKind::StorageImage => 3,
        DescriptorKind::UniformTexelBuffer => 4,
        DescriptorKind::StorageTexelBuffer => 5,
        DescriptorKind::UniformBuffer => 6,
        DescriptorKind::StorageBuffer => 7,
        DescriptorKind::InputAttachment => 10,
        DescriptorKind::AccelerationStructure if is_nvidias => 1_000_165_000,
        DescriptorKind::AccelerationStructure => 1_000_150_000,
        _ => return None,
    })
}

/// Its `VkShaderStageFlagBits`.
fn stage_flag(stage: Stage) -> Option<u32> {
    Some(match stage.to_string().as_str() {
        "Vertex" => 0x1,
        "TessellationControl" => 0x2,
        "TessellationEvaluation" => 0x4,
        "Geometry" => 0x8,
        "Fragment" => 0x10,
        "GLCompute" => 0x20,
        "TaskEXT" | "TaskNV" => 0x40,
        "MeshEXT" | "MeshNV" => 0x80,
        "RayGenerationKHR" => 0x100,
        "AnyHitKHR" => 0x200,
        "ClosestHitKHR" => 0x400,
        "MissKHR" => 0x800,
        "IntersectionKHR" => 0x1000,
        "CallableKHR" => 0x2000,
        _ => return None,
    })
}
