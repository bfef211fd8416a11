//! Notes what a call through a pointer may reach: a prototype, or a list or table of functions.

use super::findings::{Checked, Finding, require};
use super::functions::check_signature;
use super::lists::forbid_braces;
use super::state::{Callees, Checker};
use super::symbols::Detail;
use crate::ast::{self, Operand, Values};

/// A call through a pointer is compared with at most this many different signatures.
const MAX_SIGNATURES: usize = 8;

impl<'a> Checker<'a> {
    /// Gives the index of the callees that a `.callprototype` describes.
    pub(super) fn call_prototype(&mut self, prototype: &ast::Function<'a>) -> Checked<u32> {
        let offset = self.offset_of(prototype.name);
        require(
            prototype.name == "_",
            offset,
            "expected `_` as the name of a prototype",
        )?;
        let signature = self.signature(prototype)?;
        check_signature(&signature, offset)?;
        self.callees.push(Callees::Prototype(signature));
        Ok(self.callees.len() as u32 - 1)
    }

    /// Gives the index of the callees that a `.calltargets` lists.
    pub(super) fn call_targets(&mut self, targets: &Values<'a>) -> Checked<u32> {
        forbid_braces(targets, self.text)?;
        let mut functions = Vec::new();
        for target in targets.iter() {
            let error = || Finding::error(target.span().start, "expected a function");
            let Operand::Name(name) = target.node else {
                return Err(error());
            };
            let Detail::Function(index) = self.symbol(name)?.detail else {
                return Err(error());
            };
            functions.push(index);
        }
        Ok(self.add_callees(&functions))
    }

    pub(super) fn add_callees(&mut self, functions: &[u32]) -> u32 {
        // A table may name a function of many parameters many times.
        let hash = |index: u32| self.functions[index as usize].signature_hash;
        let mut distinct: Vec<u32> = Vec::new();
        for &index in functions {
            let is_like = |&known: &u32| hash(known) == hash(index);
            if distinct.len() < MAX_SIGNATURES && !distinct.iter().any(is_like) {
                distinct.push(index);
            }
        }
        self.callees.push(Callees::Functions(distinct));
        self.callees.len() as u32 - 1
    }
}
