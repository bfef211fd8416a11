//! Builds small modules for the unit tests. They have only what the reader looks at.

use crate::words::{Head, MAGIC};
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel, Op,
    StorageClass,
};

/// The instructions of a function, each with all of its operands.
pub(crate) type Code<'a> = [(Op, &'a [u32])];

/// An id for results that the test does not refer to.
pub(crate) const RESULT: u32 = 999;

/// The sections of a module, which can be added to in any order.
#[derive(Clone)]
pub(crate) struct Assembler {
    pub(crate) id_bound: u32,
    last_id: u32,
    preamble: Vec<u32>,
    globals: Vec<u32>,
    functions: Vec<u32>,
}

impl Assembler {
    /// Only a header.
    pub(crate) fn empty() -> Self {
        Self {
            id_bound: RESULT + 1,
            last_id: 0,
            preamble: Vec::new(),
            globals: Vec::new(),
            functions: Vec::new(),
        }
    }

    /// A header, the `Shader` capability and a memory model.
    pub(crate) fn shader() -> Self {
        let mut module = Self::empty();
        let models = [AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32];
        module.declare(Op::Capability, &[&[Capability::Shader as u32]]);
        module.declare(Op::MemoryModel, &[&models]);
        module
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        let version_1_3 = 0x0001_0300;
        let generator = 0;
        let reserved = 0;
        let header = [MAGIC, version_1_3, generator, self.id_bound, reserved];
        let words = [&header[..], &self.preamble, &self.globals, &self.functions].concat();
        words.into_iter().flat_map(u32::to_le_bytes).collect()
    }

    pub(crate) fn new_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    /// Adds an instruction at the end of the module.
    pub(crate) fn add(&mut self, opcode: Op, operands: &[u32]) {
        self.functions.extend(encode(opcode, &[operands]));
    }

    /// Adds an instruction that no grammar has at the end of the module.
    pub(crate) fn add_unknown(&mut self, operands: &[u32]) {
        let unassigned_opcode = 0xfff0;
        let word_count = 1 + operands.len() as u32;
        self.functions.push(word_count << 16 | unassigned_opcode);
        self.functions.extend(operands);
    }

    /// Adds a global whose first operand is its result, and gives that id.
    pub(crate) fn add_type(&mut self, opcode: Op, operands: &[u32]) -> u32 {
        let id = self.new_id();
        self.globals.extend(encode(opcode, &[&[id], operands]));
        id
    }

    /// Adds a global that has a type, and gives its id.
    pub(crate) fn add_value(&mut self, opcode: Op, type_id: u32, operands: &[u32]) -> u32 {
        let id = self.new_id();
        let words = encode(opcode, &[&[type_id, id], operands]);
        self.globals.extend(words);
        id
    }

    pub(crate) fn int(&mut self, bits: u32) -> u32 {
        let unsigned = 0;
        self.add_type(Op::TypeInt, &[bits, unsigned])
    }

    pub(crate) fn float(&mut self, bits: u32) -> u32 {
        self.add_type(Op::TypeFloat, &[bits])
    }

    pub(crate) fn constant(&mut self, value: u32) -> u32 {
        let int = self.int(32);
        self.add_value(Op::Constant, int, &[value])
    }

    pub(crate) fn variable(&mut self, class: StorageClass, type_id: u32) -> u32 {
        let pointer = self.add_type(Op::TypePointer, &[class as u32, type_id]);
        self.add_value(Op::Variable, pointer, &[class as u32])
    }

    pub(crate) fn decorate(&mut self, target: u32, decoration: Decoration, arguments: &[u32]) {
        self.declare(Op::Decorate, &[&[target, decoration as u32], arguments]);
    }

    pub(crate) fn decorate_member(
        &mut self,
        structure: u32,
        member: u32,
        decoration: Decoration,
        arguments: &[u32],
    ) {
        let operands = [structure, member, decoration as u32];
        self.declare(Op::MemberDecorate, &[&operands, arguments]);
    }

    pub(crate) fn execution_mode(&mut self, function: u32, mode: ExecutionMode, arguments: &[u32]) {
        let opcode = match mode {
            ExecutionMode::LocalSizeId => Op::ExecutionModeId,
            _ => Op::ExecutionMode,
        };
        self.declare(opcode, &[&[function, mode as u32], arguments]);
    }

    /// Adds a function, and gives its id.
    pub(crate) fn function(&mut self, code: &Code<'_>) -> u32 {
        let id = self.new_id();
        let unread = 0;
        self.add(Op::Function, &[unread, id, unread, unread]);
        for &(opcode, operands) in code {
            self.add(opcode, operands);
        }
        self.add(Op::FunctionEnd, &[]);
        id
    }

    /// Adds a function that is an entry point named `main`, and gives its id.
    pub(crate) fn entry_point(&mut self, model: ExecutionModel, code: &Code<'_>) -> u32 {
        let function = self.function(code);
        self.declare_entry_point(model, function);
        function
    }

    pub(crate) fn declare_entry_point(&mut self, model: ExecutionModel, function: u32) {
        let name = string("main");
        self.declare(Op::EntryPoint, &[&[model as u32, function], &name]);
    }

    fn declare(&mut self, opcode: Op, operands: &[&[u32]]) {
        self.preamble.extend(encode(opcode, operands));
    }
}

/// A string as operands, ending in a zero byte.
pub(crate) fn string(text: &str) -> Vec<u32> {
    let mut bytes = text.as_bytes().to_vec();
    bytes.resize((text.len() + 1).next_multiple_of(4), 0);
    let (words, _) = bytes.as_chunks();
    words.iter().copied().map(u32::from_le_bytes).collect()
}

fn encode(opcode: Op, operands: &[&[u32]]) -> Vec<u32> {
    let mut words = operands.concat();
    words.insert(0, Head::new(opcode, 1 + words.len() as u16).0);
    words
}
