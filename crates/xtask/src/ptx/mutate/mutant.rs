//! Draws distinct changes to the seeds.

use super::seed::Seed;
use super::slip::Slip;
use crate::ptx::agreement::case::Case;
use fastrand::Rng;
use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// After this many tries that give nothing new, a seed is taken to have no more changes.
const TRIES: usize = 1000;

/// A seed with one line changed.
pub(super) struct Mutant<'a> {
    pub(super) seed: &'a Seed,
    /// The index of the line.
    pub(super) line: usize,
    /// What stands in its place: nothing, one line or two.
    pub(super) new_text: String,
}

impl Mutant<'_> {
    pub(super) fn case(&self) -> Case {
        self.seed.case_with(self.line, &self.new_text)
    }
}

/// Takes a change to each seed in turn. Each has random numbers of its own, so that ptxas's
/// answers for it stay of use when other seeds come or go.
pub(super) fn draw(seeds: &[Seed], number: u64, count: usize) -> Vec<Mutant<'_>> {
    let mut sources: Vec<Mutants<'_>> = seeds.iter().map(|s| Mutants::of(s, number)).collect();
    let mut mutants = Vec::new();
    while mutants.len() < count {
        let round: Vec<Mutant<'_>> = sources.iter_mut().filter_map(Iterator::next).collect();
        if round.is_empty() {
            break;
        }
        mutants.extend(round);
    }
    mutants.truncate(count);
    mutants
}

/// The changes to one seed.
struct Mutants<'a> {
    seed: &'a Seed,
    random: Rng,
    /// Each line's index and new text so far.
    drawn: HashSet<(usize, String)>,
}

impl<'a> Mutants<'a> {
    fn of(seed: &'a Seed, number: u64) -> Self {
        let mut hasher = DefaultHasher::new();
        seed.name.hash(&mut hasher);
        number.hash(&mut hasher);
        Self {
            seed,
            random: Rng::with_seed(hasher.finish()),
            drawn: HashSet::new(),
        }
    }
}

impl<'a> Iterator for Mutants<'a> {
    type Item = Mutant<'a>;

    fn next(&mut self) -> Option<Mutant<'a>> {
        let seed = self.seed;
        for _ in 0..TRIES {
            let line = seed.any_line(&mut self.random)?;
            let Some(new_text) = Slip::make(seed, line, &mut self.random) else {
                continue;
            };
            if new_text != seed.lines[line].text && self.drawn.insert((line, new_text.clone())) {
                return Some(Mutant {
                    seed,
                    line,
                    new_text,
                });
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seed(name: &str) -> Seed {
        let text = ".entry k() {\n.reg .b32 %r<2>;\nadd.s32 %r0, %r1, 4;\n}\n";
        Seed::new(name.to_owned(), text.to_owned())
    }

    fn changes(mutants: &[Mutant<'_>], name: &str) -> Vec<String> {
        let own = mutants.iter().filter(|mutant| mutant.seed.name == name);
        own.map(|mutant| mutant.case().description).collect()
    }

    #[test]
    fn no_change_is_drawn_twice() {
        let changes = changes(&draw(&[seed("a")], 1, 300), "a");
        assert_eq!(HashSet::<String>::from_iter(changes).len(), 300);
    }

    #[test]
    fn other_seeds_leave_the_changes_to_one_alone() {
        let alone = changes(&draw(&[seed("a")], 1, 20), "a");
        let beside = changes(&draw(&[seed("b"), seed("a")], 1, 40), "a");
        assert_eq!(alone, beside);
    }

    #[test]
    fn another_number_draws_other_changes() {
        let first = changes(&draw(&[seed("a")], 1, 20), "a");
        let second = changes(&draw(&[seed("a")], 2, 20), "a");
        assert_ne!(first, second);
    }
}
