//! Knows a saved statement by its first field.
//!
//! One is opened only where the caller names it. In a folder or a wheel it may be stale, or be
//! about something else.

use crate::read::found::Found;
use crate::source::input::Input;
use crate::text::decode_text;
use gpuport_core::{Error, ErrorKind};

const FIRST_FIELD: &str = r#"{"$format":"gpuport-statement""#;
/// Enough for that field, indented and in UTF-16.
const START_LENGTH: u64 = 256;
/// Enough for a byte-order mark and an empty line.
const BEFORE_BRACE: usize = 8;

pub(crate) fn starts(input: &mut Input<'_>) -> bool {
    let start = input.get(0, START_LENGTH);
    if !start.iter().take(BEFORE_BRACE).any(|&byte| byte == b'{') {
        return false;
    }
    let unspaced: String = decode_text(start).split_whitespace().collect();
    unspaced.starts_with(FIRST_FIELD)
}

/// A zipped statement, as a CI system stores it, would otherwise just have "no GPU code".
pub(crate) fn explain_empty_input(found: &mut Found) {
    let has_nothing_else = found.paths().next().is_none();
    if let Some(path) = found.unopened_saved.take()
        && has_nothing_else
    {
        let message = "a saved statement is opened only if it is named itself, \
                       and not in a folder or an archive";
        let error = Error::new(ErrorKind::Unsupported, message);
        found.append(Found::unreadable(&path, error));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_saved(text: &str) -> bool {
        starts(&mut Input::memory(text.as_bytes()))
    }

    #[test]
    fn indentation_does_not_matter() {
        assert!(is_saved("{\r\n    \"$format\": \"gpuport-statement\",\r\n"));
    }

    #[test]
    fn a_document_that_only_mentions_the_format_is_not_one() {
        assert!(!is_saved(r#"{"about":{"$format":"gpuport-statement"}}"#));
    }
}
