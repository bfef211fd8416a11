//! A short cut for plain instructions that are beyond doubt, which nearly all are.
//!
//! It builds nothing and reports nothing. At anything else the instruction is built and checked in
//! full, so what it passes must be only what the full check would pass.

use super::forms::Quick;
use super::kind::Kind;
use super::special::Special;
use super::state::Checker;
use super::symbols::Detail;
use crate::grammar::plain::{PlainInstruction, Span};
use std::mem;

/// An integer of up to this many characters has at most 64 bits, in any base.
const SAFE_DIGITS: usize = 18;

impl<'a> Checker<'a> {
    #[inline(always)]
    pub(super) fn check_plain(&mut self, plain: &PlainInstruction) {
        self.last_label = None;
        if !self.passes_quickly(plain) {
            self.build_and_check(plain);
        }
    }

    #[inline(always)]
    fn passes_quickly(&mut self, plain: &PlainInstruction) -> bool {
        let mnemonic = plain.mnemonic;
        let operands = plain.operands();
        let text = &self.text.as_bytes()[mnemonic.start()..];
        let Some(&mut Some(form)) = self
            .forms
            .recent
            .entry(text, mnemonic.len(), operands.len())
        else {
            return false;
        };

        if let Some(predicate) = plain.predicate()
            && self.kind_of_name(predicate) != Some(Kind::Pred)
        {
            return false;
        }
        for (position, &operand) in operands.iter().enumerate() {
            let quick = self.forms.list[form as usize].quick[position];
            if !self.operand_passes(operand, quick) {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn operand_passes(&mut self, operand: Span, quick: Quick) -> bool {
        let text = &self.text.as_bytes()[operand.start()..];
        if let Some(kind) = self.symbols.stems.kind_of(text, operand.len()) {
            return quick.value.has(kind);
        }
        match text {
            [b'0', b'f' | b'F', ..] => quick.value.has(Kind::Single),
            [b'0', b'd' | b'D', ..] => quick.value.has(Kind::Double),
            [b'0'..=b'9' | b'-', ..] => {
                quick.value.has(Kind::Integer) && operand.len() <= SAFE_DIGITS
            }
            [b'[', ..] => {
                let base = operand.base(self.text);
                let is_short = operand.len() - base.len() <= SAFE_DIGITS;
                let is_base = |kind| quick.base.has(kind);
                is_short && self.kind_of_name(base).is_some_and(is_base)
            }
            _ => match self.look_up(operand.of(self.text)) {
                Some(kind) => quick.value.has(kind),
                None => quick.value.has(Kind::Label) && self.await_label(operand.of(self.text)),
            },
        }
    }

    #[inline(always)]
    fn kind_of_name(&self, name: Span) -> Option<Kind> {
        let text = &self.text.as_bytes()[name.start()..];
        let register = self.symbols.stems.kind_of(text, name.len());
        register.or_else(|| self.look_up(name.of(self.text)))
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
    fn build_and_check(&mut self, plain: &PlainInstruction) {
        if self.findings.is_closed() {
            return;
        }
        self.offset = plain.start;
        let mut instruction = plain.build(self.text, mem::take(&mut self.spare_operands));
        let form = self.instruction(&instruction);

        let mnemonic = plain.mnemonic;
        let text = &self.text.as_bytes()[mnemonic.start()..];
        let count = instruction.operands.len();
        if let Some(entry) = self.forms.recent.entry(text, mnemonic.len(), count) {
            *entry = form.map(|index| index as u32);
        }
        instruction.operands.clear();
        self.spare_operands = instruction.operands;
    }
}
