//! An instruction that can be edited word by word.

use crate::ptx::form::{is_state_space, is_type, split_operands};
use std::hash::{DefaultHasher, Hash, Hasher};

/// An instruction whose operands are placeholders, so that they follow its types.
#[derive(Clone)]
pub(super) struct Template<'a> {
    /// The opcode, and then the modifiers.
    pub(super) words: Vec<&'a str>,
    pub(super) operands: Vec<&'a str>,
}

impl<'a> Template<'a> {
    pub(super) fn parse(text: &'a str) -> Self {
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((text, ""));
        Self {
            words: mnemonic.split('.').collect(),
            operands: split_operands(operands),
        }
    }

    pub(super) fn modifiers(&self) -> &[&'a str] {
        &self.words[1..]
    }

    /// Equal for templates that differ only in the order of words whose order does not matter.
    pub(super) fn key(&self) -> u64 {
        let mut sorted = self.words.clone();
        sorted.sort_unstable();
        let mut ordered: Vec<_> = self.words.iter().filter(|word| is_ordered(word)).collect();
        ordered.sort_by_key(|word| (is_type(word), is_layout(word)));
        hash_of((sorted, ordered, self.operands.len()))
    }

    pub(super) fn with_words(&self, edit: impl FnOnce(&mut Vec<&'a str>)) -> Self {
        let mut edited = self.clone();
        edit(&mut edited.words);
        edited
    }

    pub(super) fn with_operands(&self, edit: impl FnOnce(&mut Vec<&'a str>)) -> Self {
        let mut edited = self.clone();
        edit(&mut edited.operands);
        edited
    }
}

pub(super) fn is_ordered(word: &str) -> bool {
    is_type(word) || is_state_space(word) || is_layout(word)
}

pub(super) fn is_layout(word: &str) -> bool {
    matches!(word, "row" | "col")
}

pub(super) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_order_of_types_spaces_and_layouts_makes_another_form() {
        let key = |text| Template::parse(text).key();
        assert_eq!(key("cvt.rn.ftz.f16.f32 T"), key("cvt.ftz.f16.rn.f32 T"));
        assert_ne!(key("cvt.f16.f32 T"), key("cvt.f32.f16 T"));
    }
}
