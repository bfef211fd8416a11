//! Every bound on what an input may cost.

use crate::{Error, ErrorKind};

named_enum! {
    /// One of the [`Limits`]. Its name is also the program's flag.
    Limit {
        /// Bytes of one image, or of anything else that must be held whole. Default: 768 MiB.
        ImageSize = "max-image-size",
        /// Bytes decompressed from one file, on top of 200 times the bytes read from it. Default: 6 GiB.
        DecodedSize = "max-decoded-size",
        /// Archives within archives. Default: 16.
        Nesting = "max-nesting",
        /// Modules, images and kernels found in one file and its members. Default: 2,000,000.
        Modules = "max-modules",
        /// Archive members in one file. Default: 2,000,000.
        Members = "max-members",
        /// Magic numbers in one file that prove to start nothing. Default: 5,000,000.
        FalseStarts = "max-false-starts",
        /// Nested PTX blocks and chained operators; a bracket counts as four. Default: 200.
        PtxDepth = "max-ptx-depth",
    }
}

/// Bounds on what one input may cost. They span all of its nesting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits([u64; 7]);

impl Default for Limits {
    fn default() -> Self {
        Self([0; 7])
            .with(Limit::ImageSize, 768 << 20)
            .with(Limit::DecodedSize, 6 << 30)
            .with(Limit::Nesting, 16)
            .with(Limit::Modules, 2_000_000)
            .with(Limit::Members, 2_000_000)
            .with(Limit::FalseStarts, 5_000_000)
            .with(Limit::PtxDepth, 200)
    }
}

impl Limits {
    /// Changes one limit.
    #[must_use]
    pub fn with(mut self, limit: Limit, value: u64) -> Self {
        self.0[limit as usize] = value;
        self
    }

    /// The value of one limit.
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    /// Holds `amount` against a limit. The error names the limit and its flag.
    pub fn check(&self, limit: Limit, amount: u64) -> Result<(), Error> {
        let allowed = self.get(limit);
        if amount <= allowed {
            return Ok(());
        }
        let what = match limit {
            Limit::ImageSize => format!("an image of {amount} bytes is"),
            Limit::DecodedSize => "the decompressed data is".into(),
            Limit::Nesting => "the nesting of archives is".into(),
            Limit::Modules => "the number of modules, images and kernels is".into(),
            Limit::Members => "the number of archive members is".into(),
            Limit::FalseStarts => "the number of magic numbers that start nothing is".into(),
            Limit::PtxDepth => "the nesting of this PTX is".into(),
        };
        Err(Error::new(
            ErrorKind::Limit,
            format!("{what} over the limit of {allowed} (--{limit})"),
        ))
    }
}
