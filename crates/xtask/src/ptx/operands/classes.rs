//! Sorts forms into classes that take the same operands.

use crate::ptx::form::{Form, is_type};
use std::collections::BTreeMap;

/// Modifiers that have no bearing on operands. One that ends in `::` stands for all that start so.
pub(super) const IGNORED: &str = "\
    L1:: L2::128B L2::256B L2::64B L2::evict_first L2::evict_last L2::evict_normal NaN abs \
    acq_rel acquire aligned approx ca cluster col col'2 collector:: cs cta cv eq equ ftz ge geu \
    gpu gt gtu hs le leu ls lt ltu lu mbarrier::report::validity:: nan ne neu noftz num relaxed \
    release relu rm rmi rn rni row row'2 rp rpi rz rzi sat satfinite sys trap volatile wb weak \
    wt xorsign zero";

/// The checker has its own rules for calls.
const LEFT_OUT: &str = "call";

/// What the table knows a class by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    /// The opcode and its types in their order, such as `cvt.f16.f32`.
    pub(super) typed_opcode: String,
    /// The other words that bear on operands, and their count. Sorted.
    pub(super) words: Vec<String>,
}

pub(super) struct Class<'a> {
    pub(super) key: Key,
    /// Lines that ptxas accepts, shortest first.
    pub(super) lines: Vec<&'a str>,
}

pub(super) fn of(lines: &[String]) -> Vec<Class<'_>> {
    let mut classes: BTreeMap<Key, Vec<&str>> = BTreeMap::new();
    for line in lines {
        if let Some(key) = key_of(line) {
            classes.entry(key).or_default().push(line);
        }
    }

    let class = |(key, mut lines): (Key, Vec<_>)| {
        lines.sort_by_key(|line: &&str| line.find(' '));
        Class { key, lines }
    };
    classes.into_iter().map(class).collect()
}

fn key_of(line: &str) -> Option<Key> {
    let form = Form::of_instruction(line)
        .filter(|form| form.name != LEFT_OUT)?
        .without_mark();

    let mut typed_opcode = form.name;
    let mnemonic = line.split([' ', ';']).next()?;
    for word in mnemonic.split('.').skip(1).filter(|word| is_type(word)) {
        typed_opcode = format!("{typed_opcode}.{word}");
    }

    let mut words = form.words;
    words.retain(|word| bears_on_operands(word));
    Some(Key {
        typed_opcode,
        words,
    })
}

/// Types are in the key already.
fn bears_on_operands(word: &str) -> bool {
    let is_ignored =
        |ignored: &str| word == ignored || (ignored.ends_with("::") && word.starts_with(ignored));
    let unranked = word.split('\'').next().unwrap_or(word);
    !is_type(unranked) && !IGNORED.split(' ').any(is_ignored)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_has_the_types_in_order_and_the_words_that_matter() {
        let key = key_of("ld.relaxed.gpu.global.L1::no_allocate.v2.u32 {r,r}, [d];").unwrap();
        assert_eq!(key.typed_opcode, "ld.u32");
        assert_eq!(key.words, ["#2", "global", "v2"]);
    }
}
