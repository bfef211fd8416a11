//! How a parser fails. Failing is frequent, since alternatives are tried, so it allocates nothing.

use nom::error::{ErrorKind, ParseError};

/// The rest of the input and a value, or a failure.
pub(crate) type Parsed<'a, T> = nom::IResult<&'a str, T, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    /// How many bytes of input were left at the fault.
    pub(crate) remaining: usize,
    pub(crate) cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// What should have come, in words that follow "expected".
    Expected(&'static str),
    /// What ptxas may well accept, in words that follow "gpuport cannot read".
    Unsupported(&'static str),
    TooDeep,
}

/// Fails at the start of `input`, in a way that lets another alternative be tried.
#[inline(always)]
pub(super) fn expected<'a, T>(input: &str, what: &'static str) -> Parsed<'a, T> {
    Err(nom::Err::Error(Failure {
        remaining: input.len(),
        cause: Cause::Expected(what),
    }))
}

/// Fails for good at something that may be valid, but that a tree cannot hold.
pub(super) fn unsupported<'a, T>(input: &str, what: &'static str) -> Parsed<'a, T> {
    Err(nom::Err::Failure(Failure {
        remaining: input.len(),
        cause: Cause::Unsupported(what),
    }))
}

impl ParseError<&str> for Failure {
    fn from_error_kind(input: &str, _: ErrorKind) -> Self {
        Self {
            remaining: input.len(),
            cause: Cause::Expected("something else"),
        }
    }

    fn append(_: &str, _: ErrorKind, inner: Self) -> Self {
        inner
    }

    /// Of two alternatives, the one that got further explains the fault.
    fn or(self, other: Self) -> Self {
        if self.remaining < other.remaining {
            self
        } else {
            other
        }
    }
}

impl From<nom::Err<Failure>> for Failure {
    fn from(error: nom::Err<Failure>) -> Self {
        match error {
            nom::Err::Error(failure) | nom::Err::Failure(failure) => failure,
            // Only nom's streaming parsers ask for more, and none is used.
            nom::Err::Incomplete(_) => Self {
                remaining: 0,
                cause: Cause::Expected("more text"),
            },
        }
    }
}
