//! The forms that a module uses, each looked up once.

use super::describe::one_of;
use super::findings::{Checked, Finding, quoted};
use super::place::offset_in;
use super::table::rules::{Rule, has_types_of, rules_of};
use super::table::unlisted::is_unlisted;
use crate::grammar::scan::words;
use crate::grammar::vocabulary::is_type;
use crate::requirements::lookup::is_listed;
use crate::requirements::table::forms::widest_gate_of;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// Real modules use a few hundred forms, and each lookup takes microseconds.
const MAX_FORMS: usize = 20_000;
/// To be sure that the table lacks a form takes much longer.
const MAX_MISSING: usize = 200;
/// No instruction has more.
const MAX_OPERANDS: usize = 16;
const MAX_WORDS: usize = 24;
/// ptxas lets these come twice in a mnemonic, and `createpolicy` may name one priority twice.
const REPEATABLE: &str = "\
    NaN approx cc relu sat satfinite shiftamt sync uni L2::evict_first L2::evict_unchanged";

/// Stands for a mnemonic with a number of operands.
#[derive(Clone, Copy)]
pub(super) struct Form(usize);

#[derive(Default)]
pub(super) struct Forms<'a> {
    /// A form that ptxas lacks has no rules.
    rules: IndexMap<(&'a str, usize), Vec<Rule>, RandomState>,
    /// How many of those there are.
    missing: usize,
}

impl<'a> Forms<'a> {
    pub(super) fn rules(&self, form: Form) -> &[Rule] {
        &self.rules[form.0]
    }

    /// A form that ptxas lacks is a finding the first time, and after that has no rules.
    pub(super) fn find(
        &mut self,
        mnemonic: &'a str,
        operands: usize,
        offset: usize,
    ) -> Checked<Form> {
        if let Some(index) = self.rules.get_index_of(&(mnemonic, operands)) {
            return Ok(Form(index));
        }
        let form = Form(self.rules.len());
        if self.rules.len() == MAX_FORMS || self.missing == MAX_MISSING {
            return Err(Finding::doubt(offset, "so many different instructions"));
        }

        check_dots(mnemonic, offset)?;
        self.rules
            .insert((mnemonic, operands), existing_rules(mnemonic, operands));
        if self.rules(form).is_empty() {
            self.missing += 1;
            return Err(explain_missing(mnemonic, operands, offset));
        }
        Ok(form)
    }
}

/// The grammar lets `ld..u32` and `ret.` pass. The mnemonic starts at `offset`.
pub(super) fn check_dots(mnemonic: &str, offset: usize) -> Checked {
    let stray = words(mnemonic).find(|word| word.is_empty());
    let after_dot = match stray {
        Some(nothing) => offset_in(mnemonic, nothing),
        None if mnemonic.ends_with('.') => mnemonic.len(),
        None => return Ok(()),
    };
    let dot = offset + after_dot - ".".len();
    Err(Finding::error(dot, "expected a modifier after this dot"))
}

/// The rules of a form, if its words go together and those of its name come first.
fn existing_rules(mnemonic: &str, operands: usize) -> Vec<Rule> {
    let mut rules = rules_of(mnemonic, operands);
    rules.retain(|rule| starts_with_name(mnemonic, rule.name));
    if !rules.is_empty() && !is_listed(mnemonic, operands) {
        rules.clear();
    }
    rules
}

fn starts_with_name(mnemonic: &str, name: &str) -> bool {
    let rest = mnemonic.strip_prefix(name);
    rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_'))
}

/// Says what is wrong with a form that the table lacks. The mnemonic starts at `offset`.
#[cold]
fn explain_missing(mnemonic: &str, operands: usize, offset: usize) -> Finding {
    let all: Vec<&str> = words(mnemonic).take(MAX_WORDS).collect();
    let name = quoted(mnemonic);
    if may_exist(mnemonic, &all, operands) {
        return Finding::doubt(offset, &name);
    }

    let opcode = all.first().copied().unwrap_or_default();
    if widest_gate_of(opcode).is_none() {
        return Finding::error(offset, format!("{} is not an instruction", quoted(opcode)));
    }
    if !has_types_of(mnemonic) {
        let types = all.iter().skip(1).filter(|word| is_type(word));
        let types: String = types.map(|word| format!(".{word}")).collect();
        let message = match &*types {
            "" => format!("{name} needs a type"),
            _ => format!("`{opcode}` does not take the type {}", quoted(&types)),
        };
        return Finding::error(offset, message);
    }

    let exists = |mnemonic: &str, count| !existing_rules(mnemonic, count).is_empty();
    let counts = (0..=MAX_OPERANDS).filter(|&count| exists(mnemonic, count));
    let counts: Vec<String> = counts.map(|count| count.to_string()).collect();
    if !counts.is_empty() {
        let noun = if counts == ["1"] {
            "operand"
        } else {
            "operands"
        };
        let message = format!(
            "{name} expects {} {noun}; found {operands}",
            one_of(&counts)
        );
        return Finding::error(offset, message);
    }

    if let Some(rule) = rules_of(mnemonic, operands).first()
        && !starts_with_name(mnemonic, rule.name)
    {
        return Finding::error(offset, format!("{name} must start with `{}`", rule.name));
    }
    for (index, &word) in all.iter().enumerate().skip(1).rev() {
        let rest = [&all[..index], &all[index + 1..]].concat().join(".");
        if exists(&rest, operands) {
            let message = format!(
                "{} does not take {}",
                quoted(&rest),
                quoted(&format!(".{word}"))
            );
            let dot = offset_in(mnemonic, word) - ".".len();
            return Finding::error(offset + dot, message);
        }
    }
    let message = format!("{name} lacks a modifier, or has modifiers that do not go together");
    Finding::error(offset, message)
}

/// Whether ptxas may have a form although the table lacks it.
fn may_exist(mnemonic: &str, words: &[&str], operands: usize) -> bool {
    let is_repeated = |word: &str| words.iter().filter(|other| **other == word).count() > 1;
    let lacks_only_operands =
        is_listed(mnemonic, operands) && rules_of(mnemonic, operands).is_empty();
    lacks_only_operands || is_unlisted(mnemonic, operands) || REPEATABLE.split(' ').any(is_repeated)
}
