//! Short cuts for labels and declarations of registers, as compilers write them.
//!
//! After plain instructions these are the commonest statements: inline assembly declares its
//! registers at each use. As there, anything else is left to the grammar.

use super::plain::{integer_end, name_end};
use super::scan::{blanks_end, word_end};

/// `.reg .pred p;` or `.reg .b32 %r<9>;`, of a type that every header allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PlainRegisters<'a> {
    pub(crate) element_type: &'a str,
    pub(crate) name: &'a str,
    pub(crate) count: Option<u32>,
}

impl<'a> PlainRegisters<'a> {
    /// The declaration that `text` starts with, and what follows its `;`.
    #[inline]
    pub(crate) fn read(text: &'a str) -> Option<(Self, &'a str)> {
        let text = text.strip_prefix(".reg .")?;
        let bytes = text.as_bytes();
        let type_end = word_end(bytes, 0);
        let element_type = &text[..type_end];
        if !matches!(element_type, "pred" | "b16" | "b32" | "b64" | "f32" | "f64") {
            return None;
        }

        let start = blanks_end(bytes, type_end);
        let mut end = name_end(bytes, start)?;
        let name = &text[start..end];
        if name.bytes().any(|byte| byte == b'.') {
            return None;
        }

        let mut count = None;
        if text[end..].starts_with('<') {
            let digits = end + 1..integer_end(bytes, end + 1)?;
            end = text[digits.end..]
                .starts_with('>')
                .then_some(digits.end + 1)?;
            count = Some(text[digits].parse().ok()?);
        }
        let registers = Self {
            element_type,
            name,
            count,
        };
        Some((registers, text[end..].strip_prefix(';')?))
    }
}

/// Where the name of the label at `at` ends, if it is one such as `$L__BB0_1:`.
#[inline(always)]
pub(crate) fn label_end(bytes: &[u8], at: usize) -> Option<usize> {
    if *bytes.get(at)? != b'$' {
        return None;
    }
    let end = word_end(bytes, at);
    let is_label = matches!(bytes.get(end..end + 2), Some(b":\n" | b":\r"));
    (is_label && memchr::memchr(b'.', &bytes[at..end]).is_none()).then_some(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_of_registers_is_read_up_to_its_semicolon() {
        let expected = PlainRegisters {
            element_type: "b32",
            name: "%r",
            count: Some(90),
        };
        let read = PlainRegisters::read(".reg .b32 \t%r<90>; ret;");
        assert_eq!(read, Some((expected, " ret;")));
    }

    #[test]
    fn other_declarations_are_left_to_the_grammar() {
        for text in [
            ".reg .b32 a, b;",
            ".reg .v2 .b32 a;",
            ".reg .b128 a;",
            ".reg .b32 a.x;",
            ".reg .b32 a[2];",
            ".reg .b32 a<010>;",
            ".reg .b32 a<4294967296>;",
            ".reg .b32 a<4;",
        ] {
            assert_eq!(PlainRegisters::read(text), None, "{text}");
        }
    }

    #[test]
    fn a_label_ends_its_line_and_has_no_dot() {
        assert_eq!(label_end(b"$L1:\n", 0), Some("$L1".len()));
        assert_eq!(label_end(b"$L.x:\n", 0), None);
        assert_eq!(label_end(b"$L1::x ", 0), None);
    }
}
