//! Surveys instructions: their forms, and the names in their operands.

use super::registers::is_register_or_label;
use super::state::Pass;
use super::uses::{TallyIndex, Used};
use crate::ast::{Instruction, Operand, Spanned};
use crate::grammar::plain::PlainInstruction;
use crate::requirements::form::{Shape, is_call};
use crate::requirements::shared::Node;

/// What an instruction does with a function that it names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Call,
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
        } else {
            Self::Other
        }
    }
}

impl<'a> Pass<'a> {
    /// Does what [`Self::instruction`] does, but builds nothing if the form is a recent one.
    #[inline(always)]
    pub(super) fn survey_plain(&mut self, plain: &PlainInstruction) {
        self.survey.uses.offset = plain.start;
        if self.bodies.is_watching() {
            self.bodies.instruction(&plain.build(self.text, Vec::new()));
        }

        let bytes = self.text.as_bytes();
        let mnemonic = plain.mnemonic;
        let operands = plain.operands();

        let entry = self
            .recent
            .entry(&bytes[mnemonic.start()..], mnemonic.len(), operands.len());
        let Some(&mut Some(index)) = entry else {
            return self.new_plain_instruction(plain);
        };
        self.survey.uses.count_again(index);

        for operand in operands {
            match bytes[operand.start()] {
                b'0'..=b'9' | b'-' => {}
                b'[' => {
                    // A base that starts with `%` is a register.
                    if self.shared.has_variables_in_scope() && bytes[operand.start() + 1] != b'%' {
                        self.shared.use_name(operand.base(self.text).of(self.text));
                    }
                }
                _ if is_register_or_label(&bytes[operand.range()]) => {}
                _ => {
                    let role = Role::in_instruction(mnemonic.of(self.text));
                    self.name(operand.of(self.text), role);
                }
            }
        }
    }

    /// Takes the long way for a form that is not in the cache, and puts it there.
    fn new_plain_instruction(&mut self, plain: &PlainInstruction) {
        let instruction = plain.build(self.text, Vec::new());
        let index = self.instruction(&instruction);
        let text = &self.text.as_bytes()[plain.mnemonic.start()..];
        if let Some(entry) = self
            .recent
            .entry(text, plain.mnemonic.len(), plain.operands().len())
            && Shape::is_fixed_when_plain(instruction.mnemonic)
        {
            *entry = Some(index);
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
            Role::TakeAddress | Role::Other => self.shared.take_address(function.node),
        }
        Some(function.node)
    }
}
