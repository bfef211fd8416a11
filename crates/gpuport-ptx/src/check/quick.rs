//! A short cut for plain instructions that are beyond doubt, which nearly all are.
//!
//! It builds nothing and reports nothing. At anything else the instruction is built and checked in
//! full, so what it passes must be only what the full check would pass.

use super::kind::Kind;
use super::special::Special;
use super::state::Checker;
use super::sure::{Sure, SureOperands};
use super::symbols::Detail;
use crate::grammar::plain::{PlainInstruction, PlainOperand, Sort};
use crate::spellings::Spelling;
use std::mem;

impl<'a> Checker<'a> {
    #[inline(always)]
    pub(super) fn check_plain(&mut self, plain: &PlainInstruction, spelling: Option<Spelling>) {
        self.last_label = None;
        if !self.passes_quickly(plain, spelling) {
            self.build_and_check(plain, spelling);
        }
    }

    #[inline(always)]
    fn passes_quickly(&mut self, plain: &PlainInstruction, spelling: Option<Spelling>) -> bool {
        let Some(SureOperands(places)) = self.sure.get(spelling) else {
            return false;
        };
        if let Some(guard) = &plain.guard
            && !self.passes(&guard.predicate, &Sure::PREDICATE)
        {
            return false;
        }

        // `mov` may pack or unpack, but not both.
        if let [to, from] = plain.operands()
            && matches!(
                (to.sort, from.sort),
                (Sort::Vector { .. }, Sort::Vector { .. })
            )
        {
            return false;
        }

        for (operand, sure) in plain.operands().iter().zip(places) {
            if !self.passes(operand, sure) {
                return sure.is_target() && self.passes_as_target(plain);
            }
        }
        true
    }

    /// The commonest sorts are tested in turn, since the jump of a `match` is harder to predict.
    #[inline(always)]
    fn passes(&self, operand: &PlainOperand, sure: &Sure) -> bool {
        if let Sort::Register(register) = operand.sort
            && let Some(kind) = self.symbols.stems.kind_of(register)
        {
            return sure.value.has(kind);
        }
        if let Sort::Integer = operand.sort {
            return sure.value.has(Kind::Integer);
        }
        !sure.is_target() && self.other_passes(operand, sure)
    }

    #[inline(never)]
    fn other_passes(&self, operand: &PlainOperand, sure: &Sure) -> bool {
        let stems = &self.symbols.stems;
        let span = operand.span;
        let base = || self.look_up(span.base(self.text).of(self.text));
        let (kinds, kind) = match operand.sort {
            Sort::Integer => (sure.value, Some(Kind::Integer)),
            Sort::Single => (sure.value, Some(Kind::Single)),
            Sort::Double => (sure.value, Some(Kind::Double)),
            Sort::Register(_) | Sort::Name => (sure.value, self.look_up(span.of(self.text))),
            Sort::RegisterAddress(register) => (sure.base, stems.kind_of(register).or_else(base)),
            Sort::NamedAddress => (sure.base, base()),
            Sort::Vector { highest, length } => (sure.elements(length), stems.kind_of(highest)),
        };
        kind.is_some_and(|kind| kinds.has(kind))
    }

    /// Whether a branch leads to a label, which most often is still to come.
    #[inline(never)]
    fn passes_as_target(&mut self, branch: &PlainInstruction) -> bool {
        let &[
            PlainOperand {
                span,
                sort: Sort::Name,
            },
        ] = branch.operands()
        else {
            return false;
        };
        let name = span.of(self.text);
        self.await_label(name) || self.look_up(name) == Some(Kind::Label)
    }

    /// The kind of a name that needs no closer look.
    fn look_up(&self, name: &str) -> Option<Kind> {
        match self.symbols.get(name) {
            Some(symbol) => {
                let is_simple = matches!(symbol.detail, Detail::None | Detail::Variable(_));
                is_simple.then_some(symbol.kind)
            }
            None => match Special::named(name)? {
                Special::Scalar(kind) => Some(kind),
                Special::Vector(_) | Special::Undocumented => None,
            },
        }
    }

    #[inline(never)]
    fn build_and_check(&mut self, plain: &PlainInstruction, spelling: Option<Spelling>) {
        if self.findings.is_closed() {
            return;
        }
        self.offset = plain.start;
        let mut instruction = plain.build(self.text, mem::take(&mut self.spare_operands));
        let form = self.instruction(&instruction);
        instruction.operands.clear();
        self.spare_operands = instruction.operands;

        if let (Some(form), Some(spelling)) = (form, spelling)
            && self.sure.get(Some(spelling)).is_none()
            && let Some(sure) = SureOperands::of(self.forms.rules(form))
        {
            self.sure.insert(spelling, sure);
        }
    }
}
