//! Counts what a decoder puts out, and words its failures.

use crate::read::budget::Budget;
use crate::source::adapters::ReadWith;
use gpuport_core::{Error, ErrorKind};
use std::io::{self, Read};

/// A reader that fails once the budget is spent. `format` names the data in messages.
pub(crate) fn metered<'a>(
    budget: &'a Budget,
    format: &'a str,
    mut decoder: impl Read + 'a,
) -> impl Read + 'a {
    ReadWith(move |buffer: &mut [u8]| {
        let count = decoder
            .read(buffer)
            .map_err(|error| decoding_error(format, error))?;
        budget.count_decoded(count as u64)?;
        Ok(count)
    })
}

pub(super) fn cut_short(format: &str) -> Error {
    let message = format!("the {format} data is cut short");
    Error::new(ErrorKind::Truncated, message)
}

/// Decoders word their errors in many ways. An error of our own, from the reader beneath the
/// decoder, passes through as it is.
pub(crate) fn decoding_error(format: &str, error: io::Error) -> Error {
    match error.downcast::<Error>() {
        Ok(own) => own,
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => cut_short(format),
        Err(error) => Error::new(
            ErrorKind::Damaged,
            format!("damaged {format} data: {error}"),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gpuport_core::{Limit, Limits};

    #[test]
    fn an_endless_decoder_is_stopped_by_the_budget() {
        let budget = Budget::new(Limits::default().with(Limit::DecodedSize, 1000));
        let mut decoder = metered(&budget, "gzip", io::repeat(0));
        let error = io::copy(&mut decoder, &mut io::sink()).unwrap_err();
        assert_eq!(Error::from(error).kind(), ErrorKind::Limit);
    }

    #[test]
    fn an_early_end_is_told_from_damage() {
        let kind = |kind: io::ErrorKind| decoding_error("gzip", kind.into()).kind();
        assert_eq!(kind(io::ErrorKind::UnexpectedEof), ErrorKind::Truncated);
        assert_eq!(kind(io::ErrorKind::Other), ErrorKind::Damaged);
    }

    #[test]
    fn our_own_error_passes_through() {
        let own = Error::new(ErrorKind::Encrypted, "the member is encrypted");
        assert_eq!(decoding_error("gzip", own.clone().into()), own);
    }
}
