//! What a decoder costs apart from the bytes that it puts out.
//!
//! A stream can be made of empty blocks, and a file of empty streams. Compressed data does not
//! compress again, so the input of all decoders in an ordinary file is about as long as the file,
//! whose length pays for it.

use crate::read::budget::Budget;
use crate::read::work::Work;
use std::io::{self, BufRead, Read};

#[derive(Clone, Copy)]
pub(crate) struct DecoderCost {
    /// For its tables and its window.
    pub(crate) start: Work,
    input_byte: Work,
}

impl DecoderCost {
    pub(crate) const DEFLATE: Self = Self {
        start: Work::microseconds(3),
        input_byte: Work::nanoseconds(30),
    };
    pub(crate) const ZSTD: Self = Self {
        start: Work::microseconds(10),
        input_byte: Work::nanoseconds(20),
    };
    #[cfg(feature = "archives")]
    pub(crate) const LZ4: Self = Self {
        start: Work::microseconds(20),
        input_byte: Work::nanoseconds(5),
    };
    #[cfg(feature = "archives")]
    pub(crate) const BZIP2: Self = Self {
        start: Work::microseconds(80),
        input_byte: Work::nanoseconds(150),
    };
    #[cfg(feature = "archives")]
    pub(crate) const XZ: Self = Self {
        start: Work::microseconds(20),
        input_byte: Work::nanoseconds(150),
    };

    /// The input of such a decoder, which counts what is taken from it.
    pub(crate) fn input<R>(self, budget: &Budget, reader: R) -> Counted<'_, R> {
        Counted {
            reader,
            budget,
            per_byte: self.input_byte,
        }
    }
}

/// It fails once the budget is spent, which stops even a decoder that puts nothing out.
pub(crate) struct Counted<'a, R> {
    reader: R,
    budget: &'a Budget,
    per_byte: Work,
}

impl<R: BufRead> BufRead for Counted<'_, R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.budget.check()?;
        self.reader.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.budget.record_work(self.per_byte.times(count as u64));
        self.reader.consume(count);
    }
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.budget.count_work(self.per_byte.times(count as u64))?;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::{Limit, Limits};

    #[test]
    fn input_that_gives_no_output_still_spends_the_budget() {
        let budget = Budget::new(Limits::default().with(Limit::Work, 1));
        let endless = io::BufReader::new(io::repeat(0));
        let mut input = DecoderCost::DEFLATE.input(&budget, endless);
        assert!(input.skip_until(1).is_err());
        assert!(budget.is_spent());
    }
}
