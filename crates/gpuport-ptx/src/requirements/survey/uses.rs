//! Counts the distinct instruction forms, special registers and directives of a module.

use crate::requirements::form::Shape;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

/// Real modules use a few hundred forms. Beyond this many, the rest count as one unknown form.
const MAX_DISTINCT: usize = 20_000;
const THE_REST: &str = "…";

/// Something that a header may or may not allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Used<'a> {
    Instruction {
        mnemonic: &'a str,
        shape: Shape,
    },
    /// What the table lists under just this name: `%clusterid`, `.alias`, `address of a kernel`.
    Named(&'a str),
    /// A qualifier such as `.maxnreg`, without its dot.
    Qualifier(&'a str),
    /// An option of `.target`, such as `debug`.
    TargetOption(&'a str),
    /// A directive that the grammar does not know, with its dot.
    UnknownDirective(&'a str),
}

/// Where something is first used, and how often.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tally {
    pub(crate) first_offset: usize,
    pub(crate) count: u64,
}

/// Finds a tally again without hashing.
#[derive(Clone, Copy)]
pub(super) struct TallyIndex(usize);

/// All that has been used so far, in order of first use.
#[derive(Default)]
pub(crate) struct Uses<'a> {
    tallies: IndexMap<Used<'a>, Tally, RandomState>,
    /// Where the statement that is being read starts.
    pub(super) offset: usize,
}

impl<'a> Uses<'a> {
    #[inline]
    pub(super) fn count(&mut self, used: Used<'a>) -> TallyIndex {
        let index = match self.tallies.get_index_of(&used) {
            Some(index) => TallyIndex(index),
            None => self.add(used),
        };
        self.count_again(index);
        index
    }

    pub(super) fn count_named(&mut self, name: &'a str) {
        self.count(Used::Named(name));
    }

    #[inline(always)]
    pub(super) fn count_again(&mut self, index: TallyIndex) {
        self.tallies[index.0].count += 1;
    }

    #[cold]
    fn add(&mut self, used: Used<'a>) -> TallyIndex {
        let key = match used {
            _ if self.tallies.len() < MAX_DISTINCT => used,
            Used::Instruction { .. } => Used::Instruction {
                mnemonic: THE_REST,
                shape: Shape::default(),
            },
            _ => Used::UnknownDirective(THE_REST),
        };
        let entry = self.tallies.entry(key);
        let index = TallyIndex(entry.index());
        entry.or_insert(Tally {
            first_offset: self.offset,
            count: 0,
        });
        index
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = (&Used<'a>, &Tally)> {
        self.tallies.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_use_keeps_the_first_offset() {
        let mut uses = Uses::default();
        for offset in [10, 20] {
            uses.offset = offset;
            uses.count_named("%clock");
        }
        let expected = Tally {
            first_offset: 10,
            count: 2,
        };
        assert_eq!(uses.iter().next().unwrap().1, &expected);
    }

    #[test]
    fn uses_beyond_the_bound_share_one_tally() {
        let names: Vec<String> = (0..MAX_DISTINCT + 5).map(|n| format!("%x{n}")).collect();
        let mut uses = Uses::default();
        for name in &names {
            uses.count_named(name);
        }
        assert_eq!(uses.iter().len(), MAX_DISTINCT + 1);
        assert_eq!(uses.iter().last().unwrap().1.count, 5);
    }
}
