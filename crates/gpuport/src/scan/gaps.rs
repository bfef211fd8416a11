//! The list of what could not be read in one file.

use gpuport_core::Error;

/// A hostile file could otherwise have a gap every few bytes.
pub(super) const MAX_GAPS: usize = 1000;

#[derive(Default)]
pub(super) struct Gaps(Vec<Error>);

impl Gaps {
    pub(super) fn add(&mut self, error: Error) {
        match self.0.len() {
            ..MAX_GAPS => self.0.push(error),
            MAX_GAPS => {
                let message = format!("only the first {MAX_GAPS} unreadable parts are listed");
                self.0.push(Error::new(error.kind(), message));
            }
            _ => {}
        }
    }

    /// Records that reading stopped at `offset`, in place of other reports of the same limit.
    /// This is recorded however long the list is.
    pub(super) fn add_stop(&mut self, limit: Error, offset: u64) {
        self.0.retain(|gap| !is_same_fault(gap, &limit));
        self.0.push(limit.at(offset));
    }

    /// Records that a limit was passed, unless that is known.
    pub(super) fn add_once(&mut self, limit: Error) {
        if !self.0.iter().any(|gap| is_same_fault(gap, &limit)) {
            self.0.push(limit);
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The gaps in the order in which they were found.
    pub(super) fn into_list(self) -> Vec<Error> {
        self.0
    }

    pub(super) fn offsets(&self) -> impl Iterator<Item = u64> {
        self.0.iter().filter_map(Error::offset)
    }

    /// The gaps in file order, which does not depend on when each was found.
    pub(super) fn into_sorted(mut self) -> Vec<Error> {
        self.0
            .sort_by(|a, b| (a.offset(), a.message()).cmp(&(b.offset(), b.message())));
        self.0
    }
}

/// Whether the errors are equal but for their places.
fn is_same_fault(a: &Error, b: &Error) -> bool {
    a.clone().placed_at(0) == b.clone().placed_at(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::{ErrorKind, Limit, Limits};

    fn over(limit: Limit) -> Error {
        Limits::default().check(limit, u64::MAX).unwrap_err()
    }

    #[test]
    fn one_note_stands_for_all_gaps_beyond_the_most() {
        let mut gaps = Gaps::default();
        for offset in 0..2 * MAX_GAPS as u64 {
            gaps.add(Error::new(ErrorKind::Damaged, "damaged").at(offset));
        }
        assert_eq!(gaps.into_sorted().len(), MAX_GAPS + 1);
    }

    #[test]
    fn a_limit_is_reported_once_where_reading_stopped() {
        let mut gaps = Gaps::default();
        gaps.add(over(Limit::Modules).at(10));
        gaps.add(over(Limit::ImageSize).at(20));
        gaps.add_stop(over(Limit::Modules), 30);
        gaps.add_once(over(Limit::Modules));
        assert_eq!(
            gaps.into_sorted(),
            [over(Limit::ImageSize).at(20), over(Limit::Modules).at(30)]
        );
    }
}
