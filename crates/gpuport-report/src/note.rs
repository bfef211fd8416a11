//! Messages that go beside a result.

use crate::text::escape;
use crate::text::excerpt::Excerpt;
use std::fmt;

/// A message for the user, such as `note: a.so: no GPU code`. It is safe to print on a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note(String);

impl Note {
    /// A remark that is neither a warning nor an error.
    pub fn new(message: &str) -> Self {
        Self::labelled("note", message)
    }

    pub(crate) fn warning(message: &str) -> Self {
        Self::labelled("warning", message)
    }

    /// About an entry of [`Policy::with_optional`](gpuport::Policy::with_optional).
    pub(crate) fn unmatched_optional(entry: &str) -> Self {
        Self::warning(&format!(
            "the optional entry `{entry}` matches no package, and no file with GPU code"
        ))
    }

    pub(crate) fn error(message: &str) -> Self {
        Self::labelled("error", message)
    }

    /// An error with the line of text that it is about.
    pub(crate) fn error_in(excerpt: &Excerpt<'_>) -> Self {
        Self(format!("error: {excerpt}"))
    }

    fn labelled(label: &str, message: &str) -> Self {
        Self(format!("{label}: {}", escape::terminal(message)))
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_cannot_start_a_second_line() {
        assert_eq!(Note::new("a\nb").to_string(), r"note: a\nb");
    }
}
