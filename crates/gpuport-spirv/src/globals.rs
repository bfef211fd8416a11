//! What comes before a shader's first function: execution modes, decorations, types and constants.
//!
//! Each of these is declared before it is used, so one pass works them all out.

use crate::constants::{self, Constants};
use crate::decorations::Decorations;
use crate::definitions::Definitions;
use crate::instruction::{Instruction, Instructions};
use crate::layout::Layout;
use crate::opcode;
use crate::operands::{
    AnyType, NumberType, OpExecutionMode, OpSpecConstantOp, OpTypeArray, OpTypeImage, OpTypeMatrix,
    OpTypeStruct, OpTypeVector,
};
use crate::words::Words;
use foldhash::{HashMap, HashSet};
use gpuport_core::Extent;
use rspirv::spirv::{Decoration, Dim, Op};

/// Vulkan counts a boolean in workgroup memory as a 32-bit integer.
const BOOL_BYTES: u32 = 4;
const POINTER_BYTES: u32 = 8;
/// The `sampled` operand of an image that is read or written without a sampler.
const WITHOUT_SAMPLER: u32 = 2;

pub(crate) struct Globals<'a> {
    pub(crate) definitions: &'a Definitions<'a>,
    pub(crate) decorations: Decorations,
    pub(crate) constants: Constants,
    layouts: HashMap<u32, Layout>,
    /// The types through which a shader can write to a buffer or an image.
    writable_types: HashSet<u32>,
    /// The structs that are decorated `BufferBlock`, and arrays of them.
    buffer_blocks: HashSet<u32>,
    /// By the function of the entry point.
    execution_modes: HashMap<u32, Vec<OpExecutionMode>>,
    pub(crate) has_cooperative_matrix: bool,
    /// The position of the first function, or the end of the module.
    pub(crate) end: usize,
}

impl<'a> Globals<'a> {
    pub(crate) fn read(module: Words<'a>, definitions: &'a Definitions<'a>) -> Self {
        let mut globals = Self::with_room_for(module, definitions);
        for instruction in Instructions::of(module) {
            if instruction.opcode() == opcode::FUNCTION {
                globals.end = instruction.position();
                break;
            }
            if let Some(opcode) = instruction.known_opcode() {
                globals.add(opcode, instruction);
            }
        }
        globals
    }

    /// Growing the maps would cost more than filling them, so they start with room for what a
    /// module of this length usually declares.
    fn with_room_for(module: Words<'a>, definitions: &'a Definitions<'a>) -> Self {
        const WORDS_PER_CONSTANT: usize = 16;
        const MOST_CONSTANTS: usize = 448;

        let constants = (module.len() / WORDS_PER_CONSTANT).min(MOST_CONSTANTS);
        Self {
            definitions,
            decorations: Decorations::with_capacity(constants / 2),
            constants: Constants::with_capacity(constants),
            layouts: HashMap::with_capacity_and_hasher(constants / 2, Default::default()),
            writable_types: HashSet::default(),
            buffer_blocks: HashSet::default(),
            execution_modes: HashMap::default(),
            has_cooperative_matrix: false,
            end: module.len(),
        }
    }

    pub(crate) fn layout(&self, type_id: u32) -> Layout {
        match self.layouts.get(&type_id) {
            Some(&layout) => layout,
            None => Layout::UNKNOWN,
        }
    }

    pub(crate) fn is_writable(&self, type_id: u32) -> bool {
        self.writable_types.contains(&type_id)
    }

    pub(crate) fn is_buffer_block(&self, type_id: u32) -> bool {
        self.buffer_blocks.contains(&type_id)
    }

    pub(crate) fn execution_modes(&self, function: u32) -> &[OpExecutionMode] {
        match self.execution_modes.get(&function) {
            Some(modes) => modes,
            None => &[],
        }
    }

    #[inline]
    fn add(&mut self, opcode: Op, instruction: Instruction<'_>) {
        match opcode {
            Op::ExecutionMode | Op::ExecutionModeId => {
                let mode = OpExecutionMode::of(instruction);
                let modes = self.execution_modes.entry(mode.function).or_default();
                modes.push(mode);
            }
            Op::Decorate => self.decorations.add(instruction),
            Op::MemberDecorate => self.decorations.add_to_member(instruction),
            Op::TypeImage => self.add_image(&OpTypeImage::of(instruction)),
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => {
                self.has_cooperative_matrix = true;
            }
            _ => {
                if let Some(value) = self.constant_value(opcode, instruction) {
                    self.constants.insert(instruction, value);
                } else if let Some(layout) = self.read_type(opcode, instruction) {
                    self.layouts.insert(AnyType::of(instruction).result, layout);
                }
            }
        }
    }

    /// `None` if the instruction does not define a scalar constant.
    #[inline]
    fn constant_value(&self, opcode: Op, instruction: Instruction<'_>) -> Option<Extent> {
        let value = match opcode {
            Op::Constant => Extent::Fixed(constants::literal(instruction)),
            Op::ConstantTrue => Extent::Fixed(1),
            Op::ConstantFalse | Op::ConstantNull => Extent::Fixed(0),
            Op::SpecConstant => Extent::Default(constants::literal(instruction)),
            Op::SpecConstantTrue => Extent::Default(1),
            Op::SpecConstantFalse => Extent::Default(0),
            Op::SpecConstantOp => {
                let expression = OpSpecConstantOp::of(instruction);
                let bytes = self.layout(expression.result_type).bytes;
                self.constants
                    .evaluate(&expression, bytes, self.definitions)
            }
            _ => return None,
        };
        Some(value)
    }

    /// `None` if the instruction does not declare a type that has a size.
    #[inline]
    fn read_type(&mut self, opcode: Op, instruction: Instruction<'_>) -> Option<Layout> {
        let layout = match opcode {
            Op::TypeBool => Layout::scalar(BOOL_BYTES),
            Op::TypeInt | Op::TypeFloat => {
                Layout::scalar(NumberType::of(instruction).bits.div_ceil(8))
            }
            Op::TypePointer | Op::TypeForwardPointer => Layout::scalar(POINTER_BYTES),
            Op::TypeVector => {
                let vector = OpTypeVector::of(instruction);
                Layout::vector_of(self.layout(vector.component_type), vector.component_count)
            }
            Op::TypeMatrix => {
                let matrix = OpTypeMatrix::of(instruction);
                let columns = Extent::Fixed(matrix.column_count.into());
                Layout::array_of(self.layout(matrix.column_type), columns, None)
            }
            Op::TypeArray | Op::TypeRuntimeArray => self.read_array(&OpTypeArray::of(instruction)),
            Op::TypeStruct => self.read_struct(instruction),
            _ => return None,
        };
        Some(layout)
    }

    fn add_image(&mut self, image: &OpTypeImage) {
        // An input attachment has no sampler either, but it can only be read.
        let is_input_attachment = image.dim == Dim::DimSubpassData as u32;
        if image.sampled == WITHOUT_SAMPLER && !is_input_attachment {
            self.writable_types.insert(image.result);
        }
    }

    fn read_array(&mut self, array: &OpTypeArray) -> Layout {
        if self.is_writable(array.element_type) {
            self.writable_types.insert(array.result);
        }
        if self.is_buffer_block(array.element_type) {
            self.buffer_blocks.insert(array.result);
        }

        let length = self.constants.value(array.length);
        let stride = self.decorations.get(array.result, Decoration::ArrayStride);
        Layout::array_of(self.layout(array.element_type), length, stride)
    }

    fn read_struct(&mut self, instruction: Instruction<'_>) -> Layout {
        let id = OpTypeStruct::of(instruction).result;
        let mut layout = Layout::EMPTY;
        let mut has_writable_member = false;

        for (index, member_type) in (0..).zip(instruction.operands_from(OpTypeStruct::REST)) {
            let stated = |decoration| self.decorations.of_member(id, index, decoration);
            let mut member = self.layout(member_type);
            if let Some(stride) = stated(Decoration::MatrixStride)
                && let Some(matrix) = self.definitions.get_if(member_type, Op::TypeMatrix)
            {
                // The stride is from one column to the next, or from one row to the next.
                let matrix = OpTypeMatrix::of(matrix);
                let count = match stated(Decoration::RowMajor) {
                    Some(_) => self.row_count(&matrix),
                    None => matrix.column_count,
                };
                member = Layout::array_of(member, Extent::Fixed(count.into()), Some(stride));
            }
            layout = layout.with_member(member, stated(Decoration::Offset));
            has_writable_member |= stated(Decoration::NonWritable).is_none();
        }

        if has_writable_member {
            self.writable_types.insert(id);
        }
        if self.decorations.has(id, Decoration::BufferBlock) {
            self.buffer_blocks.insert(id);
        }
        layout
    }

    fn row_count(&self, matrix: &OpTypeMatrix) -> u32 {
        const MOST_ROWS: u32 = 4;

        match self.definitions.get(matrix.column_type) {
            Some(column) => OpTypeVector::of(column).component_count,
            None => MOST_ROWS,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::Assembler;
    use crate::outline::Outline;
    use rspirv::spirv::ExecutionModel;

    fn with_globals<T>(module: &Assembler, ask: impl FnOnce(&Globals<'_>) -> T) -> T {
        let mut module = module.clone();
        module.entry_point(ExecutionModel::GLCompute, &[]);
        let bytes = module.bytes();
        let words = Words::new(&bytes);
        let outline = Outline::read(words).unwrap();
        ask(&Globals::read(words, &outline.definitions))
    }

    fn value(module: &Assembler, id: u32) -> Extent {
        with_globals(module, |globals| globals.constants.value(id))
    }

    fn size(module: &Assembler, type_id: u32) -> Extent {
        with_globals(module, |globals| globals.layout(type_id).bytes)
    }

    fn is_writable(module: &Assembler, type_id: u32) -> bool {
        with_globals(module, |globals| globals.is_writable(type_id))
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
    fn a_runtime_array_has_no_size() {
        let mut module = Assembler::shader();
        let int = module.int(32);
        let array = module.add_type(Op::TypeRuntimeArray, &[int]);

        assert_eq!(size(&module, array), Extent::Unknown);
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
