//! The forms that a module uses, each looked up once.

use super::describe::one_of;
use super::findings::{Checked, Finding, quoted};
use super::kind::{Kind, Kinds};
use super::place::offset_in;
use super::table::rules::{Role, Rule, has_types_of, rules_of};
use super::table::unlisted::is_unlisted;
use crate::grammar::plain::MAX_OPERANDS as MAX_PLAIN_OPERANDS;
use crate::grammar::scan::words;
use crate::grammar::vocabulary::is_type;
use crate::recent::Recent;
use crate::requirements::lookup::is_listed;
use crate::requirements::table::forms::widest_gate_of;
use foldhash::HashMap;

/// Real modules use a few hundred forms, and each lookup takes microseconds.
const MAX_FORMS: usize = 20_000;
/// No instruction has more.
const MAX_OPERANDS: usize = 16;
const MAX_WORDS: usize = 24;

/// A mnemonic with a number of operands.
pub(super) struct Form {
    /// None if ptxas has no such form.
    pub(super) rules: Vec<Rule>,
    /// For each operand of a plain instruction, what needs no closer look.
    pub(super) quick: [Quick; MAX_PLAIN_OPERANDS],
}

#[derive(Clone, Copy, Default)]
pub(super) struct Quick {
    pub(super) value: Kinds,
    pub(super) base: Kinds,
}

pub(super) struct Forms<'a> {
    pub(super) list: Vec<Form>,
    by_spelling: HashMap<(&'a str, usize), usize>,
    pub(super) recent: Recent<u32>,
}

impl<'a> Forms<'a> {
    pub(super) fn for_text_of(bytes: usize) -> Self {
        Self {
            list: Vec::new(),
            by_spelling: HashMap::default(),
            recent: Recent::for_text_of(bytes),
        }
    }

    /// The index of a form that ptxas has. One that it lacks is explained only the first time.
    pub(super) fn find(
        &mut self,
        mnemonic: &'a str,
        operands: usize,
        offset: usize,
    ) -> Checked<usize> {
        if let Some(&index) = self.by_spelling.get(&(mnemonic, operands)) {
            return Ok(index);
        }
        let index = self.list.len();
        if index == MAX_FORMS {
            return Err(Finding::doubt(offset, "so many different instructions"));
        }

        let form = Form::look_up(mnemonic, operands);
        let is_missing = form.rules.is_empty();
        self.list.push(form);
        self.by_spelling.insert((mnemonic, operands), index);
        if is_missing {
            return Err(explain_missing(mnemonic, operands, offset));
        }
        Ok(index)
    }
}

impl Form {
    fn look_up(mnemonic: &str, operands: usize) -> Self {
        let rules = existing_rules(mnemonic, operands);
        let mut quick = [Quick::default(); MAX_PLAIN_OPERANDS];
        // The operands of `cp.async` depend on each other.
        if let Some(rule) = rules.first().filter(|rule| rule.name != "cp.async") {
            for (quick, shapes) in quick.iter_mut().zip(&rule.operands) {
                for shape in shapes {
                    let [place] = shape[..] else { continue };
                    let choices = place.choices;
                    let mut kinds = choices.kinds.without(choices.narrow | choices.doubtful);
                    kinds = kinds.without(Kinds::PASSED);
                    if !choices.integers.is_empty() {
                        kinds = kinds.without(Kinds::of(Kind::Integer));
                    }
                    match place.role {
                        Role::Value => quick.value = kinds,
                        Role::Base => quick.base = kinds,
                        Role::Vector(_) => {}
                    }
                }
            }
        }
        Self { rules, quick }
    }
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
    // It lets a few words come twice, such as `.sync`.
    let is_repeated = |word: &&str| {
        let count = words.iter().filter(|other| *other == word).count();
        count > 1 && !is_type(word) && !matches!(*word, "row" | "col")
    };
    let lacks_only_operands =
        is_listed(mnemonic, operands) && rules_of(mnemonic, operands).is_empty();
    lacks_only_operands || is_unlisted(mnemonic, operands) || words.iter().any(is_repeated)
}
