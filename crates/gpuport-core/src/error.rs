//! The one error type of every gpuport crate.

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
}

impl Error {
    /// An error with no position.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            kind,
            offset: None,
            message: message.into(),
        }))
    }

    /// Places the error `offset` bytes further in: a position within a part becomes one within the whole.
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
