//! An entry point's sizes and usages, from its execution modes and the variables that it reaches.

use crate::atomics::AtomicFeature;
use crate::body::Uses;
use crate::globals::Globals;
use crate::operands::{OpExecutionMode, OpVariable};
use gpuport_core::{EntryPoint, Extent, Stage, Usage};
use rspirv::spirv::{Decoration, ExecutionMode, ExecutionModel, StorageClass};
use std::collections::BTreeSet;

/// Fills in `entry`, given all that its function and the callees use.
pub(crate) fn describe(entry: &mut EntryPoint, function: u32, uses: Uses, globals: &Globals<'_>) {
    let mut description = Description {
        entry,
        usages: uses.usages,
        globals,
    };
    for &variable in &uses.variables {
        description.add_variable(variable);
    }
    for mode in globals.execution_modes(function) {
        description.add_execution_mode(mode);
    }
    description.apply_built_in_workgroup_size();
    if globals.has_cooperative_matrix {
        description.usages.insert(Usage::CooperativeMatrix);
    }

    let usages = description.usages;
    let atomic_features = uses.atomic_features.iter().map(AtomicFeature::name);
    entry.usages.extend(usages);
    entry.atomic_features.extend(atomic_features);
}

/// An entry point while it is being filled in.
struct Description<'a> {
    entry: &'a mut EntryPoint,
    usages: BTreeSet<Usage>,
    globals: &'a Globals<'a>,
}

impl Description<'_> {
    fn add_variable(&mut self, variable: u32) {
        let globals = self.globals;
        let Some(pointer) = globals.definitions.pointer(variable) else {
            return;
        };
        let type_id = pointer.pointee_type;

        if let Some(set) = globals.decorations.get(variable, Decoration::DescriptorSet) {
            let sets = Extent::Fixed(u64::from(set) + 1);
            self.entry.descriptor_sets = self.entry.descriptor_sets.combine(sets, u64::max);
        }

        match pointer.storage_class {
            StorageClass::Workgroup => self.add_workgroup_variable(variable, type_id),
            StorageClass::PushConstant => {
                let bytes = globals.layout(type_id).bytes;
                self.entry.push_constants = self.entry.push_constants.combine(bytes, u64::max);
            }
            StorageClass::StorageBuffer | StorageClass::UniformConstant => {
                self.add_resource(variable, type_id);
            }
            // This is how storage buffers were declared before SPIR-V 1.3.
            StorageClass::Uniform if globals.is_buffer_block(type_id) => {
                self.add_resource(variable, type_id);
            }
            _ => {}
        }
    }

    fn add_workgroup_variable(&mut self, variable: u32, type_id: u32) {
        let bytes = self.globals.layout(type_id).bytes;
        let so_far = self.entry.shared_memory;
        // Blocks with an explicit layout all alias one another.
        self.entry.shared_memory = if self.globals.decorations.has(type_id, Decoration::Block) {
            so_far.combine(bytes, u64::max)
        } else {
            so_far.combine(bytes, u64::saturating_add)
        };

        if let Some(definition) = self.globals.definitions.get(variable)
            && OpVariable::of(definition).initializer != 0
        {
            self.usages.insert(Usage::WorkgroupInitializer);
        }
    }

    fn add_resource(&mut self, variable: u32, type_id: u32) {
        let decorations = &self.globals.decorations;
        if self.globals.is_writable(type_id) && !decorations.has(variable, Decoration::NonWritable)
        {
            self.usages.insert(Usage::WritableStorage);
        }
    }

    fn add_execution_mode(&mut self, mode: &OpExecutionMode) {
        let axes = [mode.x, mode.y, mode.z];
        let [vertices, primitives] = &mut self.entry.mesh_outputs;
        match ExecutionMode::from_u32(mode.mode) {
            Some(ExecutionMode::LocalSize) => {
                self.entry.workgroup_size = Some(axes.map(|size| Extent::Fixed(size.into())));
            }
            Some(ExecutionMode::LocalSizeId) => {
                self.entry.workgroup_size = Some(axes.map(|id| self.globals.constants.value(id)));
                self.usages.insert(Usage::LocalSizeId);
            }
            Some(ExecutionMode::OutputVertices) => *vertices = mode.x,
            Some(ExecutionMode::OutputPrimitivesEXT) => *primitives = mode.x,
            _ => {}
        }
    }

    /// A constant that is decorated `BuiltIn WorkgroupSize` overrides the execution modes.
    fn apply_built_in_workgroup_size(&mut self) {
        let globals = self.globals;
        if has_workgroups(self.entry.stage)
            && let Some(id) = globals.decorations.workgroup_size()
            && let Some(vector) = globals.definitions.get(id)
        {
            let size = [0, 1, 2].map(|axis| globals.constants.constituent(vector, axis));
            self.entry.workgroup_size = Some(size);
        }
    }
}

fn has_workgroups(stage: Stage) -> bool {
    matches!(
        ExecutionModel::from_u32(stage.0),
        Some(
            ExecutionModel::GLCompute
                | ExecutionModel::TaskEXT
                | ExecutionModel::MeshEXT
                | ExecutionModel::TaskNV
                | ExecutionModel::MeshNV
        )
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::Assembler;
    use crate::outline::Outline;
    use crate::words::Words;
    use gpuport_core::Extent::{Default, Fixed};
    use rspirv::spirv::{BuiltIn, Op};

    /// Describes an entry point that uses `variables` and has these execution modes.
    fn entry(
        module: &Assembler,
        model: ExecutionModel,
        variables: &[u32],
        modes: &[(ExecutionMode, &[u32])],
    ) -> EntryPoint {
        let mut module = module.clone();
        let function = module.entry_point(model, &[]);
        for &(mode, arguments) in modes {
            module.execution_mode(function, mode, arguments);
        }
        let bytes = module.bytes();
        let words = Words::new(&bytes);
        let mut outline = Outline::read(words).unwrap();

        let mut entry = outline.requirement.entry_points.remove(0);
        let mut uses = Uses::default();
        uses.variables.extend(variables);
        let globals = Globals::read(words, &outline.definitions);
        describe(&mut entry, function, uses, &globals);
        entry
    }

    fn using(module: &Assembler, variables: &[u32]) -> EntryPoint {
        entry(module, ExecutionModel::GLCompute, variables, &[])
    }

    #[test]
    fn workgroup_variables_add_up_but_explicit_blocks_overlap() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let small = module.add_type(Op::TypeStruct, &[int]);
        let large = module.add_type(Op::TypeStruct, &[int, int]);
        let variables = [small, large].map(|it| module.variable(StorageClass::Workgroup, it));
        assert_eq!(using(&module, &variables).shared_memory, Fixed(12));

        module.decorate(small, Decoration::Block, &[]);
        module.decorate(large, Decoration::Block, &[]);
        assert_eq!(using(&module, &variables).shared_memory, Fixed(8));
    }

    #[test]
    fn an_initialized_workgroup_variable_is_a_usage() {
        let mut module = Assembler::shader();
        let class = StorageClass::Workgroup as u32;
        let int = module.int(32);
        let zero = module.add_value(Op::ConstantNull, int, &[]);
        let pointer = module.add_type(Op::TypePointer, &[class, int]);
        let variable = module.add_value(Op::Variable, pointer, &[class, zero]);

        let usages = using(&module, &[variable]).usages;
        assert_eq!(usages, [Usage::WorkgroupInitializer]);
    }

    #[test]
    fn the_highest_descriptor_set_gives_the_count() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let variable = module.variable(StorageClass::Uniform, int);
        module.decorate(variable, Decoration::DescriptorSet, &[4]);

        assert_eq!(using(&module, &[variable]).descriptor_sets, Fixed(5));
    }

    #[test]
    fn a_uniform_is_writable_only_as_a_buffer_block_that_is_not_marked_otherwise() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let block = module.add_type(Op::TypeStruct, &[int]);
        let variable = module.variable(StorageClass::Uniform, block);
        assert_eq!(using(&module, &[variable]).usages, []);

        module.decorate(block, Decoration::BufferBlock, &[]);
        assert_eq!(using(&module, &[variable]).usages, [Usage::WritableStorage]);

        module.decorate(variable, Decoration::NonWritable, &[]);
        assert_eq!(using(&module, &[variable]).usages, []);
    }

    #[test]
    fn a_workgroup_size_can_be_given_by_ids() {
        let mut module = Assembler::shader();
        let ids = [8, 4, 2].map(|size| module.constant(size));
        let modes = [(ExecutionMode::LocalSizeId, &ids[..])];

        let entry = entry(&module, ExecutionModel::GLCompute, &[], &modes);
        assert_eq!(entry.workgroup_size, Some([8, 4, 2].map(Fixed)));
        assert_eq!(entry.usages, [Usage::LocalSizeId]);
    }

    #[test]
    fn the_built_in_workgroup_size_overrides_the_mode_in_stages_with_workgroups() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let vector = module.add_type(Op::TypeVector, &[int, 3]);
        let x = module.add_value(Op::SpecConstant, int, &[64]);
        let one = module.constant(1);
        let size = module.add_value(Op::SpecConstantComposite, vector, &[x, one, one]);
        module.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        let modes = [(ExecutionMode::LocalSize, &[1, 1, 1][..])];

        let task = entry(&module, ExecutionModel::TaskEXT, &[], &modes);
        let fragment = entry(&module, ExecutionModel::Fragment, &[], &[]);
        assert_eq!(task.workgroup_size, Some([Default(64), Fixed(1), Fixed(1)]));
        assert_eq!(fragment.workgroup_size, None);
    }

    #[test]
    fn mesh_outputs_are_vertices_then_primitives() {
        let modes = [
            (ExecutionMode::OutputPrimitivesEXT, &[126][..]),
            (ExecutionMode::OutputVertices, &[64][..]),
        ];
        let entry = entry(&Assembler::shader(), ExecutionModel::MeshEXT, &[], &modes);

        assert_eq!(entry.mesh_outputs, [64, 126]);
    }
}
