//! What all steps share while one file on disk, or one stream, is read.

use super::budget::Budget;
use super::exclude::Excluder;
use super::options::Options;
use super::progress::Meter;
use super::visitor::Visitor;
use super::workers::Workers;
use gpuport_core::{Error, Limit};

/// It spans all that is nested in the file; only `nesting` changes on the way down.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) options: &'a Options,
    /// The path or the name that the caller gave.
    pub(crate) input: &'a str,
    pub(crate) excluder: &'a Excluder,
    pub(crate) visitor: Option<&'a dyn Visitor>,
    pub(crate) workers: &'a Workers,
    pub(crate) budget: &'a Budget,
    pub(crate) meter: &'a Meter<'a>,
    /// How many archives and compressed streams enclose the input at hand.
    pub(crate) nesting: u64,
}

impl Context<'_> {
    /// The context of an archive's members, unless they lie too deep.
    pub(crate) fn nested(self) -> Result<Self, Error> {
        let nesting = self.nesting + 1;
        self.options.limits.check(Limit::Nesting, nesting)?;
        Ok(Self { nesting, ..self })
    }

    /// Refuses to hold more bytes in memory at once than one image may have.
    pub(crate) fn check_held(self, bytes: u64) -> Result<(), Error> {
        self.options.limits.check(Limit::ImageSize, bytes)
    }
}

#[cfg(test)]
mod tests {
    use crate::read::fixture::Fixture;
    use gpuport_core::{ErrorKind, Limit};

    #[test]
    fn nesting_stops_at_its_limit() {
        let fixture = Fixture::limited(Limit::Nesting, 1);
        let member = fixture.context().nested().unwrap();
        assert_eq!(member.nested().err().unwrap().kind(), ErrorKind::Limit);
    }
}
