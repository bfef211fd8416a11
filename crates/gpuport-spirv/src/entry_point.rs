//! An entry point's sizes and usages, from its execution modes and the variables that it reaches.

use crate::atomics::AtomicFeature;
use crate::float_controls;
use crate::globals::Globals;
use crate::observations::Observations;
use crate::operands::OpExecutionMode;
use crate::types::Class;
use crate::uses::Uses;
use crate::variables::Variable;
use gpuport_core::{DescriptorKind, EntryPoint, Extent, Observed, Stage, Usage};
use rspirv::spirv::{ExecutionMode, ExecutionModel, StorageClass};

/// An entry point while it is being filled in.
pub(crate) struct Description<'a> {
    entry: &'a mut EntryPoint,
    /// Of its function and all of the callees.
    uses: Uses,
    globals: &'a Globals<'a>,
    pub(crate) found: Observations,
    payload: Extent,
    emits_points: bool,
}

impl<'a> Description<'a> {
    pub(crate) fn new(entry: &'a mut EntryPoint, uses: Uses, globals: &'a Globals<'a>) -> Self {
        Self {
            entry,
            uses,
            globals,
            found: Observations::default(),
            payload: Extent::Fixed(0),
            emits_points: false,
        }
    }

    pub(crate) fn add_variable(&mut self, variable: &Variable) {
        let held = self.globals.type_of(variable.type_id);
        let bytes = held.layout.bytes;
        let entry = &mut *self.entry;

        if let Some(set) = variable.decorated.descriptor_set {
            let sets = Extent::Fixed(u64::from(set) + 1);
            entry.descriptor_sets = entry.descriptor_sets.combine(sets, u64::max);
        }
        entry.descriptors.extend(variable.descriptor);
        if variable.is_writable_storage(held) {
            self.uses.usages.insert(Usage::WritableStorage);
        }
        let is_attachment = held.class == Class::Opaque(DescriptorKind::InputAttachment);
        if is_attachment && !variable.decorated.has_attachment_index {
            self.found.note(Observed::AttachmentWithoutIndex);
        }

        match variable.class {
            StorageClass::Workgroup => {
                // Blocks with an explicit layout all alias one another.
                let is_block = held.class == Class::Block;
                let join = if is_block {
                    u64::max
                } else {
                    u64::saturating_add
                };
                entry.shared_memory = entry.shared_memory.combine(bytes, join);
                if variable.has_initializer {
                    self.uses.usages.insert(Usage::WorkgroupInitializer);
                }
            }
            StorageClass::PushConstant => {
                entry.push_constants = entry.push_constants.combine(bytes, u64::max);
                entry.push_constant_offset = held.first_offset;
            }
            StorageClass::TaskPayloadWorkgroupEXT => {
                self.payload = self.payload.combine(bytes, u64::saturating_add);
            }
            _ => {}
        }
    }

    pub(crate) fn add_execution_modes(&mut self, modes: &[OpExecutionMode]) {
        for it in modes {
            if let Some(mode) = ExecutionMode::from_u32(it.mode) {
                self.add_execution_mode(mode, it);
            }
        }
        float_controls::observe_modes(modes, self.globals, &mut self.found);
        self.apply_built_in_workgroup_size();
    }

    fn add_execution_mode(&mut self, mode: ExecutionMode, it: &OpExecutionMode) {
        let axes = [it.x, it.y, it.z];
        let fixed = |size: u32| Extent::Fixed(size.into());
        let [vertices, primitives] = &mut self.entry.mesh_outputs;
        match mode {
            ExecutionMode::LocalSize => self.entry.workgroup_size = Some(axes.map(fixed)),
            ExecutionMode::LocalSizeId => {
                self.entry.workgroup_size = Some(axes.map(|id| self.globals.constants.value(id)));
                self.uses.usages.insert(Usage::LocalSizeId);
            }
            ExecutionMode::OutputVertices => *vertices = it.x,
            ExecutionMode::OutputPrimitivesEXT => *primitives = it.x,
            ExecutionMode::OutputPoints => self.emits_points = true,
            ExecutionMode::Invocations => self
                .found
                .measure(Observed::GeometryInvocations, fixed(it.x)),
            ExecutionMode::TileShadingRateQCOM => {
                self.found.measure(Observed::TileRateX, fixed(it.x));
                self.found.measure(Observed::TileRateY, fixed(it.y));
            }
            _ => {
                if let Some(what) = observation_of(mode) {
                    self.found.note(what);
                }
            }
        }
    }

    /// A constant that is decorated `BuiltIn WorkgroupSize` overrides the execution modes.
    fn apply_built_in_workgroup_size(&mut self) {
        let globals = self.globals;
        if has_workgroups(self.entry.stage)
            && let Some(vector) = globals.workgroup_size
        {
            let size = [0, 1, 2].map(|axis| globals.constants.component(vector, axis));
            self.entry.workgroup_size = Some(size);
        }
    }

    /// Takes in what the module has anywhere. Its types are taken to be for this entry point only
    /// if there is no other.
    pub(crate) fn add_module(&mut self, module: &Observations, is_only_entry_point: bool) {
        if module.has(Observed::MatrixKhr) || module.has(Observed::MatrixNv) {
            self.uses.usages.insert(Usage::CooperativeMatrix);
        }
        for kind in [
            Observed::MatrixKhr,
            Observed::MatrixNv,
            Observed::CooperativeVector,
        ] {
            if is_only_entry_point && module.has(kind) {
                self.found.note(kind);
            }
        }
        if self.globals.declared.tile_shading {
            self.found.note(Observed::TileShading);
        }

        let bytes = self.entry.shared_memory;
        if module.has(Observed::WorkgroupMatrix) {
            self.found
                .measure(Observed::SharedMemoryWithMatrices, bytes);
        }
        if module.has(Observed::SplitBarrier) {
            self.found
                .measure(Observed::SharedMemoryWithSplitBarriers, bytes);
        }
    }

    pub(crate) fn finish(mut self) {
        for &what in &self.uses.operations {
            self.found.note(what);
        }
        self.found.measure(Observed::Payload, self.payload);
        if self.emits_points && !self.found.has(Observed::PointSize) {
            self.found.note(Observed::PointsWithoutSize);
        }
        if !self.emits_points && self.uses.streams.count_ones() > 1 {
            self.found.note(Observed::StreamsOfLinesOrTriangles);
        }

        let atomic_features = self.uses.atomic_features.iter().map(AtomicFeature::name);
        self.entry.atomic_features.extend(atomic_features);
        self.entry.usages.extend(self.uses.usages);
        self.entry.observations = self.found.into_vec();
    }
}

/// For the modes that need something of a device, whatever their arguments.
fn observation_of(mode: ExecutionMode) -> Option<Observed> {
    let what = match mode {
        ExecutionMode::Isolines => Observed::Isolines,
        ExecutionMode::PointMode => Observed::PointMode,
        ExecutionMode::SubgroupUniformControlFlowKHR => Observed::UniformControlFlow,
        ExecutionMode::DerivativeGroupLinearKHR | ExecutionMode::DerivativeGroupQuadsKHR => {
            Observed::DerivativeGroups
        }
        ExecutionMode::EarlyAndLateFragmentTestsAMD => Observed::EarlyAndLateFragmentTests,
        ExecutionMode::StencilRefUnchangedFrontAMD => Observed::StencilRefUnchangedFront,
        ExecutionMode::StencilRefUnchangedBackAMD => Observed::StencilRefUnchangedBack,
        ExecutionMode::StencilRefGreaterFrontAMD => Observed::StencilRefGreaterFront,
        ExecutionMode::StencilRefGreaterBackAMD => Observed::StencilRefGreaterBack,
        ExecutionMode::StencilRefLessFrontAMD => Observed::StencilRefLessFront,
        ExecutionMode::StencilRefLessBackAMD => Observed::StencilRefLessBack,
        _ => return None,
    };
    Some(what)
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
    use crate::module::Module;
    use gpuport_core::Extent::{Default, Fixed};
    use rspirv::spirv::{BuiltIn, Decoration, Op};

    /// Describes an entry point that uses `variables` and has these execution modes.
    fn entry(
        module: &Assembler,
        model: ExecutionModel,
        variables: &[u32],
        modes: &[(ExecutionMode, &[u32])],
    ) -> EntryPoint {
        let mut module = module.clone();
        let stores = Vec::from_iter(variables.chunks(1).map(|variable| (Op::Store, variable)));
        let function = module.entry_point(model, &stores);
        for &(mode, arguments) in modes {
            module.execution_mode(function, mode, arguments);
        }
        let bytes = module.bytes();
        let requirement = Module::parse(&bytes).unwrap().requirement();
        requirement.unwrap().entry_points.remove(0)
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
    fn push_constants_start_at_their_first_member() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let block = module.add_type(Op::TypeStruct, &[int]);
        module.decorate_member(block, 0, Decoration::Offset, &[64]);
        let variable = module.variable(StorageClass::PushConstant, block);

        let entry = using(&module, &[variable]);
        assert_eq!(entry.push_constant_offset, 64);
        assert_eq!(entry.push_constants, Fixed(68));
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
