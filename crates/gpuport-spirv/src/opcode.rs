//! Quick ways to classify an opcode, for the loops that see every instruction.

use rspirv::grammar::{INSTRUCTION_TABLE, OperandKind};
use rspirv::spirv::Op;
use std::sync::LazyLock;

// Opcodes as plain numbers. Comparing with these spares the conversion to `Op`, which has to test
// the number against every range of known opcodes.
pub(crate) const CAPABILITY: u16 = Op::Capability as u16;
pub(crate) const DECORATE: u16 = Op::Decorate as u16;
pub(crate) const ENTRY_POINT: u16 = Op::EntryPoint as u16;
pub(crate) const EXTENSION: u16 = Op::Extension as u16;
pub(crate) const EXT_INST: u16 = Op::ExtInst as u16;
pub(crate) const EXT_INST_IMPORT: u16 = Op::ExtInstImport as u16;
pub(crate) const FUNCTION: u16 = Op::Function as u16;
pub(crate) const FUNCTION_CALL: u16 = Op::FunctionCall as u16;
pub(crate) const FUNCTION_END: u16 = Op::FunctionEnd as u16;
pub(crate) const MEMORY_MODEL: u16 = Op::MemoryModel as u16;
pub(crate) const NAME: u16 = Op::Name as u16;
pub(crate) const STORE: u16 = Op::Store as u16;
pub(crate) const VARIABLE: u16 = Op::Variable as u16;

/// A set of opcodes under 128. Testing one costs far less than the indirect jump of a `match`.
#[derive(Clone, Copy)]
pub(crate) struct OpcodeSet(u128);

impl OpcodeSet {
    /// In a constant, an opcode of 128 or more does not compile.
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

/// Whether an instruction defines an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Defines {
    /// The grammar does not have the opcode.
    Unknown,
    Nothing,
    /// The id is the operand at this index.
    IdAt(u8),
}

/// What each opcode defines. This is indexed by opcode, whereas rspirv searches its own table from
/// the start for each look-up.
#[derive(Clone, Copy)]
pub(crate) struct ResultTable(&'static [Defines]);

impl ResultTable {
    pub(crate) fn get() -> Self {
        static TABLE: LazyLock<Vec<Defines>> = LazyLock::new(index_grammar);
        Self(&TABLE)
    }

    #[inline]
    pub(crate) fn defines(self, opcode: u16) -> Defines {
        match self.0.get(usize::from(opcode)) {
            Some(&defines) => defines,
            None => Defines::Unknown,
        }
    }
}

fn index_grammar() -> Vec<Defines> {
    let mut table = Vec::new();
    for known in INSTRUCTION_TABLE.iter() {
        let opcode = known.opcode as usize;
        if table.len() <= opcode {
            table.resize(opcode + 1, Defines::Unknown);
        }

        let mut operands = known.operands.iter();
        table[opcode] = match operands.position(|operand| operand.kind == OperandKind::IdResult) {
            Some(index) => Defines::IdAt(index as u8),
            None => Defines::Nothing,
        };
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_holds_only_its_members() {
        let set = OpcodeSet::of(&[Op::Load, Op::Store]);

        assert!(set.contains(STORE));
        assert!(!set.contains(VARIABLE));
        assert!(!set.contains(STORE + 128));
    }

    #[test]
    fn the_result_follows_the_result_type_where_there_is_one() {
        let table = ResultTable::get();

        assert_eq!(table.defines(Op::TypeInt as u16), Defines::IdAt(0));
        assert_eq!(table.defines(VARIABLE), Defines::IdAt(1));
        assert_eq!(table.defines(STORE), Defines::Nothing);
    }

    #[test]
    fn unassigned_opcodes_are_unknown() {
        let between_line_and_extension = 9;
        let table = ResultTable::get();

        assert_eq!(table.defines(between_line_and_extension), Defines::Unknown);
        assert_eq!(table.defines(u16::MAX), Defines::Unknown);
    }
}
