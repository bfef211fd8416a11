//! The small changes that lead from one form to its neighbours.

use super::template::{Template, is_layout, is_ordered};
use crate::ptx::form::{is_state_space, is_type};
use std::collections::{HashMap, HashSet};

/// How many of an opcode's forms an edit is first tried on.
const SAMPLE: usize = 300;
/// The same for a type, or for another size of something, as `x16` is of `x2`. There are many, and
/// most are refused whatever the other words are.
const SAMPLE_FOR_TYPES: usize = 100;
/// The same for a word that only other opcodes have.
const SAMPLE_FOR_FOREIGN_WORDS: usize = 4;
const FURTHER_OPERANDS: [&str; 7] = ["p", "h", "r", "d", "1", "[d]", "r2"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Edit<'a> {
    Add(&'a str),
    /// Puts this word in the place of another.
    Swap(&'a str),
    Drop(&'a str),
    /// Adds an operand, or drops one.
    Operands,
}

/// The words of an opcode, each with those that stand beside it in some form.
pub(super) type Companions<'a> = HashMap<&'a str, HashSet<&'a str>>;

impl<'a> Edit<'a> {
    pub(super) fn sample_size(self, companions: &Companions<'a>) -> usize {
        match self {
            Self::Add(word) | Self::Swap(word) if is_state_space(word) => SAMPLE,
            Self::Swap(word) if is_type(word) => SAMPLE_FOR_TYPES,
            Self::Add(word) | Self::Swap(word) if companions.contains_key(word) => SAMPLE,
            Self::Swap(word) if companions.keys().any(|own| differ_only_in_size(own, word)) => {
                SAMPLE_FOR_TYPES
            }
            Self::Add(_) | Self::Swap(_) => SAMPLE_FOR_FOREIGN_WORDS,
            Self::Drop(_) | Self::Operands => SAMPLE,
        }
    }

    pub(super) fn apply(
        self,
        template: &Template<'a>,
        companions: &Companions<'a>,
    ) -> Vec<Template<'a>> {
        let mut edited = Vec::new();
        let modifiers = template.words.iter().copied().enumerate().skip(1);
        match self {
            Self::Add(new) | Self::Swap(new)
                if !is_ordered(new) && template.words.contains(&new) => {}
            Self::Add(new) => edited.push(template.with_words(|words| words.push(new))),
            Self::Swap(new) => {
                for (at, _) in modifiers.filter(|&(_, old)| may_replace(new, old, companions)) {
                    let swapped = template.with_words(|words| words[at] = new);
                    if new.starts_with('x') && !companions.contains_key(new) {
                        edited.extend(with_short_vectors(&swapped));
                    }
                    edited.push(swapped);
                }
            }
            Self::Drop(old) => {
                for (at, _) in modifiers.filter(|&(_, word)| word == old) {
                    edited.push(template.with_words(|words| _ = words.remove(at)));
                }
            }
            Self::Operands => {
                for at in 0..template.operands.len() {
                    edited.push(template.with_operands(|operands| _ = operands.remove(at)));
                }
                for further in FURTHER_OPERANDS {
                    edited.push(template.with_operands(|operands| operands.push(further)));
                }
            }
        }
        edited
    }
}

fn differ_only_in_size(first: &str, second: &str) -> bool {
    let is_letter = |c: &char| !c.is_ascii_digit();
    let letters = first.chars().filter(is_letter);
    letters.eq(second.chars().filter(is_letter))
}

/// Where ptxas does not know a count such as `.x16`, it does not ask for so many registers either.
fn with_short_vectors<'a>(template: &Template<'a>) -> Vec<Template<'a>> {
    let mut operands = template.operands.iter();
    let Some(at) = operands.position(|operand| operand.starts_with('X')) else {
        return Vec::new();
    };
    let with = |vector| template.with_operands(|operands| operands[at] = vector);
    ["r1", "r2", "r4"].map(with).into()
}

/// A word replaces one of its own sort, or one that it never stands beside.
fn may_replace(new: &str, old: &str, companions: &Companions<'_>) -> bool {
    for is_of_sort in [is_type, is_state_space, is_layout] {
        if is_of_sort(new) || is_of_sort(old) {
            return is_of_sort(new) && is_of_sort(old);
        }
    }
    !companions.get(new).is_some_and(|words| words.contains(old))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mnemonics(edit: Edit<'_>, text: &str) -> Vec<String> {
        let companions = Companions::from([("rz", HashSet::from(["ftz"]))]);
        let edited = edit.apply(&Template::parse(text), &companions);
        edited.iter().map(|form| form.words.join(".")).collect()
    }

    #[test]
    fn a_word_replaces_one_that_it_never_stands_beside() {
        assert_eq!(
            mnemonics(Edit::Swap("rz"), "add.rn.ftz.f32 T, T, T"),
            ["add.rz.ftz.f32"]
        );
    }

    #[test]
    fn a_type_replaces_each_type() {
        assert_eq!(
            mnemonics(Edit::Swap("u8"), "cvt.sat.s8.s32 T, U"),
            ["cvt.sat.u8.s32", "cvt.sat.s8.u8"]
        );
    }
}
