//! One instruction, and the walk from each to the next.

use crate::words::{Header, WORD_BYTES, Words};
use rspirv::grammar::INSTRUCTION_TABLE;
use rspirv::spirv::Op;
use std::sync::LazyLock;

/// One instruction, known or not.
#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    opcode: u16,
    /// Where it starts in the module, in words.
    position: usize,
    operands: Words<'a>,
}

impl<'a> Instruction<'a> {
    /// The opcode's number.
    #[inline]
    pub fn opcode(&self) -> u16 {
        self.opcode
    }

    /// The opcode's name without `Op`, if the grammar has it.
    pub fn name(&self) -> Option<&'static str> {
        let known = INSTRUCTION_TABLE.lookup_opcode(self.opcode.into())?;
        Some(known.opname)
    }

    /// Where it starts in the module, in bytes.
    pub fn offset(&self) -> usize {
        self.position * WORD_BYTES
    }

    /// The words after the first, in the host's byte order.
    pub fn operands(&self) -> impl Iterator<Item = u32> + use<'a> {
        self.operands_from(0)
    }

    /// The instruction that starts at `position`, if `module` holds all of it.
    #[inline]
    pub(crate) fn at(module: Words<'a>, position: usize) -> Option<Self> {
        let head = module.head_at(position)?;
        if head.word_count() == 0 {
            return None;
        }
        Some(Self {
            opcode: head.opcode(),
            position,
            operands: module.slice(position + 1..position + head.word_count())?,
        })
    }

    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.position
    }

    #[inline]
    pub(crate) fn known_opcode(&self) -> Option<Op> {
        // `from_u32` tests one range after another, so its answers for the core opcodes are kept.
        static CORE: LazyLock<[Option<Op>; 512]> =
            LazyLock::new(|| std::array::from_fn(|opcode| Op::from_u32(opcode as u32)));

        match CORE.get(usize::from(self.opcode)) {
            Some(&known) => known,
            None => Op::from_u32(self.opcode.into()),
        }
    }

    #[inline]
    pub(crate) fn is(&self, opcode: Op) -> bool {
        self.opcode == opcode as u16
    }

    /// An operand, or 0, which is no id, if the instruction is too short to have it.
    #[inline]
    pub(crate) fn operand(&self, index: usize) -> u32 {
        self.operands.get(index).unwrap_or(0)
    }

    /// The first `N` operands, each as [`operand`](Self::operand) gives it.
    #[inline(always)]
    pub(crate) fn leading_operands<const N: usize>(&self) -> [u32; N] {
        self.operands.leading()
    }

    #[inline]
    pub(crate) fn operands_from(
        &self,
        first: usize,
    ) -> impl Iterator<Item = u32> + Clone + use<'a> {
        let operands = self.operands;
        (first..operands.len()).filter_map(move |index| operands.get(index))
    }

    #[inline]
    pub(crate) fn operand_count(&self) -> usize {
        self.operands.len()
    }

    /// The index of the operand after the string that starts at `first`.
    pub(crate) fn end_of_string(&self, first: usize) -> usize {
        let has_no_zero = |word: &u32| !word.to_le_bytes().contains(&0);
        first + self.operands_from(first).take_while(has_no_zero).count() + 1
    }

    /// The string that starts at an operand. Each word holds four bytes, the first in its low bits.
    pub(crate) fn string_from(&self, first: usize) -> String {
        let bytes: Vec<u8> = self
            .operands_from(first)
            .flat_map(u32::to_le_bytes)
            .take_while(|&byte| byte != 0)
            .collect();
        String::from_utf8_lossy(&bytes).into()
    }
}

/// The instructions of a module, in order. The walk stops at one that is empty or cut short.
pub(crate) struct Instructions<'a> {
    module: Words<'a>,
    position: usize,
}

impl<'a> Instructions<'a> {
    pub(crate) fn of(module: Words<'a>) -> Self {
        Self::starting_at(module, Header::WORDS)
    }

    pub(crate) fn starting_at(module: Words<'a>, position: usize) -> Self {
        Self { module, position }
    }

    /// Where the next instruction starts.
    pub(crate) fn next_position(&self) -> usize {
        self.position
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Instruction<'a>;

    #[inline]
    fn next(&mut self) -> Option<Instruction<'a>> {
        let instruction = Instruction::at(self.module, self.position)?;
        self.position += 1 + instruction.operands.len();
        Some(instruction)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assembler::{Assembler, string};

    fn instructions(bytes: &[u8]) -> Vec<Instruction<'_>> {
        Instructions::of(Words::new(bytes)).collect()
    }

    #[test]
    fn an_unknown_opcode_is_stepped_over() {
        let mut module = Assembler::empty();
        module.add_unknown(&[1, 2]);
        module.add(Op::Return, &[]);
        let bytes = module.bytes();

        let [unknown, next] = instructions(&bytes)[..] else {
            panic!("expected two instructions");
        };
        assert_eq!(unknown.name(), None);
        assert_eq!(unknown.operands().collect::<Vec<_>>(), [1, 2]);
        assert_eq!(unknown.offset(), 20);
        assert_eq!(next.name(), Some("Return"));
        assert_eq!(next.offset(), 32);
    }

    #[test]
    fn a_missing_operand_is_not_taken_from_the_next_instruction() {
        let mut module = Assembler::empty();
        module.add(Op::Store, &[7]);
        module.add(Op::Return, &[]);

        assert_eq!(instructions(&module.bytes())[0].leading_operands(), [7, 0]);
    }

    #[test]
    fn a_string_ends_at_its_zero_byte() {
        let mut module = Assembler::empty();
        module.add(Op::Name, &[&[1], &string("kernel")[..], &[65]].concat());

        assert_eq!(instructions(&module.bytes())[0].string_from(1), "kernel");
    }
}
