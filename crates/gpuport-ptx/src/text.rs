//! PTX text as people and compilers save it, and places in it.

use std::borrow::Cow;

/// Text is searched in pieces that stay in the processor's cache from one search to the next.
const PIECE_BYTES: usize = 16 << 10;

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
    outline: Outline,
}

/// What one look at the bytes finds, up to their first NUL.
#[derive(Clone, Debug)]
struct Outline {
    length: usize,
    is_ascii: bool,
    /// How many lines have ended at the end of each piece but the last.
    line_ends: Vec<usize>,
}

impl Outline {
    fn of(bytes: &[u8]) -> Self {
        let mut outline = Self {
            length: 0,
            is_ascii: true,
            line_ends: Vec::new(),
        };
        let mut line_ends = 0;
        for piece in bytes.chunks(PIECE_BYTES) {
            let nul = memchr::memchr(0, piece);
            let piece = &piece[..nul.unwrap_or(piece.len())];
            outline.length += piece.len();
            outline.is_ascii &= piece.is_ascii();
            if nul.is_some() || outline.length == bytes.len() {
                break;
            }
            line_ends += count_line_ends(piece);
            outline.line_ends.push(line_ends);
        }
        outline
    }
}

fn count_line_ends(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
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
        let mut outline = Outline::of(bytes);
        let (text, after) = bytes.split_at(outline.length);

        // On valid text, `from_utf8` is many times faster than `from_utf8_lossy`.
        let content = match std::str::from_utf8(text) {
            Ok(valid) => Cow::Borrowed(valid),
            Err(_) => {
                let mended = String::from_utf8_lossy(text);
                outline = Outline::of(mended.as_bytes());
                mended
            }
        };
        let is_padding = |byte: &u8| *byte == 0 || byte.is_ascii_whitespace();
        Self {
            content,
            encoding,
            is_cut_by_nul: !after.iter().all(is_padding),
            outline,
        }
    }

    fn from_utf16(bytes: &[u8], read_unit: fn([u8; 2]) -> u16) -> Self {
        let (pairs, _odd_byte) = bytes.as_chunks();
        let units = pairs.iter().map(|&pair| read_unit(pair));
        let decoded = char::decode_utf16(units.take_while(|&unit| unit != 0));
        let characters = decoded.map(|each| each.unwrap_or(char::REPLACEMENT_CHARACTER));
        let content: String = characters.collect();
        Self {
            outline: Outline::of(content.as_bytes()),
            content: content.into(),
            encoding: Encoding::Utf16,
            is_cut_by_nul: false,
        }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.content
    }

    pub(crate) fn is_ascii(&self) -> bool {
        self.outline.is_ascii
    }

    /// The line of a byte offset, from 1. An offset beyond the end stands for the end.
    pub(crate) fn line_of(&self, offset: usize) -> usize {
        let before = &self.content.as_bytes()[..offset.min(self.content.len())];
        let line_ends = &self.outline.line_ends;
        let pieces = (before.len() / PIECE_BYTES).min(line_ends.len());
        let in_pieces = line_ends[..pieces].last().copied().unwrap_or(0);
        1 + in_pieces + count_line_ends(&before[pieces * PIECE_BYTES..])
    }

    /// The place of a byte offset. An offset beyond the end stands for the end.
    pub(crate) fn locate(&self, offset: usize) -> Location<'_> {
        let text = self.as_str();
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let line_start = memchr::memrchr(b'\n', before.as_bytes()).map_or(0, |at| at + 1);
        let line_end =
            before.len() + memchr::memchr2(b'\n', b'\r', after.as_bytes()).unwrap_or(after.len());
        Location {
            line: self.line_of(before.len()),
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

    #[test]
    fn lines_are_counted_across_pieces() {
        let bytes = "abc\n".repeat(3 * PIECE_BYTES / 4);
        let text = Text::decode(bytes.as_bytes());
        for offset in [
            0,
            PIECE_BYTES - 1,
            PIECE_BYTES,
            2 * PIECE_BYTES + 5,
            bytes.len(),
        ] {
            assert_eq!(text.line_of(offset), offset / 4 + 1, "{offset}");
        }
    }
}
