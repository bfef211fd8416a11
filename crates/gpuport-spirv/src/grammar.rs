//! What the grammar says of each opcode: where it may stand, and which operands are ids.

use crate::instruction::Instruction;
use rspirv::grammar::{INSTRUCTION_TABLE, LogicalOperand, OperandKind, OperandQuantifier};
use rspirv::spirv::Op;
use std::sync::LazyLock;

/// Opcodes from here on were first assigned to extensions.
const FIRST_EXTENSION_OPCODE: u32 = 4096;
/// Opcodes from here on were first assigned to one vendor. Their compilers do not always keep to
/// the grammar.
const FIRST_VENDOR_OPCODE: u32 = 5000;

/// The parts of a module, in the order that the specification gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Section {
    Capabilities,
    Extensions,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Debug,
    Annotations,
    Globals,
    BetweenFunctions,
    InFunction,
}

/// A set of sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sections(u16);

impl Sections {
    const NONE: Self = Self(0);
    const ALL: Self = Self(u16::MAX);

    #[inline]
    pub(crate) const fn only(section: Section) -> Self {
        Self(1 << section as u16)
    }

    const fn and(self, section: Section) -> Self {
        Self(self.0 | Self::only(section).0)
    }

    #[inline]
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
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

/// The operands that refer to ids: a bit for each of the first seven, and one for all the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct IdOperands(u8);

impl IdOperands {
    const LAST_BIT: usize = u8::BITS as usize - 1;

    /// The bits of the operands that an instruction of this length has.
    #[inline(always)]
    pub(crate) fn bits_for(self, operand_count: usize) -> usize {
        let present = (1 << operand_count.min(u8::BITS as usize)) - 1;
        usize::from(self.0) & present
    }

    /// The ids that an instruction refers to.
    #[inline]
    pub(crate) fn in_instruction(self, instruction: Instruction<'_>) -> impl Iterator<Item = u32> {
        let numbered = instruction.operands().enumerate();
        let ids = numbered.filter(move |(index, _)| self.0 >> Self::LAST_BIT.min(*index) & 1 == 1);
        ids.map(|(_, id)| id)
    }

    /// Goes as far as the operands have fixed positions.
    fn of(operands: &[LogicalOperand]) -> Self {
        use OperandKind::*;

        let mut bits = 0;
        for (index, operand) in operands.iter().enumerate().take(Self::LAST_BIT) {
            let is_list = operand.quantifier == OperandQuantifier::ZeroOrMore;
            let from_here_on = u8::MAX << index;
            match operand.kind {
                IdRef | PairIdRefIdRef if is_list => return Self(bits | from_here_on),
                // Each argument of an image operand is an id.
                ImageOperands => return Self(bits | from_here_on << 1),
                IdResultType | IdRef | IdScope | IdMemorySemantics => bits |= 1 << index,
                IdResult | StorageClass | FunctionControl | GroupOperation | ExecutionModel => {}
                LiteralInteger if !is_list => {}
                _ => break,
            }
        }
        Self(bits)
    }
}

/// What is known of one opcode. With a size of 8, a look-up needs no multiplication.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(8))]
pub(crate) struct Shape {
    pub(crate) defines: Defines,
    pub(crate) ids: IdOperands,
    /// The section that it belongs to, unless it may stand anywhere.
    pub(crate) home: Option<Section>,
    /// Where it is in its place, and declares nothing about the module as a whole. That holds for
    /// nearly every instruction, so one test of these bits spares it all further checks.
    pub(crate) is_routine_in: Sections,
}

impl Shape {
    const UNKNOWN: Self = Self {
        defines: Defines::Unknown,
        ids: IdOperands(0),
        home: None,
        is_routine_in: Sections::NONE,
    };
}

/// The shape of each opcode. This is indexed by opcode, whereas rspirv searches its own table from
/// the start for each look-up.
#[derive(Clone, Copy)]
pub(crate) struct Grammar(&'static [Shape]);

impl Grammar {
    pub(crate) fn get() -> Self {
        static TABLE: LazyLock<Vec<Shape>> = LazyLock::new(index_grammar);
        Self(&TABLE)
    }

    #[inline]
    pub(crate) fn shape(self, opcode: u16) -> &'static Shape {
        self.listed_shape(opcode).unwrap_or(&Shape::UNKNOWN)
    }

    /// `None` beyond the last opcode that the grammar has.
    #[inline]
    pub(crate) fn listed_shape(self, opcode: u16) -> Option<&'static Shape> {
        self.0.get(usize::from(opcode))
    }
}

fn index_grammar() -> Vec<Shape> {
    let last_opcode = INSTRUCTION_TABLE.iter().map(|it| it.opcode as usize).max();
    let mut table = vec![Shape::UNKNOWN; last_opcode.unwrap_or(0) + 1];

    for known in INSTRUCTION_TABLE.iter() {
        let mut operands = known.operands;
        let result = operands
            .iter()
            .position(|it| it.kind == OperandKind::IdResult);
        if known.opcode as u32 >= FIRST_VENDOR_OPCODE {
            operands = &operands[..result.unwrap_or(0)];
        }

        let home = home_of(known.opcode, known.opname);
        table[known.opcode as usize] = Shape {
            defines: result.map_or(Defines::Nothing, |index| Defines::IdAt(index as u8)),
            ids: IdOperands::of(operands),
            home,
            is_routine_in: routine_sections(known.opcode, home),
        };
    }
    table
}

fn home_of(opcode: Op, name: &str) -> Option<Section> {
    let is_type_or_constant = ["Type", "Constant", "SpecConstant"]
        .iter()
        .any(|prefix| name.starts_with(prefix));

    Some(match opcode {
        Op::Capability => Section::Capabilities,
        Op::Extension => Section::Extensions,
        Op::ExtInstImport => Section::Imports,
        Op::MemoryModel => Section::MemoryModel,
        Op::EntryPoint => Section::EntryPoints,
        Op::ExecutionMode | Op::ExecutionModeId => Section::ExecutionModes,
        Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Section::Debug,
        Op::Name | Op::MemberName | Op::ModuleProcessed => Section::Debug,
        Op::Decorate | Op::DecorateId | Op::DecorateString => Section::Annotations,
        Op::MemberDecorate | Op::MemberDecorateString => Section::Annotations,
        Op::DecorationGroup | Op::GroupDecorate | Op::GroupMemberDecorate => Section::Annotations,
        Op::Variable | Op::Undef => Section::Globals,
        _ if is_type_or_constant => Section::Globals,
        Op::Nop | Op::Line | Op::NoLine | Op::ExtInst | Op::SizeOf => return None,
        _ if opcode as u32 >= FIRST_EXTENSION_OPCODE => return None,
        _ => Section::InFunction,
    })
}

fn routine_sections(opcode: Op, home: Option<Section>) -> Sections {
    match (opcode, home) {
        (Op::Function | Op::FunctionEnd, _) => Sections::NONE,
        (Op::Variable | Op::Undef, _) => Sections::only(Section::Globals).and(Section::InFunction),
        (_, Some(home)) if home <= Section::EntryPoints => Sections::NONE,
        (_, Some(home)) => Sections::only(home),
        (_, None) => Sections::ALL,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(opcode: Op) -> &'static Shape {
        Grammar::get().shape(opcode as u16)
    }

    #[test]
    fn the_result_follows_the_result_type_where_there_is_one() {
        assert_eq!(shape(Op::TypeInt).defines, Defines::IdAt(0));
        assert_eq!(shape(Op::Variable).defines, Defines::IdAt(1));
        assert_eq!(shape(Op::Store).defines, Defines::Nothing);
    }

    #[test]
    fn unassigned_opcodes_are_unknown() {
        let between_line_and_extension = 9;

        for opcode in [between_line_and_extension, u16::MAX] {
            assert_eq!(Grammar::get().shape(opcode), &Shape::UNKNOWN);
        }
    }

    #[test]
    fn results_and_literals_are_not_references() {
        assert_eq!(shape(Op::Store).ids, IdOperands(0b11));
        assert_eq!(shape(Op::Variable).ids, IdOperands(0b1001));
        assert_eq!(shape(Op::CompositeExtract).ids, IdOperands(0b101));
        assert_eq!(shape(Op::ExtInst).ids, IdOperands(0b101));
    }

    #[test]
    fn a_list_of_ids_goes_on_to_the_end() {
        assert_eq!(shape(Op::Phi).ids, IdOperands(0b1111_1101));
        assert_eq!(shape(Op::ImageFetch).ids, IdOperands(0b1110_1101));
    }
}
