//! Takes short pieces of text apart. Every run reads the catalog's tables, a thousand cells of a few
//! bytes each, and the standard library's ways of doing so cost more to set up than to run.

use std::borrow::Cow;

/// As `str::split`, for an ASCII separator.
pub(crate) fn split_at_byte(text: &str, separator: u8) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let pieces = text.as_bytes().split(move |&byte| byte == separator);
    pieces.map(move |bytes| {
        let piece = &text[start..start + bytes.len()];
        start += bytes.len() + 1;
        piece
    })
}

/// The text without space around it, in lower case. It is copied only if it has a capital.
pub(crate) fn trimmed_lowercase(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.bytes().any(|byte| byte.is_ascii_uppercase()) {
        Cow::Owned(text.to_ascii_lowercase())
    } else {
        Cow::Borrowed(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_splits_as_the_standard_library_does() {
        for text in ["", ".", "a", "a.b", ".é..b."] {
            assert!(split_at_byte(text, b'.').eq(text.split('.')), "{text}");
        }
    }

    #[test]
    fn capitals_and_outer_space_go() {
        assert_eq!(trimmed_lowercase(" SM_90a\t"), "sm_90a");
        assert_eq!(trimmed_lowercase(" rocm 6"), "rocm 6");
    }
}
