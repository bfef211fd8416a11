//! Finds where blanks, comments, words and integers end.
//!
//! This runs for every byte, so it is plain loops over a table of character classes, inlined into
//! their callers, and vector code for the runs that are long.

use std::ops::Range;
use wide::u8x16;

/// A set of classes of bytes.
#[derive(Clone, Copy)]
pub(super) struct Class(u8);

impl Class {
    const NONE: Self = Self(0);
    const BLANK: Self = Self(1);
    /// Letters, digits, `_` and `$`.
    pub(super) const WORD: Self = Self(2);
    const DOT: Self = Self(4);
    pub(super) const WORD_OR_DOT: Self = Self(Self::WORD.0 | Self::DOT.0);

    const fn of(byte: u8) -> Self {
        match byte {
            // With a form feed, and the Ctrl-Z that ended files on DOS.
            b' ' | b'\t' | b'\n' | b'\r' | b'\x0c' | b'\x1a' => Self::BLANK,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' => Self::WORD,
            b'.' => Self::DOT,
            _ => Self::NONE,
        }
    }

    #[inline(always)]
    pub(super) fn has(self, byte: u8) -> bool {
        CLASSES[usize::from(byte)].0 & self.0 != 0
    }

    /// Where the run of bytes of this class that starts at `from` ends.
    #[inline(always)]
    pub(super) fn run_end(self, bytes: &[u8], mut from: usize) -> usize {
        while from < bytes.len() && self.has(bytes[from]) {
            from += 1;
        }
        from
    }
}

/// [`Class::of`] for every byte, since one load is faster than its comparisons.
const CLASSES: [Class; 256] = {
    let mut classes = [Class::NONE; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = Class::of(byte as u8);
        byte += 1;
    }
    classes
};

/// Where the run of word characters and dots that starts at `from` ends.
///
/// It looks at sixteen bytes at a time. With a branch for each byte, the processor would guess
/// wrong at the end of nearly every token.
#[inline(always)]
pub(super) fn word_end(bytes: &[u8], mut from: usize) -> usize {
    while let Some(&chunk) = bytes.get(from..).and_then(<[u8]>::first_chunk) {
        let length = leading_word_bytes(chunk);
        from += length;
        if length < chunk.len() {
            return from;
        }
    }
    Class::WORD_OR_DOT.run_end(bytes, from)
}

/// How many of the first bytes are word characters or dots.
#[inline(always)]
fn leading_word_bytes(chunk: [u8; 16]) -> usize {
    /// The one bit in which ASCII's capital and small letters differ.
    const LOWER_CASE: u8 = 0x20;

    let chunk = u8x16::from(chunk);
    let letters = lanes_within(chunk | u8x16::splat(LOWER_CASE), b'a', b'z');
    let digits = lanes_within(chunk, b'0', b'9');
    let equal_to = |byte| chunk.simd_eq(u8x16::splat(byte));
    let wanted = letters | digits | equal_to(b'_') | equal_to(b'$') | equal_to(b'.');
    wanted.to_bitmask().trailing_ones() as usize
}

/// Marks the lanes from `first` to `last`. Subtraction wraps, so a lane below `first` becomes
/// large, and one comparison tests both ends.
#[inline(always)]
fn lanes_within(lanes: u8x16, first: u8, last: u8) -> u8x16 {
    let distance = lanes - u8x16::splat(first);
    distance.min(u8x16::splat(last - first)).simd_eq(distance)
}

/// Where the white space that starts at `from` ends. Comments are not skipped.
#[inline(always)]
pub(super) fn blanks_end(bytes: &[u8], from: usize) -> usize {
    Class::BLANK.run_end(bytes, from)
}

/// Skips white space and comments. A comment that is never closed is left for a parser to refuse.
#[inline(always)]
pub(crate) fn blank(input: &str) -> &str {
    let rest = &input[blanks_end(input.as_bytes(), 0)..];
    // Comments are rare, so their code is kept out of the callers.
    if rest.starts_with('/') {
        skip_comments(rest)
    } else {
        rest
    }
}

fn skip_comments(mut input: &str) -> &str {
    while let Some(end) = comment_end(input.as_bytes()) {
        input = &input[blanks_end(input.as_bytes(), end)..];
    }
    input
}

/// The length of the comment that `bytes` starts with, if it starts with a whole one.
#[inline]
fn comment_end(bytes: &[u8]) -> Option<usize> {
    match bytes {
        // CUDA's fat binaries keep only the slashes of each comment.
        [b'/', b'/', b'\n', ..] => Some("//".len()),
        [b'/', b'/', ..] => Some(line_end(bytes)),
        [b'/', b'*', body @ ..] => Some(memchr::memmem::find(body, b"*/")? + "/**/".len()),
        _ => None,
    }
}

/// Where the `\n` or `\r\n` is. For ptxas, a `\r` alone does not end a line.
#[inline]
pub(super) fn line_end(bytes: &[u8]) -> usize {
    let line = &bytes[..memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())];
    line.strip_suffix(b"\r").unwrap_or(line).len()
}

/// Like [`Class::run_end`], but it goes on over `::`, as in `shared::cta`.
#[inline(always)]
pub(super) fn qualified_end(bytes: &[u8], from: usize, class: Class) -> usize {
    let mut end = class.run_end(bytes, from);
    while bytes[end..].starts_with(b"::") {
        end = class.run_end(bytes, end + "::".len());
        // A ratio, as in `.sp::2:4`.
        if matches!(bytes[end - 1..], [b'0'..=b'9', b':', b'0'..=b'9', ..]) {
            end = class.run_end(bytes, end + 1);
        }
    }
    end
}

/// The opcode and the modifiers of a mnemonic, without the dots, blanks and comments between them.
pub(crate) fn words(mut mnemonic: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        if mnemonic.is_empty() {
            return None;
        }
        let start = usize::from(mnemonic.starts_with('%'));
        let end = qualified_end(mnemonic.as_bytes(), start, Class::WORD);
        let (word, rest) = mnemonic.split_at(end);
        mnemonic = blank(rest).strip_prefix('.').unwrap_or_default();
        Some(word)
    })
}

/// What a parser read from `input` before it left `rest`, less the blanks and comments at its end.
///
/// Comments cannot be recognised backwards, so this goes forwards from one slash or quote to the
/// next. Most text has neither, and costs one search.
pub(crate) fn written<'a>(input: &'a str, rest: &str) -> &'a str {
    let text = &input[..input.len() - rest.len()];
    // Most qualifiers have no arguments.
    if text.is_empty() {
        return text;
    }
    let bytes = text.as_bytes();

    let mut code_end = 0;
    let mut at = 0;
    loop {
        let mark = memchr::memchr2(b'/', b'"', &bytes[at..]).map_or(text.len(), |found| at + found);
        let code = text[at..mark].trim_end();
        if !code.is_empty() {
            code_end = at + code.len();
        }
        if mark == text.len() {
            return &text[..code_end];
        }

        if let Some(length) = comment_end(&bytes[mark..]) {
            at = blanks_end(bytes, mark + length);
        } else {
            at = string_or_slash_end(bytes, mark);
            code_end = at;
        }
    }
}

/// Where each comment lies in text that starts outside any comment or string.
pub(crate) fn comments(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let mark = at + memchr::memchr2(b'/', b'"', &bytes[at..])?;
            if let Some(length) = comment_end(&bytes[mark..]) {
                at = mark + length;
                return Some(mark..at);
            }
            at = string_or_slash_end(bytes, mark);
        }
    })
}

fn string_or_slash_end(bytes: &[u8], start: usize) -> usize {
    let next = start + 1;
    match bytes[start..] {
        // A comment that is never closed. Searching again from each `/*` would be quadratic.
        [b'/', b'*', ..] => return bytes.len(),
        [b'/', ..] => return next,
        _ => {}
    }
    memchr::memchr(b'"', &bytes[next..]).map_or(bytes.len(), |close| next + close + 1)
}

/// An integer literal without its prefix and suffix.
struct Digits<'a> {
    text: &'a str,
    radix: u32,
}

impl<'a> Digits<'a> {
    #[inline]
    fn of(literal: &'a str) -> Option<Self> {
        let literal = literal.strip_suffix('U').unwrap_or(literal);
        let (text, radix) = match literal.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&literal[2..], 16),
            [b'0', b'b' | b'B', ..] => (&literal[2..], 2),
            [b'0', _, ..] => (literal, 8),
            _ => (literal, 10),
        };
        let is_digit = |byte| char::from(byte).is_digit(radix);
        let is_valid = !text.is_empty() && text.bytes().all(is_digit);
        is_valid.then_some(Self { text, radix })
    }
}

/// Whether it is an integer literal, of any size.
#[inline]
pub(super) fn is_integer(literal: &str) -> bool {
    Digits::of(literal).is_some()
}

/// This name stands for 32 wherever an integer can.
pub(crate) const WARP_SIZE_NAME: &str = "WARP_SZ";

/// The value of an integer literal, if it fits.
pub(crate) fn integer_value(literal: &str) -> Option<u64> {
    let Some(digits) = Digits::of(literal) else {
        return (literal == WARP_SIZE_NAME).then_some(32);
    };
    u64::from_str_radix(digits.text, digits.radix).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_vector_code_agrees_with_the_table_on_every_byte_at_every_place() {
        for byte in 0..=u8::MAX {
            for at in 0..40 {
                let mut bytes = [b'a'; 40];
                bytes[at] = byte;
                let expected = Class::WORD_OR_DOT.run_end(&bytes, 0);
                assert_eq!(word_end(&bytes, 0), expected, "{byte:#x} at {at}");
            }
        }
    }

    #[test]
    fn blanks_include_both_kinds_of_comment() {
        assert_eq!(blank(" // a\rb\r\n\t/* b\n*/ /**/ret"), "ret");
    }

    #[test]
    fn a_slash_and_an_open_comment_are_not_blank() {
        assert_eq!(blank(" / 2"), "/ 2");
        assert_eq!(blank(" /*/ a"), "/*/ a");
    }

    #[test]
    fn words_are_split_at_dots_only() {
        let found: Vec<&str> = words("mma .sp::2:4 /* x */ .shared::cta.f32").collect();
        assert_eq!(found, ["mma", "sp::2:4", "shared::cta", "f32"]);
    }

    #[test]
    fn written_text_loses_only_the_comments_at_its_end() {
        assert_eq!(
            written("1 /* a */ + 2 /* b */ // c\n;", ";"),
            "1 /* a */ + 2"
        );
        assert_eq!(written("4 / 2 ;", ";"), "4 / 2");
        assert_eq!(written("/* a */ ;", ";"), "");
    }

    #[test]
    fn slashes_in_a_string_are_no_comment() {
        assert_eq!(written("\"a//b\" // c", ""), "\"a//b\"");
    }

    #[test]
    fn integers_are_read_in_every_base() {
        for literal in ["26", "26U", "0x1a", "0X1A", "032", "0b11010"] {
            assert_eq!(integer_value(literal), Some(26), "{literal}");
        }
    }

    #[test]
    fn other_text_is_no_integer() {
        for literal in ["", "U", "0x", "08", "0b2", "1.0", "1a"] {
            assert!(!is_integer(literal), "{literal}");
        }
    }

    #[test]
    fn a_huge_integer_has_no_value() {
        assert!(is_integer("0x10000000000000000"));
        assert_eq!(integer_value("0x10000000000000000"), None);
    }
}
