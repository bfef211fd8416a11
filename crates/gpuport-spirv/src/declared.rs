//! What a module's capabilities say about where to look, and about what need not be said again.

use crate::observations::Observations;
use gpuport_core::{Observed, SpirvRequirement};
use rspirv::spirv::{Capability, MemoryModel};

/// This is newer than rspirv's grammar.
const MULTIPLE_WAIT_QUEUES: u32 = 4539;

/// The declarations without which a module cannot have what some rules are about.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Declared {
    pub(crate) cooperative_vectors: bool,
    pub(crate) descriptor_heap: bool,
    pub(crate) interpolation_functions: bool,
    pub(crate) long_vectors: bool,
    pub(crate) tile_shading: bool,
    pub(crate) transform_feedback: bool,
    pub(crate) variable_pointers: bool,
    pub(crate) vulkan_memory_model: bool,
    pub(crate) wait_queues: bool,
}

impl Declared {
    pub(crate) fn by(module: &SpirvRequirement) -> Self {
        let mut declared = Self {
            vulkan_memory_model: module.memory_model == MemoryModel::Vulkan as u32,
            ..Self::default()
        };
        for capability in &module.capabilities {
            declared.wait_queues |= capability.0 == MULTIPLE_WAIT_QUEUES;
            match Capability::from_u32(capability.0) {
                Some(Capability::CooperativeVectorNV) => declared.cooperative_vectors = true,
                Some(Capability::DescriptorHeapEXT) => declared.descriptor_heap = true,
                Some(Capability::InterpolationFunction) => declared.interpolation_functions = true,
                Some(Capability::LongVectorEXT) => declared.long_vectors = true,
                Some(Capability::TileShadingQCOM) => declared.tile_shading = true,
                Some(Capability::TransformFeedback) => declared.transform_feedback = true,
                Some(Capability::VariablePointers | Capability::VariablePointersStorageBuffer) => {
                    declared.variable_pointers = true;
                }
                _ => {}
            }
        }
        declared
    }
}

/// What untyped pointers can reach without its feature, by loading and storing whole words.
const NARROW_DATA: [Observed; 8] = [
    Observed::Storage8,
    Observed::Uniform8,
    Observed::PushConstant8,
    Observed::Workgroup8,
    Observed::Storage16,
    Observed::Uniform16,
    Observed::PushConstant16,
    Observed::Workgroup16,
];

/// Drops what a declared capability already asks for, so that a device that lacks it is told once.
pub(crate) fn reconcile(module: &SpirvRequirement, found: &mut Observations) {
    let mut has_untyped_pointers = false;
    for capability in &module.capabilities {
        let Some(capability) = Capability::from_u32(capability.0) else {
            continue;
        };
        for &what in covered_by(capability) {
            found.remove(what);
        }
        has_untyped_pointers |= matches!(
            capability,
            Capability::UntypedPointersKHR | Capability::DescriptorHeapEXT
        );
    }

    if has_untyped_pointers {
        for what in NARROW_DATA {
            if found.remove(what) {
                found.note(Observed::UntypedNarrowData);
            }
        }
    }
}

fn covered_by(capability: Capability) -> &'static [Observed] {
    use Observed::*;

    match capability {
        Capability::StorageBuffer8BitAccess => &[Storage8],
        Capability::UniformAndStorageBuffer8BitAccess => &[Storage8, Uniform8],
        Capability::StoragePushConstant8 => &[PushConstant8],
        Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR => &[Workgroup8],
        Capability::StorageBuffer16BitAccess => &[Storage16],
        Capability::UniformAndStorageBuffer16BitAccess => &[Storage16, Uniform16],
        Capability::StoragePushConstant16 => &[PushConstant16],
        Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR => &[Workgroup16],
        Capability::StorageInputOutput16 => &[InputOutput16],
        Capability::StorageImageReadWithoutFormat => &[ReadableWithoutFormat],
        Capability::StorageImageWriteWithoutFormat => &[WritableWithoutFormat],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::SpirvVersion;

    fn left_of_storage_8(capability: Capability) -> Vec<Observed> {
        let mut module = SpirvRequirement::new(SpirvVersion::new(1, 3));
        module
            .capabilities
            .push(gpuport_core::Capability(capability as u32));
        let mut found = Observations::default();
        found.note(Observed::Storage8);

        reconcile(&module, &mut found);
        found.into_vec().iter().map(|each| each.what).collect()
    }

    #[test]
    fn narrow_data_is_left_to_its_capability_and_is_undecided_with_untyped_pointers() {
        let untyped = left_of_storage_8(Capability::UntypedPointersKHR);

        assert_eq!(left_of_storage_8(Capability::Int8), [Observed::Storage8]);
        assert_eq!(left_of_storage_8(Capability::StorageBuffer8BitAccess), []);
        assert_eq!(untyped, [Observed::UntypedNarrowData]);
    }
}
