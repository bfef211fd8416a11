//! Every bound on what an input may cost.

use crate::error::Error;
use crate::limit::Limit;

/// Bounds on what one input may cost. An archive shares them with all that is nested in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    image_size: u64,
    decoded_size: u64,
    nesting: u64,
    modules: u64,
    members: u64,
    false_starts: u64,
    ptx_depth: u64,
    work: u64,
    memory: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            image_size: 768 << 20,
            decoded_size: 6 << 30,
            nesting: 16,
            modules: 2_000_000,
            members: 2_000_000,
            false_starts: 5_000_000,
            ptx_depth: 200,
            work: 1000,
            memory: 128 << 20,
        }
    }
}

impl Limits {
    /// Changes one limit.
    #[must_use]
    pub fn with(mut self, limit: Limit, value: u64) -> Self {
        match limit {
            Limit::ImageSize => self.image_size = value,
            Limit::DecodedSize => self.decoded_size = value,
            Limit::Nesting => self.nesting = value,
            Limit::Modules => self.modules = value,
            Limit::Members => self.members = value,
            Limit::FalseStarts => self.false_starts = value,
            Limit::PtxDepth => self.ptx_depth = value,
            Limit::Work => self.work = value,
            Limit::Memory => self.memory = value,
        }
        self
    }

    /// The value of one limit.
    #[inline]
    pub fn get(&self, limit: Limit) -> u64 {
        match limit {
            Limit::ImageSize => self.image_size,
            Limit::DecodedSize => self.decoded_size,
            Limit::Nesting => self.nesting,
            Limit::Modules => self.modules,
            Limit::Members => self.members,
            Limit::FalseStarts => self.false_starts,
            Limit::PtxDepth => self.ptx_depth,
            Limit::Work => self.work,
            Limit::Memory => self.memory,
        }
    }

    /// Fails if `amount` is over the limit. The error [names the limit](Error::limit).
    pub fn check(&self, limit: Limit, amount: u64) -> Result<(), Error> {
        let allowed = self.get(limit);
        if amount <= allowed {
            return Ok(());
        }

        let what = match limit {
            Limit::ImageSize => &format!("an image of {amount} bytes"),
            Limit::DecodedSize => "the decompressed data",
            Limit::Nesting => "the nesting of archives",
            Limit::Modules => "the number of modules, images and kernels",
            Limit::Members => "the number of archive members",
            Limit::FalseStarts => "the number of places that only look like GPU code",
            Limit::PtxDepth => "the nesting of this PTX",
            Limit::Work => "the estimated work on this file, in milliseconds,",
            Limit::Memory => "the memory that the findings from this file take",
        };
        let message = format!("{what} is over the limit of {allowed} ({limit})");
        Err(Error::over_limit(limit, message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;

    #[test]
    fn an_amount_may_reach_its_limit_but_not_pass_it() {
        let limits = Limits::default().with(Limit::Members, 3);
        assert_eq!(limits.check(Limit::Members, 3), Ok(()));

        let error = limits.check(Limit::Members, 4).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert_eq!(error.limit(), Some(Limit::Members));
    }

    #[test]
    fn changing_one_limit_leaves_the_others() {
        let limits = Limits::default().with(Limit::Members, 3);
        assert_eq!(limits.get(Limit::Modules), 2_000_000);
    }
}
