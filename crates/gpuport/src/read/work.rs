//! What each kind of overhead costs, for the limit on work.
//!
//! The figures are rounded from measurements on one server. They are fixed, so that an input stops
//! at the same place on any computer.

/// An estimate of processor time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Work {
    pub(super) nanoseconds: u64,
}

impl Work {
    /// Looking at one byte, as in a search for the end of a string.
    pub(crate) const SCANNED_BYTE: Self = Self::nanoseconds(1);
    /// Parsing one byte of code or of metadata.
    pub(crate) const PARSED_BYTE: Self = Self::nanoseconds(8);
    /// Stopping the search at a magic number that starts nothing.
    pub(crate) const FALSE_START: Self = Self::nanoseconds(100);
    /// Opening a member of an archive.
    const MEMBER: Self = Self::microseconds(2);

    pub(crate) const fn nanoseconds(nanoseconds: u64) -> Self {
        Self { nanoseconds }
    }

    pub(crate) const fn microseconds(microseconds: u64) -> Self {
        Self::nanoseconds(microseconds * 1000)
    }

    pub(crate) fn times(self, count: u64) -> Self {
        Self::nanoseconds(self.nanoseconds.saturating_mul(count))
    }

    /// Opening the member at `path`. Globs and packages look at a path once for each folder in it.
    pub(crate) fn member(path: &str) -> Self {
        let folders = memchr::memchr2_iter(b'/', b'\\', path.as_bytes()).count() as u64;
        let naming = Self::SCANNED_BYTE.times(path.len() as u64 * (4 + folders));
        Self::nanoseconds(Self::MEMBER.nanoseconds + naming.nanoseconds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deep_path_costs_more_than_a_flat_one_of_its_length() {
        assert!(Work::member(&"a/".repeat(100)) > Work::member(&"aa".repeat(100)));
    }
}
