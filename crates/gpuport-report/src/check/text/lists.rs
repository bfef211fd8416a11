//! Whether long lists are shortened.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::check) enum Lists {
    Shortened,
    Full,
}

impl Lists {
    /// How many items to show of a list that is usually cut at `usual`.
    pub(super) fn most(self, usual: usize) -> usize {
        match self {
            Self::Shortened => usual,
            Self::Full => usize::MAX,
        }
    }
}
