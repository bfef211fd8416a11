//! What was left unread because the caller asked for that.

use indexmap::IndexMap;

/// What the caller's globs kept from being read, over all inputs of a statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exclusions {
    /// Each glob as it was given, and whether it matched anything.
    globs: IndexMap<String, bool>,
    skipped_paths: u64,
}

impl Exclusions {
    /// Records that this many paths were skipped, and which globs did and did not match one.
    pub fn new(skipped_paths: u64, matched: Vec<String>, unmatched: Vec<String>) -> Self {
        let unmatched = unmatched.into_iter().map(|glob| (glob, false));
        let matched = matched.into_iter().map(|glob| (glob, true));
        Self {
            globs: unmatched.chain(matched).collect(),
            skipped_paths,
        }
    }

    /// How many files, folders and archive members were skipped. A folder on disk counts as one,
    /// since it is not listed.
    pub fn skipped_paths(&self) -> u64 {
        self.skipped_paths
    }

    /// The globs that matched a path in some input, as they were given.
    pub fn matched(&self) -> impl Iterator<Item = &str> {
        let matched = self.globs.iter().filter(|&(_, &has_matched)| has_matched);
        matched.map(|(glob, _)| glob.as_str())
    }

    /// The globs that matched nothing in any input, as they were given.
    pub fn unmatched(&self) -> impl Iterator<Item = &str> {
        let unmatched = self.globs.iter().filter(|&(_, &has_matched)| !has_matched);
        unmatched.map(|(glob, _)| glob.as_str())
    }

    pub(super) fn append(&mut self, other: Self) {
        for (glob, has_matched) in other.globs {
            *self.globs.entry(glob).or_default() |= has_matched;
        }
        self.skipped_paths = self.skipped_paths.saturating_add(other.skipped_paths);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_is_unmatched_only_if_it_matched_in_no_input() {
        let mut both = Exclusions::new(1, vec!["a".into()], vec!["b".into(), "c".into()]);
        let second = Exclusions::new(2, vec!["b".into()], vec!["a".into(), "c".into()]);
        both.append(second);

        assert_eq!(both.unmatched().collect::<Vec<_>>(), ["c"]);
        assert_eq!(both.matched().count(), 2);
        assert_eq!(both.skipped_paths(), 3);
    }
}
