//! What one file has cost so far, across all of its nesting.

use crate::{Error, Limit, Limits};
use std::io::{self, Read};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Each byte of the file may decode to this many without counting. Real libraries stay under 140.
const FREE_RATIO: u64 = 200;

#[derive(Default)]
pub(crate) struct Budget {
    pub(crate) limits: Limits,
    source_bytes: AtomicU64,
    decoded: AtomicU64,
    modules: AtomicU64,
    members: AtomicU64,
    false_starts: AtomicU64,
    passed: OnceLock<Error>,
}

impl Budget {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    pub(crate) fn earn(&self, source_bytes: u64) {
        self.source_bytes.fetch_add(source_bytes, Relaxed);
    }

    /// Adds to one of the running totals. Once any is over its limit, all further spending fails.
    pub(crate) fn spend(&self, limit: Limit, amount: u64) -> Result<(), Error> {
        let (total, free) = match limit {
            Limit::Modules => (&self.modules, 0),
            Limit::Members => (&self.members, 0),
            Limit::FalseStarts => (&self.false_starts, 0),
            _ => (
                &self.decoded,
                self.source_bytes.load(Relaxed).saturating_mul(FREE_RATIO),
            ),
        };
        let spent = total.fetch_add(amount, Relaxed).saturating_add(amount);
        if let Err(error) = self.limits.check(limit, spent.saturating_sub(free)) {
            self.passed.get_or_init(|| error);
        }
        self.passed.get().cloned().map_or(Ok(()), Err)
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.passed.get().is_some()
    }

    /// Counts what a decoder puts out, and reports its failures as damage to `what`.
    pub(crate) fn metered<'a>(
        &'a self,
        what: &'a str,
        mut decoder: impl Read + 'a,
    ) -> impl Read + 'a {
        ReadWith(move |buffer: &mut [u8]| {
            let count = decoder
                .read(buffer)
                .map_err(|error| decoding_error(what, error))?;
            self.spend(Limit::DecodedSize, count as u64)?;
            Ok(count)
        })
    }
}

/// Decoders word their errors in many ways; an error of our own passes through as it is.
pub(crate) fn decoding_error(what: &str, error: io::Error) -> Error {
    use crate::ErrorKind::{Damaged, Truncated};
    error
        .downcast::<Error>()
        .unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                Error::new(Truncated, format!("the {what} data is cut short"))
            }
            _ => Error::new(Damaged, format!("damaged {what} data: {error}")),
        })
}

/// A closure as a reader.
pub(crate) struct ReadWith<F>(pub(crate) F);

impl<F: FnMut(&mut [u8]) -> io::Result<usize>> Read for ReadWith<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0(buffer)
    }
}
