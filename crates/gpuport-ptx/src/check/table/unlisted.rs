//! The forms that ptxas accepts, or may accept, although the table of requirements lacks them.

use super::rules::has_types_of;
use crate::grammar::scan::words;
use crate::requirements::form::{Shape, words_of};
use crate::requirements::table::{pattern, tsv};

const FILE: &str = include_str!("../../../data/unlisted.tsv");
const COLUMNS: &str = "opcode\tpattern";

/// ptxas knows these words, and the candidates have none or not all of their forms. The same goes
/// for those that start with `_`.
const UNEXPLORED: &str = "\
    1d_buffer L2::no_allocate b4 evict_first evict_last evict_normal evict_unchanged fabric \
    matrix::A matrix::D matrix::scaleA matrix::scaleB matrix::sparseMetadata maxabs multicast \
    negA negB no_allocate no_membermask_overlap safeadd scratch spcompress spdecompress transA \
    transB";

pub(in crate::check) fn is_unlisted(mnemonic: &str, operands: usize) -> bool {
    let is_unexplored = |word: &str| word.starts_with('_') || has_word(UNEXPLORED, word);
    if words(mnemonic).any(is_unexplored) {
        return true;
    }

    let opcode = words(mnemonic).next().unwrap_or_default();
    let form = words_of(mnemonic, Shape::with_count(operands));
    let mut rows = tsv::rows_with_key(tsv::body(FILE, COLUMNS), opcode);
    rows.any(|row| match row.strip_prefix("+ ") {
        Some(overlooked) => is_sound_without(mnemonic, overlooked),
        None => pattern::matches(row, &form),
    })
}

/// Whether the mnemonic has some of these words, and the rest has types that its opcode takes.
fn is_sound_without(mnemonic: &str, overlooked: &str) -> bool {
    let rest = words(mnemonic).filter(|word| !has_word(overlooked, word));
    let rest: Vec<&str> = rest.collect();
    rest.len() < words(mnemonic).count() && has_types_of(&rest.join("."))
}

fn has_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|each| each == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_are_in_order() {
        let rows = tsv::body(FILE, COLUMNS).lines();
        let opcodes: Vec<_> = rows.map(|row| row.split('\t').next()).collect();
        assert!(opcodes.len() > 100);
        assert!(opcodes.is_sorted());
    }

    #[test]
    fn a_word_that_ptxas_overlooks_does_not_stand_in_for_a_type() {
        assert!(is_unlisted("abs.s32.pred", 2));
        assert!(!is_unlisted("abs.pred", 2));
    }
}
