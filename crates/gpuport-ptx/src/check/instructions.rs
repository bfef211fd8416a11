//! Checks an instruction in full: its guard, its form and its operands.

use super::dependent;
use super::describe;
use super::findings::{Checked, Finding, quoted, require};
use super::forms::Form;
use super::kind::{Kind, Kinds};
use super::matching::Given;
use super::part::Part;
use super::special::Special;
use super::state::Checker;
use super::symbols::Detail;
use super::table::rules::{Role, Rule};
use crate::ast::{Instruction, Operand};
use std::mem;

/// An offset below this does no harm, even past the end of a `.param` variable.
const HARMLESS_OFFSET: u64 = 256;

impl<'a> Checker<'a> {
    /// Gives the instruction's form, if ptxas has it. Calls have none.
    pub(super) fn instruction(&mut self, instruction: &Instruction<'a>) -> Option<Form> {
        if let Some((predicate, _is_negated)) = instruction.guard {
            let outcome = self.guard(predicate);
            self.findings.note(outcome);
        }

        let mnemonic = instruction.mnemonic;
        if mnemonic.starts_with("call") && instruction.opcode() == "call" {
            let outcome = self.call(instruction);
            self.findings.note(outcome);
            return None;
        }

        let offset = self.offset_of(mnemonic);
        let form = match self
            .forms
            .find(mnemonic, instruction.operands.len(), offset)
        {
            Ok(form) => form,
            Err(finding) => {
                self.findings.add(self.unless_ancient(finding, mnemonic));
                return None;
            }
        };
        if self.forms.rules(form).is_empty() {
            return None;
        }

        let mut parts = mem::take(&mut self.spare_parts);
        let outcome = self.operands(instruction, form, &mut parts);
        self.findings.note(outcome);
        parts.clear();
        self.spare_parts = parts;

        if mnemonic.starts_with("tcgen05") {
            self.use_cta_group(instruction);
        }
        Some(form)
    }

    /// The search for forms that ptxas has did not go back before PTX 2.0.
    fn unless_ancient(&self, finding: Finding, mnemonic: &str) -> Finding {
        if self.version.major() >= 2 {
            return finding;
        }
        Finding::doubt(finding.offset, &quoted(mnemonic))
    }

    fn guard(&self, predicate: &str) -> Checked {
        let kind = self.symbol(predicate)?.kind;
        let offset = self.offset_of(predicate);
        match kind {
            Kind::Pred => Ok(()),
            // ptxas crashes on some branches that it guards.
            Kind::SpecialPred => Err(Finding::doubt(offset, "a special register as a guard")),
            _ => {
                let found = describe::kind(kind);
                let message = format!("expected a predicate; found {}, {found}", quoted(predicate));
                Err(Finding::error(offset, message))
            }
        }
    }

    fn operands(
        &mut self,
        instruction: &Instruction<'a>,
        form: Form,
        parts: &mut Vec<Part>,
    ) -> Checked {
        for (position, operand) in instruction.operands.iter().enumerate() {
            let first = parts.len();
            match operand.node {
                Operand::Name(name)
                    if takes_label(self.forms.rules(form), position) && self.await_label(name) =>
                {
                    parts.push(Part::new(Kind::Label, operand.span()));
                }
                _ => self.resolve(operand, parts)?,
            }
            for part in &mut parts[first..] {
                part.position = position;
            }
        }

        let given = Given {
            text: self.text,
            mnemonic: instruction.mnemonic,
            parts,
        };
        let rules = self.forms.rules(form);
        given.compare_with(rules)?;
        dependent::check(&given, instruction, rules[0].name)?;
        self.check_register_room(rules[0].name, parts)?;

        match parts.iter().find(|part| Kinds::PASSED.has(part.kind)) {
            Some(part) => self.use_passed(instruction, part),
            None => Ok(()),
        }
    }

    /// ptxas cannot spill the registers of these instructions, and refuses a kernel whose bounds
    /// leave too few. It needs up to so many beside the operands.
    fn check_register_room(&self, name: &str, parts: &[Part]) -> Checked {
        let spare = match name {
            "wgmma.mma_async" | "wgmma.mma_async.sp" => 26,
            "tcgen05.ld" | "tcgen05.ld.red" | "tcgen05.st" => 18,
            _ => return Ok(()),
        };
        let length = |part: &Part| match part.role {
            Role::Vector(length) => length as u64,
            Role::Value | Role::Base => 0,
        };
        let needed = spare + parts.iter().map(length).sum::<u64>();
        match self.body.and_then(|body| body.most_registers) {
            Some(most) if most < needed => {
                let what = format!("`{name}` in a kernel that may have only {most} registers");
                Err(Finding::doubt(self.offset, &what))
            }
            _ => Ok(()),
        }
    }

    /// Notes that a label is still to come, if the name can be that of one.
    pub(super) fn await_label(&mut self, name: &'a str) -> bool {
        let is_free = self.symbols.get(name).is_none() && Special::named(name).is_none();
        if !is_free || memchr::memchr(b'.', name.as_bytes()).is_some() {
            return false;
        }
        let offset = self.offset_of(name);
        self.awaited_labels.entry(name).or_insert(offset);
        true
    }

    /// A `.param` variable of a call or a function only carries a value from one to the other.
    fn use_passed(&mut self, instruction: &Instruction<'a>, part: &Part) -> Checked {
        let name = self.text.get(part.span.clone()).unwrap_or_default();
        let Some(Detail::Variable(index)) = self.symbols.get(name).map(|it| it.detail) else {
            return Ok(());
        };
        let variable = self.variables[index as usize];

        if part.kind == Kind::Argument {
            let message = "an instruction on the .param variable of a call cannot have a predicate";
            require(instruction.guard.is_none(), self.offset, message)?;
            if instruction.opcode() == "ld" && !variable.holds_result {
                let name = quoted(name);
                let message = format!("{name} is read before any call has returned in it");
                self.fail_if_reached(Finding::error(part.span.start, message));
            }
        }

        // ptxas does not check the offset, and may crash on one that is far out.
        let bytes = variable.layout.bytes().unwrap_or(u64::MAX);
        if !u64::try_from(part.value).is_ok_and(|offset| offset < bytes.max(HARMLESS_OFFSET)) {
            let what = format!("an offset outside {}", quoted(name));
            return Err(Finding::doubt(part.span.start, &what));
        }
        Ok(())
    }

    /// Notes the `.cta_group` of a `tcgen05` instruction, of which a function may use only one.
    fn use_cta_group(&mut self, instruction: &Instruction<'a>) {
        let mut modifiers = instruction.modifiers();
        let Some(group) = modifiers.find(|word| word.starts_with("cta_group::")) else {
            return;
        };
        if *self.cta_group.get_or_insert(group) != group {
            let message = "a function cannot use both `.cta_group::1` and `.cta_group::2`";
            self.fail_if_reached(Finding::error(self.offset_of(group), message));
        }
    }
}

fn takes_label(rules: &[Rule], position: usize) -> bool {
    let shapes = rules.first().and_then(|rule| rule.operands.get(position));
    let place = shapes.and_then(|shapes| shapes.first()?.first());
    place.is_some_and(|place| place.choices.kinds.has(Kind::Label))
}
