//! Words and instructions.

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::Op;
use std::sync::LazyLock;

/// The opcodes that more than one file of this crate reads.
pub(crate) mod op {
    use rspirv::spirv::Op;

    pub(crate) const LINE: u16 = Op::Line as u16;
    pub(crate) const NO_LINE: u16 = Op::NoLine as u16;
    pub(crate) const EXT_INST: u16 = Op::ExtInst as u16;
    pub(crate) const FUNCTION: u16 = Op::Function as u16;
    pub(crate) const FUNCTION_END: u16 = Op::FunctionEnd as u16;
    pub(crate) const VARIABLE: u16 = Op::Variable as u16;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Words<'a> {
    words: &'a [[u8; 4]],
    pub(crate) big_endian: bool,
}

impl<'a> Words<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self {
            words: bytes.as_chunks().0,
            big_endian: bytes.starts_with(&crate::MAGIC.to_be_bytes()),
        }
    }

    pub(crate) fn len(self) -> usize {
        self.words.len()
    }

    #[inline]
    pub(crate) fn get(self, index: usize) -> Option<u32> {
        let word = *self.words.get(index)?;
        if self.big_endian {
            // A branch, since a select would lengthen the chain from each instruction to the next.
            std::hint::cold_path();
            return Some(u32::from_be_bytes(word));
        }
        Some(u32::from_le_bytes(word))
    }

    #[inline]
    pub(crate) fn instruction_at(self, at: usize) -> Option<Instruction<'a>> {
        let first = self.get(at).filter(|first| first >> 16 != 0)?;
        let operands = Self {
            words: self.words.get(at + 1..at + (first >> 16) as usize)?,
            ..self
        };
        Some(Instruction {
            opcode: first as u16,
            at,
            operands,
        })
    }
}

/// One instruction, known or not.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    opcode: u16,
    pub(crate) at: usize,
    operands: Words<'a>,
}

/// What the grammar says of an opcode's result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Defines {
    Unknown,
    Nothing,
    /// The result id is the operand at this index.
    IdAt(u8),
}

/// Indexed by opcode, since rspirv's own table is searched from the start for each look-up.
pub(crate) static RESULTS: LazyLock<Vec<Defines>> = LazyLock::new(|| {
    let mut results = Vec::new();
    for known in INSTRUCTION_TABLE.iter() {
        let opcode = known.opcode as usize;
        results.resize(results.len().max(opcode + 1), Defines::Unknown);
        let position = known
            .operands
            .iter()
            .position(|operand| operand.kind == OperandKind::IdResult);
        results[opcode] = position.map_or(Defines::Nothing, |at| Defines::IdAt(at as u8));
    }
    results
});

/// A set of opcodes under 128. Testing one costs far less than the indirect jump of a `match`.
#[derive(Clone, Copy)]
pub(crate) struct Opcodes(u128);

impl Opcodes {
    pub(crate) const fn of(opcodes: &[Op]) -> Self {
        match opcodes {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32 | Self::of(rest).0),
        }
    }

    #[inline]
    pub(crate) fn contains(self, opcode: u16) -> bool {
        self.0.unbounded_shr(opcode.into()) & 1 == 1
    }
}

pub(crate) fn is_known(opcode: u16) -> bool {
    RESULTS
        .get(usize::from(opcode))
        .is_some_and(|&defines| defines != Defines::Unknown)
}

impl<'a> Instruction<'a> {
    /// The opcode's number.
    pub fn opcode(&self) -> u16 {
        self.opcode
    }

    /// The opcode's name without `Op`, if the grammar has it.
    pub fn name(&self) -> Option<&'static str> {
        INSTRUCTION_TABLE
            .lookup_opcode(self.opcode.into())
            .map(|known| known.opname)
    }

    /// Where it starts in the module, in bytes.
    pub fn offset(&self) -> usize {
        self.at * 4
    }

    /// The words after the first, in the host's byte order.
    pub fn operands(&self) -> impl Iterator<Item = u32> + use<'a> {
        let operands = self.operands;
        (0..operands.len()).filter_map(move |index| operands.get(index))
    }

    #[inline]
    pub(crate) fn known_opcode(&self) -> Option<Op> {
        Op::from_u32(self.opcode.into())
    }

    pub(crate) fn word_count(&self) -> usize {
        self.operands.len() + 1
    }

    /// An operand, or 0, which is no id, if the instruction is too short for it.
    #[inline]
    pub(crate) fn word(&self, index: usize) -> u32 {
        self.operands.get(index).unwrap_or(0)
    }

    /// The string that starts at this operand.
    pub(crate) fn string(&self, from: usize) -> String {
        let bytes: Vec<u8> = self
            .operands()
            .skip(from)
            .flat_map(u32::to_le_bytes)
            .take_while(|&byte| byte != 0)
            .collect();
        String::from_utf8_lossy(&bytes).into()
    }
}
