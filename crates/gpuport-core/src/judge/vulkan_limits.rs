//! Which of a Vulkan device's limits apply to an entry point, and how much of each it uses.

use crate::catalog::vulkan::stages::{self, KnownStage};
use crate::model::device::Device;
use crate::model::extent::Extent;
use crate::model::spirv::EntryPoint;
use std::fmt;

// These two apply to every stage, through the pipeline layout.
const MAX_PUSH_CONSTANTS: &str = "maxPushConstantsSize";
const MAX_DESCRIPTOR_SETS: &str = "maxBoundDescriptorSets";

/// What an entry point uses of one limit.
pub(super) struct LimitUse {
    pub(super) limit: DeviceLimit,
    pub(super) amount: Extent,
}

/// A limit, or one axis of a limit that has three. It is shown as the key of its fact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DeviceLimit {
    pub(super) name: &'static str,
    axis: Option<usize>,
}

impl DeviceLimit {
    pub(super) fn value_on(self, device: &Device) -> Option<u64> {
        match self.axis {
            Some(_) => device.fact(&self.to_string()),
            None => device.fact(self.name),
        }
    }
}

impl fmt::Display for DeviceLimit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.axis {
            Some(axis) => write!(f, "{}[{axis}]", self.name),
            None => f.write_str(self.name),
        }
    }
}

impl LimitUse {
    fn new(name: &'static str, axis: Option<usize>, amount: Extent) -> Self {
        let limit = DeviceLimit { name, axis };
        Self { limit, amount }
    }
}

pub(super) fn used_by(entry: &EntryPoint) -> Vec<LimitUse> {
    let mut uses = vec![
        LimitUse::new(MAX_PUSH_CONSTANTS, None, entry.push_constants),
        LimitUse::new(MAX_DESCRIPTOR_SETS, None, entry.descriptor_sets),
    ];
    if let Some(stage) = stages::find(entry.stage) {
        add_stage_limits(entry, stage, &mut uses);
    }
    uses
}

fn add_stage_limits(entry: &EntryPoint, stage: &KnownStage, uses: &mut Vec<LimitUse>) {
    let mut add = |name: Option<&'static str>, axis, amount| {
        if let Some(name) = name {
            uses.push(LimitUse::new(name, axis, amount));
        }
    };

    add(stage.max_shared_memory, None, entry.shared_memory);

    if let Some(size) = entry.workgroup_size {
        let mut invocations = Extent::Fixed(1);
        for (axis, length) in size.into_iter().enumerate() {
            add(stage.max_workgroup_size, Some(axis), length);
            invocations = invocations.combine(length, u64::saturating_mul);
        }
        add(stage.max_invocations, None, invocations);
    }

    let [vertices, primitives] = entry.mesh_outputs;
    add(stage.max_vertices, None, Extent::Fixed(vertices.into()));
    add(stage.max_primitives, None, Extent::Fixed(primitives.into()));
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uses_in(stage: &str) -> Vec<String> {
        let mut entry = EntryPoint::new("main", stages::named(stage).unwrap());
        entry.workgroup_size = Some([Extent::Default(8), Extent::Fixed(4), Extent::Fixed(2)]);
        entry.push_constants = Extent::Fixed(16);
        entry.mesh_outputs = [64, 126];

        let in_words = |it: &LimitUse| format!("{}: {}", it.limit, it.amount);
        used_by(&entry).iter().map(in_words).collect()
    }

    #[test]
    fn a_stage_without_workgroups_has_only_the_limits_of_the_pipeline_layout() {
        let expected = ["maxPushConstantsSize: 16", "maxBoundDescriptorSets: 0"];
        assert_eq!(uses_in("Geometry"), expected);
    }

    #[test]
    fn a_mesh_shader_has_its_own_extensions_limits_on_each_axis_their_product_and_its_outputs() {
        let expected = [
            "maxPushConstantsSize: 16",
            "maxBoundDescriptorSets: 0",
            "maxMeshWorkGroupSizeNV[0]: 8 by default",
            "maxMeshWorkGroupSizeNV[1]: 4",
            "maxMeshWorkGroupSizeNV[2]: 2",
            "maxMeshWorkGroupInvocationsNV: 64 by default",
            "maxMeshOutputVerticesNV: 64",
            "maxMeshOutputPrimitivesNV: 126",
        ];
        assert_eq!(uses_in("MeshNV"), expected);
    }
}
