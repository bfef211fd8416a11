//! Surveys instructions: their forms, and the names in their operands.

use super::registers::is_register_or_label;
use super::state::{Known, Pass};
use super::uses::{TallyIndex, Used};
use crate::ast::{Instruction, Operand, Spanned};
use crate::grammar::plain::{PlainInstruction, PlainOperand, Sort};
use crate::requirements::form::{Shape, is_call};
use crate::requirements::shared::Node;
use crate::spellings::Spelling;

/// What an instruction does with a function that it names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Call,
    Branch,
    /// `mov`, or an initialiser.
    TakeAddress,
    Other,
}

impl Role {
    #[inline]
    fn in_instruction(mnemonic: &str) -> Self {
        if mnemonic.starts_with("mov") {
            Self::TakeAddress
        } else if is_call(mnemonic) {
            Self::Call
        } else if mnemonic.starts_with("bra") {
            Self::Branch
        } else {
            Self::Other
        }
    }
}

impl<'a> Pass<'a> {
    /// Does what [`Self::instruction`] does, but builds nothing if it has met the spelling.
    #[inline(always)]
    pub(super) fn survey_plain(&mut self, plain: &PlainInstruction, spelling: Option<Spelling>) {
        if self.bodies.is_watching() {
            self.watch_plain(plain);
        }
        let Some(&known) = self.spellings.get(spelling) else {
            return self.build_and_survey(plain, spelling);
        };
        self.survey.uses.count_again(known.tally);
        // The operand of a branch is a label, which is of no interest here.
        if plain.has_names && !known.is_branch {
            self.names_of_plain(plain);
        }
    }

    #[inline(never)]
    fn watch_plain(&mut self, plain: &PlainInstruction) {
        self.bodies.instruction(&plain.build(self.text, Vec::new()));
    }

    #[inline(never)]
    fn names_of_plain(&mut self, plain: &PlainInstruction) {
        self.survey.uses.offset = plain.start;
        for &PlainOperand { span, sort } in plain.operands() {
            match sort {
                Sort::NamedAddress if self.shared.has_variables_in_scope() => {
                    self.shared.use_name(span.base(self.text).of(self.text));
                }
                Sort::Name if !is_register_or_label(&self.text.as_bytes()[span.range()]) => {
                    let role = Role::in_instruction(plain.mnemonic.of(self.text));
                    self.name(span.of(self.text), role);
                }
                _ => {}
            }
        }
    }

    #[inline(never)]
    fn build_and_survey(&mut self, plain: &PlainInstruction, spelling: Option<Spelling>) {
        self.survey.uses.offset = plain.start;
        let instruction = plain.build(self.text, Vec::new());
        let tally = self.instruction(&instruction);
        if let Some(spelling) = spelling
            && Shape::is_fixed_when_plain(instruction.mnemonic)
        {
            let is_branch = Role::in_instruction(instruction.mnemonic) == Role::Branch;
            self.spellings.insert(spelling, Known { tally, is_branch });
        }
    }

    pub(super) fn instruction(&mut self, instruction: &Instruction<'a>) -> TallyIndex {
        let mnemonic = instruction.mnemonic;
        let shape = Shape::of(instruction, |name| self.registers.type_of(name));
        let index = self
            .survey
            .uses
            .count(Used::Instruction { mnemonic, shape });

        let role = Role::in_instruction(mnemonic);
        if role == Role::Call && shape.is_indirect_call() {
            self.shared.call_indirectly();
        }
        self.operands(&instruction.operands, role);
        index
    }

    fn operands(&mut self, operands: &[Spanned<Operand<'a>>], role: Role) {
        for operand in operands {
            match &operand.node {
                Operand::Name(name) if is_register_or_label(name.as_bytes()) => {}
                Operand::Name(name) => self.name(name, role),
                Operand::Vector(items) => self.operands(items, role),
                Operand::Integer(_) | Operand::Float(_) | Operand::Sink => {}
                compound => self.names_within(compound),
            }
        }
    }

    /// A name inside an address, an expression or a call's arguments matters only to shared memory.
    pub(super) fn names_within(&mut self, operand: &Operand<'a>) {
        operand.visit_names(&mut |name| {
            if name.starts_with('%') {
                return;
            }
            self.shared.use_name(name);
            if !matches!(operand, Operand::Address(_))
                && let Some(function) = self.survey.functions.get(name)
                && !function.is_kernel
            {
                self.shared.take_address(function.node);
            }
        });
    }

    /// Notes an operand that is a special register, a function or a variable.
    fn name(&mut self, name: &'a str, role: Role) {
        if !name.starts_with('%') {
            self.shared.use_name(name);
            self.function_name(name, role);
        } else if let Some(special) = self.registers.special_register(name) {
            self.survey.uses.count_named(special);
        }
    }

    /// Notes a name that may be a function's, and gives its node if it is a device function's.
    pub(super) fn function_name(&mut self, name: &str, role: Role) -> Option<Node> {
        // A label may hide a function before it is defined, so a branch names none.
        if role == Role::Branch {
            return None;
        }
        let offset = self.offset();
        let function = self.survey.functions.note_use(name, offset)?;
        if role == Role::TakeAddress {
            self.survey.uses.count_named(if function.is_kernel {
                "address of a kernel"
            } else {
                "address of a function"
            });
        }

        // A kernel that is launched from the device gets shared memory of its own.
        if function.is_kernel {
            return None;
        }
        match role {
            Role::Call => self.shared.call(function.node),
            _ => self.shared.take_address(function.node),
        }
        Some(function.node)
    }
}
