//! The pass over what comes before a shader's first function.
//!
//! Decorations come before what they decorate, and each type and constant comes before its uses, so
//! one pass works them all out.

use crate::constants::derive;
use crate::declared::Declared;
use crate::decorations::{Decorated, Decorations};
use crate::definitions::Definitions;
use crate::float_controls;
use crate::globals::{Globals, InterfaceMember};
use crate::instruction::{Instruction, Instructions};
use crate::observations::Observations;
use crate::opcode;
use crate::operands::{
    AnyType, CompositeType, NumberType, OpDecorate, OpExecutionMode, OpMemberDecorate,
    OpSpecConstantOp, OpTypeArray, OpTypeCooperativeMatrix, OpTypeFloat, OpTypeImage,
    OpTypePointer, OpTypeStruct, OpUntypedVariable, OpVariable,
};
use crate::room::Room;
use crate::types::{Class, Member, Scalars, Type};
use crate::variables::{Memory, Variable};
use crate::words::Words;
use gpuport_core::{DescriptorBinding, DescriptorKind, Error, Extent, Observed};
use rspirv::spirv::{BuiltIn, Decoration, Op, Scope, StorageClass};

/// All that the pass finds.
pub(crate) struct Findings<'a> {
    pub(crate) globals: Globals<'a>,
    pub(crate) descriptors: Vec<DescriptorBinding>,
    /// About the module as a whole.
    pub(crate) found: Observations,
    pub(crate) room: Room,
}

pub(crate) fn read<'a>(
    module: Words<'a>,
    definitions: &'a Definitions<'a>,
    declared: Declared,
    room: Room,
) -> Result<Findings<'a>, Error> {
    let mut pass = Pass {
        globals: Globals::new(module, definitions, declared),
        descriptors: Vec::new(),
        found: Observations::default(),
        room,
        decorations: Decorations::new(module),
        members: Vec::new(),
        exact_operations: Vec::new(),
    };

    for instruction in Instructions::of(module) {
        if instruction.opcode() == opcode::FUNCTION {
            pass.globals.end = instruction.position();
            break;
        }
        // Constants are most of what is here, and are read only when they are asked for.
        if !instruction.is(Op::Constant)
            && let Some(opcode) = instruction.known_opcode()
        {
            pass.add(opcode, instruction)?;
        }
    }
    Ok(pass.finish())
}

struct Pass<'a> {
    globals: Globals<'a>,
    descriptors: Vec<DescriptorBinding>,
    found: Observations,
    room: Room,
    decorations: Decorations,
    /// The decorations of the members of the struct at hand. It is reused for each.
    members: Vec<Decorated>,
    /// The values whose `FPFastMathMode` keeps NaN, infinity or the sign of zero.
    exact_operations: Vec<u32>,
}

impl<'a> Pass<'a> {
    fn finish(mut self) -> Findings<'a> {
        self.globals
            .execution_modes
            .sort_by_key(|mode| mode.function);
        for &value in &self.exact_operations {
            float_controls::observe_exact_operation(value, &self.globals, &mut self.found);
        }
        Findings {
            globals: self.globals,
            descriptors: self.descriptors,
            found: self.found,
            room: self.room,
        }
    }

    #[inline(always)]
    fn add(&mut self, opcode: Op, instruction: Instruction<'a>) -> Result<(), Error> {
        match opcode {
            Op::EntryPoint => self.globals.entry_points.push(instruction),
            Op::ExecutionMode | Op::ExecutionModeId => {
                let mode = OpExecutionMode::of(instruction);
                self.globals.execution_modes.push(mode);
            }
            Op::Decorate => self.add_decoration(&OpDecorate::of(instruction)),
            Op::MemberDecorate | Op::MemberDecorateIdEXT => {
                self.add_member_decoration(&OpMemberDecorate::of(instruction));
            }
            Op::GroupDecorate | Op::GroupMemberDecorate => {
                // The copies for each target take about as much room as a type.
                self.room.take(instruction.operand_count())?;
                let has_members = opcode == Op::GroupMemberDecorate;
                self.decorations.add_group(instruction, has_members);
            }
            Op::SpecConstantOp => {
                let expression = OpSpecConstantOp::of(instruction);
                let bytes = self.globals.type_of(expression.result_type).layout.bytes;
                self.globals.constants.evaluate(&expression, bytes);
            }
            Op::TypePointer => self.add_pointer_type(&OpTypePointer::of(instruction)),
            Op::Variable | Op::UntypedVariableKHR => self.add_variable(opcode, instruction)?,
            Op::ExtInstWithForwardRefsKHR => self.found.note(Observed::ForwardReferences),
            _ => {
                if let Some(new_type) = self.read_type(opcode, instruction)? {
                    self.room.take(1)?;
                    let id = AnyType::of(instruction).result;
                    self.globals.types.insert(id, new_type);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn add_decoration(&mut self, it: &OpDecorate) {
        match Decoration::from_u32(it.decoration) {
            Some(Decoration::BuiltIn) if it.value == BuiltIn::WorkgroupSize as u32 => {
                self.globals.workgroup_size = Some(it.target);
            }
            Some(Decoration::FPFastMathMode) if float_controls::is_exact(it.value) => {
                self.exact_operations.push(it.target);
            }
            Some(decoration) => {
                self.observe_decoration(decoration, it.value);
                self.decorations.add(it, decoration);
            }
            None => {}
        }
    }

    #[inline]
    fn add_member_decoration(&mut self, it: &OpMemberDecorate) {
        if let Some(decoration) = Decoration::from_u32(it.decoration) {
            self.observe_decoration(decoration, it.value);
            self.decorations.add_to_member(it, decoration);
        }
    }

    #[inline]
    fn observe_decoration(&mut self, decoration: Decoration, value: u32) {
        let value = u64::from(value);
        match decoration {
            Decoration::Stream => self
                .found
                .measure(Observed::DeclaredStreams, Extent::Fixed(value + 1)),
            Decoration::XfbStride => self
                .found
                .measure(Observed::FeedbackStride, Extent::Fixed(value)),
            _ => {}
        }
    }

    /// What is reached by its address has no variable, so its pointer type stands for one.
    #[inline]
    fn add_pointer_type(&mut self, pointer: &OpTypePointer) {
        if pointer.storage_class == StorageClass::PhysicalStorageBuffer as u32 {
            self.found.note(Observed::BufferAddress);
            let pointee = self.globals.type_of(pointer.pointee_type);
            Memory::Storage.observe(pointee, &mut self.found);
        }
    }

    /// `None` if the instruction does not declare a type that some rule looks into.
    #[inline]
    fn read_type(
        &mut self,
        opcode: Op,
        instruction: Instruction<'_>,
    ) -> Result<Option<Type>, Error> {
        let opaque = |kind| Type::of_class(Class::Opaque(kind));
        let composite = CompositeType::of(instruction);
        let part = || self.globals.type_of(composite.part_type);

        let new_type = match opcode {
            Op::TypeBool => Type::BOOL,
            Op::TypeInt => {
                let bits = NumberType::of(instruction).bits;
                Type::scalar(bits.div_ceil(8), Scalars::int(bits))
            }
            Op::TypeFloat => float_type(instruction),
            Op::TypeVector if composite.count <= 4 => part().vector_of(composite.count),
            Op::TypeVector => {
                self.read_long_vector(&composite, Extent::Fixed(composite.count.into()))
            }
            Op::TypeVectorIdEXT => {
                let count = self.globals.constants.value(composite.count);
                self.read_long_vector(&composite, count)
            }
            Op::TypeMatrix => part().matrix_of(composite.count),
            Op::TypeArray | Op::TypeRuntimeArray => self.read_array(opcode, instruction),
            Op::TypeStruct => self.read_struct(instruction)?,

            Op::TypeImage => Type::image(&OpTypeImage::of(instruction)),
            Op::TypeSampledImage => part().with_sampler(),
            Op::TypeSampler => opaque(DescriptorKind::Sampler),
            Op::TypeAccelerationStructureKHR => opaque(DescriptorKind::AccelerationStructure),
            Op::TypeTensorARM => Type {
                is_writable: true,
                ..opaque(DescriptorKind::Tensor)
            },
            Op::TypeBufferEXT => Type::of_class(Class::HeapBuffer),
            _ => {
                self.observe_type(opcode, instruction);
                return Ok(None);
            }
        };
        Ok(Some(new_type))
    }

    #[inline]
    fn observe_type(&mut self, opcode: Op, instruction: Instruction<'_>) {
        match opcode {
            Op::TypeCooperativeMatrixKHR => {
                self.observe_matrix(&OpTypeCooperativeMatrix::of(instruction))
            }
            Op::TypeCooperativeMatrixNV => self.found.note(Observed::MatrixNv),
            Op::TypeNodePayloadArrayAMDX => {
                let payload = self
                    .globals
                    .type_of(CompositeType::of(instruction).part_type);
                self.found
                    .measure(Observed::NodePayload, payload.layout.bytes);
            }
            _ => {}
        }
    }

    fn observe_matrix(&mut self, matrix: &OpTypeCooperativeMatrix) {
        let constants = &self.globals.constants;
        self.found.note(Observed::MatrixKhr);
        if constants.value(matrix.scope).value() == Some(Scope::Workgroup as u64) {
            self.found.note(Observed::WorkgroupMatrix);
        }
        for dimension in [matrix.rows, matrix.columns] {
            self.found
                .measure(Observed::MatrixDimension, constants.value(dimension));
        }
    }

    /// NVIDIA's cooperative vectors have the same opcode, and a limit of their own.
    fn read_long_vector(&mut self, vector: &CompositeType, count: Extent) -> Type {
        let declared = self.globals.declared;
        if declared.long_vectors {
            self.found.measure(Observed::VectorComponents, count);
        } else if declared.cooperative_vectors {
            self.found.note(Observed::CooperativeVector);
            self.found
                .measure(Observed::CooperativeVectorComponents, count);
        }
        self.globals.type_of(vector.part_type).long_vector_of(count)
    }

    fn read_array(&mut self, opcode: Op, instruction: Instruction<'_>) -> Type {
        let array = OpTypeArray::of(instruction);
        let stride = self.decorations.take(array.result, &mut []).array_stride;
        let length = (opcode == Op::TypeArray).then(|| self.globals.constants.value(array.length));
        let element = self.globals.type_of(array.element_type);
        element.array_of(array.element_type, length, stride)
    }

    fn read_struct(&mut self, instruction: Instruction<'_>) -> Result<Type, Error> {
        let id = OpTypeStruct::of(instruction).result;
        let type_ids = || instruction.operands_from(OpTypeStruct::REST);
        let count = instruction
            .operand_count()
            .saturating_sub(OpTypeStruct::REST);
        self.members.clear();
        self.members.resize(count, Decorated::default());
        let whole = self.decorations.take(id, &mut self.members);

        if self.members.iter().any(|it| self.is_for_interface(it)) {
            self.room.take(count)?;
            self.globals.has_built_in_block |= self.members[0].built_in.is_some();
            let members = type_ids().zip(&self.members);
            let members =
                members.map(|(type_id, &decorated)| InterfaceMember { type_id, decorated });
            self.globals.interface_members.insert(id, members.collect());
        }

        let globals = &self.globals;
        let members = type_ids()
            .zip(&self.members)
            .map(|(type_id, decorated)| Member {
                of_type: globals.type_of(type_id),
                decorated,
            });
        if globals.declared.descriptor_heap {
            for member in members.clone() {
                observe_heap_member(member, globals, &mut self.found);
            }
        }
        Ok(Type::struct_of(&whole, members))
    }

    fn is_for_interface(&self, member: &Decorated) -> bool {
        let is_captured = self.globals.declared.transform_feedback && member.offset.is_some();
        let is_placed = member.location.is_some() || member.built_in.is_some();
        is_placed
            || is_captured
            || member.is_per_primitive
            || member.is_per_task
            || member.is_per_view
    }

    fn add_variable(&mut self, opcode: Op, instruction: Instruction<'_>) -> Result<(), Error> {
        let typed = OpVariable::of(instruction);
        let Some(class) = StorageClass::from_u32(typed.storage_class) else {
            return Ok(());
        };
        let mut variable = Variable {
            class,
            type_id: 0,
            decorated: self.decorations.take(typed.result, &mut []),
            has_initializer: typed.initializer != 0,
            descriptor: None,
        };
        if opcode == Op::UntypedVariableKHR {
            let untyped = OpUntypedVariable::of(instruction);
            variable.type_id = untyped.data_type;
            variable.has_initializer = untyped.initializer != 0;
        } else if let Some(pointer) = self.globals.definitions.get(typed.result_type) {
            variable.type_id = OpTypePointer::of(pointer).pointee_type;
        }

        let held = self.globals.type_of(variable.type_id);
        let element = self.globals.element_of(variable.type_id);
        variable.observe(element, &mut self.found);
        if let Some(binding) = variable.binding(held, element) {
            variable.descriptor = Some(self.descriptors.len() as u32);
            self.descriptors.push(binding);
        }
        self.globals.variables.insert(typed.result, variable);
        self.room.take(1)
    }
}

fn float_type(instruction: Instruction<'_>) -> Type {
    let bits = OpTypeFloat::of(instruction).bits;
    let has_encoding = instruction.operand_count() > OpTypeFloat::REST;
    let scalars = if has_encoding {
        Scalars::encoded_float(bits)
    } else {
        Scalars::float(bits)
    };
    Type::scalar(bits.div_ceil(8), scalars)
}

/// The offset of a descriptor in a struct must be a multiple of the device's alignment for it.
fn observe_heap_member(member: Member<'_>, globals: &Globals<'_>, found: &mut Observations) {
    let what = match member.of_type.class {
        Class::Opaque(DescriptorKind::Sampler) => Observed::HeapSamplerAlignment,
        Class::Opaque(DescriptorKind::AccelerationStructure) => Observed::HeapStructureAlignment,
        Class::Opaque(DescriptorKind::Tensor) => Observed::HeapTensorAlignment,
        Class::Opaque(_) => Observed::HeapImageAlignment,
        Class::HeapBuffer => Observed::HeapBufferAlignment,
        _ => return,
    };
    let offset = match (member.decorated.offset, member.decorated.offset_id) {
        (Some(offset), _) => Extent::Fixed(offset.into()),
        (None, Some(id)) => globals.constants.value(id),
        (None, None) => return,
    };
    if offset.value().is_some_and(|offset| offset != 0) {
        found.align(what, derive(offset, |offset| 1 << offset.trailing_zeros()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::Assembler;
    use crate::outline::Outline;
    use gpuport_core::Limits;
    use rspirv::spirv::{Dim, ExecutionModel};

    fn with_globals<T>(module: &Assembler, ask: impl FnOnce(&Globals<'_>) -> T) -> T {
        let mut module = module.clone();
        module.entry_point(ExecutionModel::GLCompute, &[]);
        let bytes = module.bytes();
        let words = Words::new(&bytes);
        let outline = Outline::read(words, Limits::default()).unwrap();
        ask(&read(
            words,
            &outline.definitions,
            Declared::default(),
            outline.room,
        )
        .unwrap()
        .globals)
    }

    fn value(module: &Assembler, id: u32) -> Extent {
        with_globals(module, |globals| globals.constants.value(id))
    }

    fn size(module: &Assembler, type_id: u32) -> Extent {
        with_globals(module, |globals| globals.type_of(type_id).layout.bytes)
    }

    fn is_writable(module: &Assembler, type_id: u32) -> bool {
        with_globals(module, |globals| globals.type_of(type_id).is_writable)
    }

    #[test]
    fn a_64_bit_constant_has_its_low_word_first() {
        let mut module = Assembler::shader();
        let long = module.int(64);
        let constant = module.add_value(Op::Constant, long, &[2, 1]);

        assert_eq!(value(&module, constant), Extent::Fixed(0x1_0000_0002));
    }

    #[test]
    fn an_expression_is_evaluated_on_the_defaults() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let six = module.add_value(Op::SpecConstant, int, &[6]);
        let zero = module.constant(0);
        let square = module.add_value(Op::SpecConstantOp, int, &[Op::IMul as u32, six, six]);
        let select = [Op::Select as u32, zero, square, six];
        let chosen = module.add_value(Op::SpecConstantOp, int, &select);

        assert_eq!(value(&module, square), Extent::Default(36));
        assert_eq!(value(&module, chosen), Extent::Default(6));
    }

    #[test]
    fn an_expression_of_another_width_is_unknown() {
        let mut module = Assembler::shader();
        let long = module.int(64);
        let six = module.add_value(Op::SpecConstant, long, &[6, 0]);
        let sum = module.add_value(Op::SpecConstantOp, long, &[Op::IAdd as u32, six, six]);

        assert_eq!(value(&module, sum), Extent::Unknown);
    }

    #[test]
    fn an_item_can_be_extracted_from_a_composite() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let pair = module.add_type(Op::TypeVector, &[int, 2]);
        let items = [module.constant(8), module.constant(9)];
        let vector = module.add_value(Op::SpecConstantComposite, pair, &items);
        let extract = [Op::CompositeExtract as u32, vector, 1];
        let second = module.add_value(Op::SpecConstantOp, int, &extract);

        assert_eq!(value(&module, second), Extent::Fixed(9));
    }

    #[test]
    fn a_runtime_array_adds_no_bytes() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let array = module.add_type(Op::TypeRuntimeArray, &[int]);

        assert_eq!(size(&module, array), Extent::Fixed(0));
    }

    #[test]
    fn a_matrix_stride_counts_columns_unless_the_matrix_is_row_major() {
        let mut module = Assembler::shader();
        let float = module.float(32);
        let three_rows = module.add_type(Op::TypeVector, &[float, 3]);
        let two_columns = module.add_type(Op::TypeMatrix, &[three_rows, 2]);
        let block = module.add_type(Op::TypeStruct, &[two_columns]);
        module.decorate_member(block, 0, Decoration::MatrixStride, &[16]);
        assert_eq!(size(&module, block), Extent::Fixed(32));

        module.decorate_member(block, 0, Decoration::RowMajor, &[]);
        assert_eq!(size(&module, block), Extent::Fixed(48));
    }

    #[test]
    fn a_struct_is_writable_unless_no_member_is() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let block = module.add_type(Op::TypeStruct, &[int, int]);
        module.decorate_member(block, 0, Decoration::NonWritable, &[]);
        assert!(is_writable(&module, block));

        module.decorate_member(block, 1, Decoration::NonWritable, &[]);
        assert!(!is_writable(&module, block));
    }

    #[test]
    fn only_storage_images_and_arrays_of_them_are_writable() {
        const WITH_SAMPLER: u32 = 1;
        const WITHOUT_SAMPLER: u32 = 2;
        let mut module = Assembler::shader();
        let float = module.float(32);
        let mut image = |dim: Dim, sampled| {
            module.add_type(Op::TypeImage, &[float, dim as u32, 0, 0, 0, sampled, 0])
        };
        let storage = image(Dim::Dim2D, WITHOUT_SAMPLER);
        let texture = image(Dim::Dim2D, WITH_SAMPLER);
        let attachment = image(Dim::DimSubpassData, WITHOUT_SAMPLER);
        let array = module.add_type(Op::TypeRuntimeArray, &[storage]);

        assert!(is_writable(&module, storage));
        assert!(is_writable(&module, array));
        assert!(!is_writable(&module, texture));
        assert!(!is_writable(&module, attachment));
    }
}
