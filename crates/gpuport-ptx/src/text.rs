//! PTX text as people and compilers save it, and places in it.

use std::borrow::Cow;

/// How the text was saved. The driver takes only `Plain`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// ASCII or UTF-8, with no byte-order mark.
    Plain,
    Utf8WithMark,
    /// In either byte order, with or without a mark.
    Utf16,
}

/// The decoded text of a module, up to its first NUL.
#[derive(Clone, Debug)]
pub(crate) struct Text<'a> {
    content: Cow<'a, str>,
    pub(crate) encoding: Encoding,
    /// Whether more than padding follows the NUL. The driver never sees that part.
    pub(crate) is_cut_by_nul: bool,
}

/// A place in the text, for people.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location<'a> {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The text of the line.
    pub text: &'a str,
}

impl<'a> Text<'a> {
    /// Borrows the bytes if they are UTF-8. What cannot be decoded becomes U+FFFD.
    pub(crate) fn decode(bytes: &'a [u8]) -> Self {
        match bytes {
            [0xef, 0xbb, 0xbf, rest @ ..] => Self::from_utf8(rest, Encoding::Utf8WithMark),
            [0xff, 0xfe, rest @ ..] => Self::from_utf16(rest, u16::from_le_bytes),
            [0xfe, 0xff, rest @ ..] => Self::from_utf16(rest, u16::from_be_bytes),
            // With no mark, UTF-16 shows as ASCII with a zero in every other byte.
            [1..=127, 0, 1..=127, 0, ..] => Self::from_utf16(bytes, u16::from_le_bytes),
            [0, 1..=127, 0, 1..=127, ..] => Self::from_utf16(bytes, u16::from_be_bytes),
            _ => Self::from_utf8(bytes, Encoding::Plain),
        }
    }

    fn from_utf8(bytes: &'a [u8], encoding: Encoding) -> Self {
        let end = memchr::memchr(0, bytes).unwrap_or(bytes.len());
        let (text, after) = bytes.split_at(end);

        // On valid text, `from_utf8` is many times faster than `from_utf8_lossy`.
        let content = match std::str::from_utf8(text) {
            Ok(valid) => Cow::Borrowed(valid),
            Err(_) => String::from_utf8_lossy(text),
        };
        let is_padding = |byte: &u8| *byte == 0 || byte.is_ascii_whitespace();
        Self {
            content,
            encoding,
            is_cut_by_nul: !after.iter().all(is_padding),
        }
    }

    fn from_utf16(bytes: &[u8], read_unit: fn([u8; 2]) -> u16) -> Self {
        let (pairs, _odd_byte) = bytes.as_chunks();
        let units = pairs.iter().map(|&pair| read_unit(pair));
        let decoded = char::decode_utf16(units.take_while(|&unit| unit != 0));
        let characters = decoded.map(|each| each.unwrap_or(char::REPLACEMENT_CHARACTER));
        Self {
            content: characters.collect(),
            encoding: Encoding::Utf16,
            is_cut_by_nul: false,
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.content
    }

    /// The place of a byte offset. An offset beyond the end stands for the end.
    pub(crate) fn locate(&self, offset: usize) -> Location<'_> {
        let text = self.as_str();
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let line_end = before.len() + after.find(['\n', '\r']).unwrap_or(after.len());
        Location {
            line: memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1,
            column: before[line_start..].chars().count() + 1,
            text: &text[line_start..line_end],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf16_is_decoded_in_either_byte_order_with_or_without_a_mark() {
        for write_unit in [u16::to_le_bytes, u16::to_be_bytes] {
            for saved in [".version 8.0", "\u{feff}.version 8.0", ".version 8.0\0\0"] {
                let bytes: Vec<u8> = saved.encode_utf16().flat_map(write_unit).collect();
                let text = Text::decode(&bytes);
                assert_eq!(text.as_str(), ".version 8.0", "{bytes:x?}");
                assert_eq!(text.encoding, Encoding::Utf16, "{bytes:x?}");
            }
        }
    }

    #[test]
    fn a_utf8_mark_is_dropped_and_remembered() {
        let text = Text::decode("\u{feff}ret;".as_bytes());
        assert_eq!(text.as_str(), "ret;");
        assert_eq!(text.encoding, Encoding::Utf8WithMark);
    }

    #[test]
    fn bytes_of_another_encoding_are_replaced() {
        assert_eq!(Text::decode(b"// \xb5s").as_str(), "// \u{fffd}s");
    }

    #[test]
    fn text_ends_at_a_nul() {
        let text = Text::decode(b"ret;\0exit;");
        assert_eq!(text.as_str(), "ret;");
        assert!(text.is_cut_by_nul);
    }

    #[test]
    fn padding_after_a_nul_hides_nothing() {
        assert!(!Text::decode(b"ret;\0\0\n").is_cut_by_nul);
    }

    #[test]
    fn columns_count_characters() {
        let text = Text::decode("one\r\n\u{b5}s x\r\nthree".as_bytes());
        let expected = Location {
            line: 2,
            column: 4,
            text: "\u{b5}s x",
        };
        assert_eq!(text.locate(text.as_str().find('x').unwrap()), expected);
    }

    #[test]
    fn an_offset_past_the_end_is_the_end() {
        assert_eq!(Text::decode(b"ret;").locate(99).column, 5);
    }
}
