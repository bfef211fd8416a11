//! A parser for each kind of token, and for lists of them.

use super::context::MAX_LIST;
use super::failure::{Parsed, expected};
use super::scan::{
    Class, WARP_SIZE_NAME, blank, integer_value, is_integer, line_end, qualified_end, word_end,
};
use crate::ast::Operand;

/// Takes the first `length` bytes as a token.
#[inline(always)]
fn take(input: &str, length: usize) -> Parsed<'_, &str> {
    let (token, rest) = input.split_at(length);
    Ok((blank(rest), token))
}

/// What follows the punctuation mark, if the input starts with it.
#[inline(always)]
pub(super) fn after(mark: u8, input: &str) -> Option<&str> {
    match input.as_bytes().first() {
        Some(&first) if first == mark => Some(blank(&input[1..])),
        _ => None,
    }
}

/// One punctuation mark.
#[inline(always)]
pub(super) fn symbol(mark: u8) -> impl Fn(&str) -> Parsed<'_, ()> {
    move |input| match after(mark, input) {
        Some(rest) => Ok((rest, ())),
        None => expected(input, quoted(mark)),
    }
}

#[inline(always)]
fn quoted(mark: u8) -> &'static str {
    match mark {
        b';' => "`;`",
        b',' => "`,`",
        b':' => "`:`",
        b')' => "`)`",
        b']' => "`]`",
        b'{' => "`{`",
        b'}' => "`}`",
        b'>' => "`>`",
        _ => "another symbol",
    }
}

/// One or more items with commas between them. A list that is too long stops before a comma,
/// which the next parser refuses.
pub(super) fn commas<'a, T>(
    item: impl Fn(&'a str) -> Parsed<'a, T>,
) -> impl Fn(&'a str) -> Parsed<'a, Vec<T>> {
    move |mut input| {
        let mut items = Vec::new();
        loop {
            let (rest, value) = item(input)?;
            items.push(value);
            match after(b',', rest) {
                Some(next) if items.len() < MAX_LIST => input = next,
                _ => return Ok((rest, items)),
            }
        }
    }
}

/// The length of the name that `bytes` starts with, dots included.
#[inline(always)]
fn dotted_name_length(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [b'%', next, ..] if Class::WORD.has(*next) => Some(word_end(bytes, 1)),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$', ..] => Some(word_end(bytes, 1)),
        _ => None,
    }
}

/// A name, up to any dot.
pub(super) fn name(input: &str) -> Parsed<'_, &str> {
    let bytes = input.as_bytes();
    let Some(length) = dotted_name_length(bytes) else {
        return expected(input, "a name");
    };
    let dot = memchr::memchr(b'.', &bytes[..length]);
    take(input, dot.unwrap_or(length))
}

/// Whether something can be declared under this name.
pub(crate) fn is_name(text: &str) -> bool {
    !matches!(text, "_" | "$" | WARP_SIZE_NAME) && name(text) == Ok(("", text))
}

/// A name with any selectors, as in `%tid.x`.
#[inline(always)]
pub(super) fn selected_name(input: &str) -> Parsed<'_, &str> {
    match dotted_name_length(input.as_bytes()) {
        Some(length) => take(input, length),
        None => expected(input, "a name"),
    }
}

/// A word after a dot, without the dot.
pub(super) fn dotted(input: &str) -> Parsed<'_, &str> {
    let word = input.strip_prefix('.').unwrap_or_default();
    match qualified_end(word.as_bytes(), 0, Class::WORD) {
        0 => expected(input, "a directive"),
        length => take(word, length),
    }
}

/// An opcode and its modifiers, which blanks may separate; or the name of a label.
#[inline(always)]
pub(super) fn mnemonic(input: &str) -> Parsed<'_, &str> {
    let bytes = input.as_bytes();
    let Some(mut end) = dotted_name_length(bytes) else {
        return expected(input, "a statement");
    };
    loop {
        end = qualified_end(bytes, end, Class::WORD_OR_DOT);
        let rest = blank(&input[end..]);
        let has_more = matches!(rest.as_bytes(), [b'.', next, ..] if Class::WORD.has(*next));
        if !has_more {
            return Ok((rest, &input[..end]));
        }
        end = input.len() - rest.len();
    }
}

/// An integer or a floating-point number, without a sign.
#[inline]
pub(super) fn number(input: &str) -> Parsed<'_, Operand<'_>> {
    let end = Class::WORD_OR_DOT.run_end(input.as_bytes(), 0);
    if is_integer(&input[..end]) {
        let (rest, text) = take(input, end)?;
        return Ok((rest, Operand::Integer(text)));
    }

    let Some(end) = float_end(input, end) else {
        return expected(input, "a number");
    };
    let (rest, text) = take(input, end)?;
    Ok((rest, Operand::Float(text)))
}

/// Where the floating-point number at the start ends, given where its letters, digits and dots do.
#[inline]
fn float_end(input: &str, mut end: usize) -> Option<usize> {
    let bytes = input.as_bytes();
    let are_hex =
        |digits: &[u8], count| digits.len() == count && digits.iter().all(u8::is_ascii_hexdigit);
    let is_float = match &bytes[..end] {
        // The exact bits, as in `0f3F800000`.
        [b'0', b'f' | b'F', digits @ ..] => are_hex(digits, 8),
        [b'0', b'd' | b'D', digits @ ..] => are_hex(digits, 16),
        [b'0'..=b'9' | b'.', ..] => {
            // The sign of an exponent is part of the number, as in `1e-3`.
            if matches!(bytes[end - 1..], [b'e' | b'E', b'+' | b'-', ..]) {
                end = Class::WORD.run_end(bytes, end + 1);
            }
            let text = &input[..end];
            text.contains(['.', 'e', 'E']) && text.parse::<f64>().is_ok()
        }
        _ => false,
    };
    is_float.then_some(end)
}

/// An integer that a dot may follow at once, as in `.align 4.b8`.
pub(super) fn integer(input: &str) -> Parsed<'_, &str> {
    let end = Class::WORD.run_end(input.as_bytes(), 0);
    if is_integer(&input[..end]) || &input[..end] == WARP_SIZE_NAME {
        take(input, end)
    } else {
        expected(input, "an integer")
    }
}

pub(super) fn small_integer(input: &str) -> Parsed<'_, u32> {
    let (rest, text) = integer(input)?;
    match integer_value(text).map(u32::try_from) {
        Some(Ok(value)) => Ok((rest, value)),
        _ => expected(input, "a smaller integer"),
    }
}

/// A string, without its quotes. A backslash is nothing special: Windows paths stand as they are.
pub(super) fn string(input: &str) -> Parsed<'_, &str> {
    let body = input.strip_prefix('"').unwrap_or_default();
    match memchr::memchr(b'"', body.as_bytes()) {
        Some(end) => Ok((blank(&body[end + 1..]), &body[..end])),
        None => expected(input, "a string"),
    }
}

/// A line that starts with `#` or `@@`. ptxas knows `#line`, the short `# 12 "file"` and `@@DWARF`.
pub(super) fn verbatim_line(input: &str) -> Parsed<'_, &str> {
    let word = input[1..].trim_start_matches([' ', '\t']);
    let is_known = word.starts_with("line")
        || word.starts_with("@DWARF")
        || word.starts_with(|c: char| c.is_ascii_digit());
    if !is_known {
        return expected(input, "a statement; PTX has no preprocessor");
    }
    take(input, line_end(input.as_bytes()))
}

/// What ptxas may accept and the tree cannot hold, if a statement broke off at `rest` for that.
pub(crate) fn unsupported_at(read: &str, rest: &str) -> Option<&'static str> {
    if rest.starts_with('#') && verbatim_line(rest).is_ok() {
        return Some("a line marker inside a statement");
    }

    // As in `%tid .x`.
    let (after_word, word) = dotted(rest).ok()?;
    let is_selector = match word.as_bytes() {
        [b'x' | b'y' | b'z' | b'w' | b'r' | b'g' | b'b' | b'a'] => true,
        [b'b' | b'h', lanes @ ..] => lanes.iter().all(|lane| (b'0'..=b'7').contains(lane)),
        _ => false,
    };
    let ends_operand = after_word.starts_with([',', ';', '}']);
    (is_selector && ends_operand && !read.starts_with('.')).then_some("a blank before a selector")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stops_at_a_dot_unless_selectors_are_wanted() {
        assert_eq!(name("%tid.x ,"), Ok((".x ,", "%tid")));
        assert_eq!(selected_name("%tid.x ,"), Ok((",", "%tid.x")));
    }

    #[test]
    fn a_percent_sign_alone_is_no_name() {
        assert_eq!(name("% 2"), expected("% 2", "a name"));
    }

    #[test]
    fn a_dotted_word_may_be_qualified() {
        assert_eq!(dotted(".shared::cta.b8"), Ok((".b8", "shared::cta")));
        assert_eq!(dotted(". b8"), expected(". b8", "a directive"));
    }

    #[test]
    fn a_mnemonic_goes_on_over_blanks_before_a_dot() {
        assert_eq!(
            mnemonic("ld .global\t.u32 a"),
            Ok(("a", "ld .global\t.u32"))
        );
    }

    #[test]
    fn every_spelling_of_a_float_is_read_whole() {
        for text in [
            "0f3F800000",
            "0D3FF0000000000000",
            "1.",
            ".5",
            "1e-3",
            "2.5E+10",
        ] {
            assert_eq!(number(text), Ok(("", Operand::Float(text))));
        }
    }

    #[test]
    fn a_sign_after_a_hexadecimal_e_is_an_operator() {
        assert_eq!(number("0x1e+1"), Ok(("+1", Operand::Integer("0x1e"))));
    }

    #[test]
    fn malformed_numbers_are_refused() {
        for text in ["0f3F80", "09", "1.2.3", "1e", "12ab"] {
            assert_eq!(number(text), expected(text, "a number"));
        }
    }

    #[test]
    fn a_small_integer_has_32_bits() {
        assert_eq!(small_integer("0xffffffff"), Ok(("", u32::MAX)));
        assert_eq!(
            small_integer("0x100000000"),
            expected("0x100000000", "a smaller integer")
        );
    }

    #[test]
    fn a_string_has_no_escapes_and_may_span_lines() {
        assert_eq!(string(r#""C:\" ,"#), Ok((",", r"C:\")));
        assert_eq!(string("\"a\nb\""), Ok(("", "a\nb")));
        assert_eq!(string("\"a"), expected("\"a", "a string"));
    }

    #[test]
    fn only_line_markers_may_follow_a_hash() {
        assert_eq!(verbatim_line("# 12 \"a\"\nret"), Ok(("ret", "# 12 \"a\"")));
        assert!(verbatim_line("#include <a>").is_err());
    }

    #[test]
    fn a_list_stops_at_its_bound() {
        let text = "a,".repeat(MAX_LIST) + "b";
        let (rest, items) = commas(name)(&text).unwrap();
        assert_eq!(items.len(), MAX_LIST);
        assert_eq!(rest, ",b");
    }
}
