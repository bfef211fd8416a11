//! What each of the less common instructions in a function asks of a device.

use crate::atomics::AtomicFeature;
use crate::constants::derive;
use crate::definitions::Number;
use crate::float_controls::by_width;
use crate::globals::Globals;
use crate::images::{Form, Images};
use crate::instruction::Instruction;
use crate::observations::Observations;
use crate::operands::{
    AnyOperation, AtomicWithResult, BlockMatch, GroupOperation, OpAtomicStore, OpControlBarrier,
    OpEmitMeshTasks, OpExtInst, OpImageBoxFilter, OpLoopMerge, OpMemoryBarrier, OpOuterProduct,
    OpReduceSum, OpSetRecordIndex, OpTensorWrite, StreamOperation, UntypedAccess,
};
use crate::types::{Scalars, Type};
use crate::uses::Uses;
use crate::variables::Memory;
use gpuport_core::{Extent, Observed, Usage};
use rspirv::spirv::{Op, Scope, StorageClass};
use std::ops::RangeInclusive;

// These are newer than rspirv's grammar.
const IMAGE_GATHER_QCOM: u16 = 4545;
const CONTROL_BARRIER_ARRIVE: u16 = 6142;
const CONTROL_BARRIER_WAIT: u16 = 6143;

const SUBGROUP_OPERATIONS: RangeInclusive<Op> =
    Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap;

/// Where one function's instructions are recorded.
pub(crate) struct Operations<'a> {
    pub(crate) globals: &'a Globals<'a>,
    /// Of this function.
    pub(crate) uses: &'a mut Uses,
    /// Of the whole module. A driver compiles a function whether or not it is called.
    pub(crate) found: &'a mut Observations,
}

impl Operations<'_> {
    pub(crate) fn add(&mut self, instruction: Instruction<'_>) {
        match (instruction.opcode(), instruction.known_opcode()) {
            (IMAGE_GATHER_QCOM, _) => self
                .images()
                .add_access(Form::GATHER_WITH_MODE, instruction),
            (CONTROL_BARRIER_ARRIVE | CONTROL_BARRIER_WAIT, _) => {
                self.add_scope(OpControlBarrier::of(instruction).memory_scope);
                self.found.note(Observed::SplitBarrier);
            }
            (_, Some(opcode)) => {
                // Each of these acts on opcodes of its own.
                self.add_memory_operation(opcode, instruction);
                self.add_subgroup_operation(opcode, instruction);
                self.add_image_operation(opcode, instruction);
                self.add_cooperative_operation(opcode, instruction);
                self.add_other(opcode, instruction);
            }
            (_, None) => {}
        }
    }

    fn images(&mut self) -> Images<'_> {
        Images {
            globals: self.globals,
            found: self.found,
        }
    }

    fn constant(&self, id: u32) -> Extent {
        self.globals.constants.value(id)
    }

    fn add_memory_operation(&mut self, opcode: Op, instruction: Instruction<'_>) {
        match opcode {
            Op::ControlBarrier => self.add_scope(OpControlBarrier::of(instruction).memory_scope),
            Op::MemoryBarrier => self.add_scope(OpMemoryBarrier::of(instruction).memory_scope),
            Op::AtomicStore => {
                let store = OpAtomicStore::of(instruction);
                self.add_scope(store.memory_scope);
                if let Some(value) = self.globals.definitions.get(store.value) {
                    self.add_atomic(opcode, store.pointer, AnyOperation::of(value).result_type);
                }
            }
            _ if is_atomic(opcode) => {
                let atomic = AtomicWithResult::of(instruction);
                self.add_scope(atomic.memory_scope);
                self.add_atomic(opcode, atomic.pointer, atomic.result_type);
            }
            _ if is_untyped_access(opcode) => {
                self.add_untyped_access(&UntypedAccess::of(instruction))
            }
            _ => {}
        }
    }

    /// `scope` is the id of a constant.
    fn add_scope(&mut self, scope: u32) {
        const DEVICE: Extent = Extent::Fixed(Scope::Device as u64);

        if self.globals.declared.vulkan_memory_model && self.constant(scope) == DEVICE {
            self.uses.usages.insert(Usage::DeviceScope);
        }
    }

    fn add_atomic(&mut self, opcode: Op, pointer: u32, value_type: u32) {
        // A vector is not a number, and atomics on vectors have a capability of their own.
        if let Some(class) = self.globals.storage_class_of(pointer)
            && let Some(number) = self.globals.definitions.number(value_type)
            && let Some(feature) = AtomicFeature::needed_by(opcode, class, number)
        {
            self.uses.atomic_features.insert(feature);
            if class == StorageClass::Image && matches!(number, Number::Float { .. }) {
                self.found.note(Observed::ImageFloatAtomic);
            }
        }
    }

    /// An untyped pointer is given a type, and so a layout, at each access.
    fn add_untyped_access(&mut self, access: &UntypedAccess) {
        let base = self.globals.type_of(access.base_type);
        let class = self.globals.storage_class_of(access.base);
        if let Some(memory) = class.and_then(|class| Memory::of(class, base)) {
            memory.observe_layout(base, self.found);
        }
    }

    fn add_subgroup_operation(&mut self, opcode: Op, instruction: Instruction<'_>) {
        if !SUBGROUP_OPERATIONS.contains(&opcode) && opcode != Op::GroupNonUniformRotateKHR {
            return;
        }
        let operation = GroupOperation::of(instruction);
        self.uses.usages.insert(Usage::Subgroup);
        if let Op::GroupNonUniformQuadBroadcast | Op::GroupNonUniformQuadSwap = opcode {
            self.uses.usages.insert(Usage::Quad);
        }

        let definitions = self.globals.definitions;
        let component = definitions.number(definitions.component_type(operation.result_type));
        if let Some(Number::Int { bits: 8 | 16 | 64 } | Number::Float { bits: 16 }) = component {
            self.uses.usages.insert(Usage::SubgroupExtendedTypes);
        }

        match opcode {
            Op::GroupNonUniformBroadcast if self.globals.is_computed(operation.source) => {
                self.found.note(Observed::ComputedBroadcast);
            }
            Op::GroupNonUniformQuadBroadcast if self.globals.is_computed(operation.source) => {
                self.found.note(Observed::ComputedQuadBroadcast);
            }
            Op::GroupNonUniformRotateKHR if operation.cluster_size != 0 => {
                self.found.note(Observed::ClusteredRotate);
            }
            _ => {}
        }
    }

    fn add_image_operation(&mut self, opcode: Op, instruction: Instruction<'_>) {
        let operation = AnyOperation::of(instruction);
        let mut images = self.images();
        match opcode {
            Op::ExtInst => images.add_interpolation(&OpExtInst::of(instruction)),
            Op::ImageTexelPointer => images.add_texel_pointer(operation.first),
            Op::UntypedImageTexelPointerEXT => images.add_texel_pointer(operation.second),
            Op::ImageSampleWeightedQCOM => images.add_processed(operation.first),
            Op::ImageBoxFilterQCOM => images.add_box_filter(&OpImageBoxFilter::of(instruction)),
            Op::ImageBlockMatchSSDQCOM | Op::ImageBlockMatchSADQCOM => {
                let it = BlockMatch::of(instruction);
                images.add_block_match(&it, Observed::BlockMatchWidth, Observed::BlockMatchHeight);
            }
            Op::ImageBlockMatchWindowSSDQCOM
            | Op::ImageBlockMatchWindowSADQCOM
            | Op::ImageBlockMatchGatherSSDQCOM
            | Op::ImageBlockMatchGatherSADQCOM => {
                let it = BlockMatch::of(instruction);
                images.add_block_match(
                    &it,
                    Observed::WindowMatchWidth,
                    Observed::WindowMatchHeight,
                );
            }
            _ => {
                if let Some(form) = Form::of(opcode) {
                    images.add_access(form, instruction);
                }
            }
        }
    }

    /// Cooperative matrices and vectors, and tensors.
    fn add_cooperative_operation(&mut self, opcode: Op, instruction: Instruction<'_>) {
        if let Some(kind) = kind_limited_by_stage(opcode) {
            self.uses.operations.insert(kind);
        }

        let globals = self.globals;
        match opcode {
            Op::CooperativeVectorReduceSumAccumulateNV => {
                let scalars = globals
                    .type_of_value(OpReduceSum::of(instruction).vector)
                    .scalars;
                if scalars.has(Scalars::FLOAT_16) {
                    self.found.note(Observed::ReduceSum16);
                } else if scalars.has(Scalars::FLOAT_32) {
                    self.found.note(Observed::ReduceSum32);
                }
            }
            Op::CooperativeVectorOuterProductAccumulateNV => {
                // These are values of `VkComponentTypeKHR`.
                const FLOAT_16: u64 = 0;
                const FLOAT_32: u64 = 1;
                match self
                    .constant(OpOuterProduct::of(instruction).interpretation)
                    .value()
                {
                    Some(FLOAT_16) => self.found.note(Observed::OuterProduct16),
                    Some(FLOAT_32) => self.found.note(Observed::OuterProduct32),
                    _ => {}
                }
            }
            Op::TensorReadARM => {
                self.add_tensor_access(globals.type_of(AnyOperation::of(instruction).result_type));
            }
            Op::TensorWriteARM => {
                self.add_tensor_access(
                    globals.type_of_value(OpTensorWrite::of(instruction).object),
                );
            }
            _ => {}
        }
    }

    fn add_tensor_access(&mut self, data: &Type) {
        let length = data.count.unwrap_or(Extent::Unknown);
        self.found.measure(Observed::TensorAccessLength, length);
        self.found
            .measure(Observed::TensorAccessSize, data.layout.bytes);
    }

    fn add_other(&mut self, opcode: Op, instruction: Instruction<'_>) {
        let globals = self.globals;
        let operation = AnyOperation::of(instruction);
        match opcode {
            Op::BitFieldInsert
            | Op::BitFieldSExtract
            | Op::BitFieldUExtract
            | Op::BitReverse
            | Op::BitCount => {
                let base = globals.type_of_value(operation.first);
                if base.scalars.is_int_other_than_32() {
                    self.found.note(Observed::BitOperationNot32);
                }
            }
            Op::FmaKHR => {
                let scalars = globals.type_of(operation.result_type).scalars;
                by_width(Observed::Fma16, Observed::Fma32, Observed::Fma64)
                    .note(scalars, self.found);
            }
            Op::ReadClockKHR => self.add_clock(operation.first),
            Op::EmitStreamVertex | Op::EndStreamPrimitive => {
                self.add_stream(opcode, StreamOperation::of(instruction).stream);
            }
            Op::EmitMeshTasksEXT => self.add_mesh_tasks(&OpEmitMeshTasks::of(instruction)),
            Op::HitObjectSetShaderBindingTableRecordIndexEXT => {
                let index = self.constant(OpSetRecordIndex::of(instruction).index);
                let computed = Observed::ComputedBindingTableIndex;
                self.found
                    .measure_or_note(Observed::BindingTableIndex, index, computed);
            }
            Op::LoopMerge => self.add_loop(instruction),
            Op::ExtInstWithForwardRefsKHR => self.found.note(Observed::ForwardReferences),
            _ => {}
        }
    }

    fn add_clock(&mut self, scope: u32) {
        let scope = self.constant(scope).value();
        match scope.and_then(|scope| Scope::from_u32(scope as u32)) {
            Some(Scope::Subgroup) => self.found.note(Observed::SubgroupClock),
            Some(Scope::Device) => self.found.note(Observed::DeviceClock),
            _ => {}
        }
    }

    fn add_stream(&mut self, opcode: Op, stream: u32) {
        let stream = self.constant(stream);
        let count = derive(stream, |stream| stream.saturating_add(1));
        self.found.measure(Observed::EmittedStreams, count);

        if let (Op::EmitStreamVertex, Some(stream)) = (opcode, stream.value()) {
            self.uses.streams |= 1 << stream.min((u32::BITS - 1).into());
        }
    }

    fn add_mesh_tasks(&mut self, emit: &OpEmitMeshTasks) {
        let [x, y, z] = [emit.x, emit.y, emit.z].map(|id| self.constant(id));
        let total = x
            .combine(y, u64::saturating_mul)
            .combine(z, u64::saturating_mul);
        for (what, count) in [
            (Observed::MeshGroupsX, x),
            (Observed::MeshGroupsY, y),
            (Observed::MeshGroupsZ, z),
            (Observed::MeshGroups, total),
        ] {
            self.found
                .measure_or_note(what, count, Observed::ComputedMeshGroups);
        }
    }

    fn add_loop(&mut self, instruction: Instruction<'_>) {
        /// It is the highest bit of the control, so its number is the last operand.
        const MULTIPLE_WAIT_QUEUES: u32 = 0x1000_0000;

        if OpLoopMerge::of(instruction).control & MULTIPLE_WAIT_QUEUES != 0 {
            let queues = instruction.operand(instruction.operand_count() - 1);
            self.found
                .measure(Observed::WaitQueues, Extent::Fixed(queues.into()));
        }
    }
}

pub(crate) fn is_atomic(opcode: Op) -> bool {
    let is_on_floats = matches!(
        opcode,
        Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT
    );
    is_on_floats || (Op::AtomicLoad..=Op::AtomicXor).contains(&opcode)
}

/// Whether the instruction has the operands of an [`UntypedAccess`].
pub(crate) fn is_untyped_access(opcode: Op) -> bool {
    matches!(
        opcode,
        Op::UntypedAccessChainKHR
            | Op::UntypedInBoundsAccessChainKHR
            | Op::UntypedPtrAccessChainKHR
            | Op::UntypedInBoundsPtrAccessChainKHR
            | Op::UntypedArrayLengthKHR
    )
}

/// What an instruction works on, if devices allow that only in some stages.
fn kind_limited_by_stage(opcode: Op) -> Option<Observed> {
    let is_among = |opcodes: RangeInclusive<Op>| opcodes.contains(&opcode);

    if is_among(Op::CooperativeMatrixLoadKHR..=Op::CooperativeMatrixLengthKHR) {
        Some(Observed::MatrixKhr)
    } else if is_among(Op::CooperativeMatrixLoadNV..=Op::CooperativeMatrixLengthNV) {
        Some(Observed::MatrixNv)
    } else if is_among(Op::CooperativeVectorMatrixMulNV..=Op::CooperativeVectorMatrixMulAddNV)
        || is_among(Op::CooperativeVectorLoadNV..=Op::CooperativeVectorStoreNV)
    {
        Some(Observed::CooperativeVector)
    } else if is_among(Op::TensorReadARM..=Op::TensorQuerySizeARM) {
        Some(Observed::Tensor)
    } else {
        None
    }
}
