//! Reports to the caller how much has been read.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Is told of work as it is found and done, in bytes of the input before any decompression.
///
/// It may be called from several threads.
pub trait Progress: Send + Sync {
    /// There are this many more bytes to read.
    fn expect(&self, bytes: u64);
    /// This many more have been read.
    fn advance(&self, bytes: u64);
}

/// The progress of one file or stream.
///
/// Some bytes of a file are read twice and others never, yet the reports add up to its length.
pub(crate) struct Meter<'a> {
    progress: Option<&'a dyn Progress>,
    /// A stream's length is not known.
    length: Option<u64>,
    read: AtomicU64,
}

impl<'a> Meter<'a> {
    pub(crate) fn new(progress: Option<&'a dyn Progress>, length: Option<u64>) -> Self {
        Self {
            progress,
            length,
            read: AtomicU64::new(0),
        }
    }

    pub(crate) fn advance(&self, bytes: u64) {
        let Some(progress) = self.progress else {
            return;
        };
        let before = self.read.fetch_add(bytes, Relaxed);
        let left = self.length.unwrap_or(u64::MAX).saturating_sub(before);
        progress.advance(bytes.min(left));
    }

    /// Reports the bytes that were jumped over.
    pub(crate) fn finish(&self) {
        if let Some(length) = self.length {
            self.advance(length);
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Adds up what it is told.
    #[derive(Default)]
    pub(crate) struct Totals {
        expected: AtomicU64,
        advanced: AtomicU64,
    }

    impl Totals {
        pub(crate) fn expected(&self) -> u64 {
            self.expected.load(Relaxed)
        }

        pub(crate) fn advanced(&self) -> u64 {
            self.advanced.load(Relaxed)
        }
    }

    impl Progress for Totals {
        fn expect(&self, bytes: u64) {
            self.expected.fetch_add(bytes, Relaxed);
        }

        fn advance(&self, bytes: u64) {
            self.advanced.fetch_add(bytes, Relaxed);
        }
    }

    #[test]
    fn bytes_read_twice_do_not_pass_the_length() {
        let totals = Totals::default();
        let meter = Meter::new(Some(&totals), Some(100));
        meter.advance(70);
        meter.advance(70);
        meter.finish();
        assert_eq!(totals.advanced(), 100);
    }

    #[test]
    fn bytes_jumped_over_are_reported_at_the_end() {
        let totals = Totals::default();
        let meter = Meter::new(Some(&totals), Some(100));
        meter.advance(30);
        assert_eq!(totals.advanced(), 30);
        meter.finish();
        assert_eq!(totals.advanced(), 100);
    }
}
