//! Quick ways to classify an opcode, for the loops that see every instruction.

use rspirv::spirv::Op;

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

#[cfg(test)]
mod tests {
    use super::*;

    const STORE: u16 = Op::Store as u16;

    #[test]
    fn a_set_holds_only_its_members() {
        let set = OpcodeSet::of(&[Op::Load, Op::Store]);

        assert!(set.contains(STORE));
        assert!(!set.contains(VARIABLE));
        assert!(!set.contains(STORE + 128));
    }
}
