//! The one error type of every gpuport crate.

use crate::limit::Limit;
use std::fmt;

named_enum! {
    /// What kind of thing went wrong.
    ErrorKind {
        /// The bytes are not in the format that was asked for.
        WrongFormat = "wrong-format",
        /// The input ends too soon.
        Truncated = "truncated",
        /// The input contradicts itself, or fails a checksum.
        Damaged = "damaged",
        /// Text breaks its grammar.
        Syntax = "syntax",
        /// A kind, version or compression that gpuport cannot read.
        Unsupported = "unsupported",
        /// Encrypted or obfuscated data.
        Encrypted = "encrypted",
        /// Reading on would pass one of the [`Limits`](crate::Limits).
        Limit = "limit",
        /// The operating system, or the caller's reader, failed.
        Io = "io",
        /// A name or version given by the caller is not understood.
        InvalidValue = "invalid-value",
    }
}

/// Something that could not be read, with where and why.
///
/// A [`File`](crate::File) keeps these as its *gaps*.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Details {
    kind: ErrorKind,
    offset: Option<u64>,
    message: String,
    limit: Option<Limit>,
}

impl Error {
    /// An error with no position.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            offset: None,
            message: message.into(),
            limit: None,
        }))
    }

    /// Moves the error `offset` bytes further in, so that a position within a part becomes one
    /// within the whole. An error with no position counts as being at 0.
    #[must_use]
    pub fn at(mut self, offset: u64) -> Self {
        self.0.offset = Some(self.0.offset.unwrap_or(0).saturating_add(offset));
        self
    }

    /// Places the error at `offset`, whatever place it had.
    #[must_use]
    pub fn placed_at(mut self, offset: u64) -> Self {
        self.0.offset = Some(offset);
        self
    }

    /// Says in what the error was found, before its message: `image 2: damaged zstd data`.
    #[must_use]
    pub fn within(mut self, part: impl fmt::Display) -> Self {
        self.0.message = format!("{part}: {}", self.0.message);
        self
    }

    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The byte offset in the input, if the error has one.
    pub fn offset(&self) -> Option<u64> {
        self.0.offset
    }

    /// The cause, without the offset.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The limit that stopped the reading, if one did. Raising it would let the reading go on.
    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }

    pub(crate) fn over_limit(limit: Limit, message: String) -> Self {
        let mut error = Self::new(ErrorKind::Limit, message);
        error.0.limit = Some(limit);
        error
    }

    pub(crate) fn invalid_value(text: &str, expected: &str) -> Self {
        Self::new(
            ErrorKind::InvalidValue,
            format!("`{}` is not {expected}", text.escape_debug()),
        )
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.offset {
            Some(offset) => write!(f, "at offset {offset}: {}", self.0.message),
            None => f.write_str(&self.0.message),
        }
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        use std::io::ErrorKind as Io;

        // Our own errors travel through `Read` implementations inside an `io::Error`.
        let error = match error.downcast::<Self>() {
            Ok(own) => return own,
            Err(other) => other,
        };
        let kind = match error.kind() {
            Io::UnexpectedEof => ErrorKind::Truncated,
            Io::InvalidData | Io::InvalidInput => ErrorKind::Damaged,
            _ => ErrorKind::Io,
        };
        Self::new(kind, error.to_string())
    }
}

impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io;

    fn damaged() -> Error {
        Error::new(ErrorKind::Damaged, "bad checksum")
    }

    #[test]
    fn offsets_of_nested_parts_add_up() {
        assert_eq!(damaged().offset(), None);
        assert_eq!(damaged().at(16).at(100).offset(), Some(116));
        assert_eq!(damaged().at(16).placed_at(100).offset(), Some(100));
    }

    #[test]
    fn the_part_and_the_offset_come_before_the_cause() {
        let error = damaged().within("image 2").at(64);
        assert_eq!(error.to_string(), "at offset 64: image 2: bad checksum");
    }

    #[test]
    fn an_error_survives_a_trip_through_io() {
        let error = damaged().at(8);
        assert_eq!(Error::from(io::Error::from(error.clone())), error);
    }

    #[test]
    fn an_early_end_of_file_is_a_truncation() {
        let error = Error::from(io::Error::from(io::ErrorKind::UnexpectedEof));
        assert_eq!(error.kind(), ErrorKind::Truncated);
    }
}
